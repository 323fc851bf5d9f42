"""Short trial runs that check a study and estimate its cost, writing nothing."""
