"""What each choice of a grammar does to fitness, failures and time."""
