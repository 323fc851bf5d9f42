"""Plateaus, local optima and their basins."""
