"""Datasets in, from files, OpenML and scikit-learn; numeric tables and splits out."""
