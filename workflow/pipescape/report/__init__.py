"""The figures and the page, made from a study's tables. `parts` says how to add to them."""
