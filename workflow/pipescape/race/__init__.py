"""Optimizers on a study's landscapes: their runs, their tables and the best pipeline."""
