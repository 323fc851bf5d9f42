"""Spaces defined by grammars: notation, counting, sampling, mutation and distance."""
