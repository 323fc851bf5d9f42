"""AutoClassifier: a search against the clock, and an ensemble of what it fitted."""
