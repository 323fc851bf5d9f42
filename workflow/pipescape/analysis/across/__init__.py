"""Comparisons between the landscapes of a study."""
