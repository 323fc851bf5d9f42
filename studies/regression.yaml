# Regression on a dataset that comes with scikit-learn.

datasets:
  - {name: diabetes, builtin: diabetes, task: regression}

spaces: [regression]
