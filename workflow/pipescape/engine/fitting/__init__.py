"""The code that computes fitness inside a worker."""
