"""Analyses beyond the thesis. `registry.py` lists those of one landscape, `across/` the others."""
