"""Samples, walks and the metrics of a fitness landscape."""
