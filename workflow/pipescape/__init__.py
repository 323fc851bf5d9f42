"""Map and search spaces of machine-learning pipelines."""
