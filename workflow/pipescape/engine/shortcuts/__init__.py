"""Cheaper ways to the outputs of a plain fit. Every module here is loaded and registers its own."""
