"""Optimizers behind one ask/tell interface."""
