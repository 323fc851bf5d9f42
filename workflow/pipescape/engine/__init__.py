"""Evaluation of pipelines: planning, sharing, limits and the cache."""
