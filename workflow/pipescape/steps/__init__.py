"""The steps of a pipeline as scikit-learn estimators."""
