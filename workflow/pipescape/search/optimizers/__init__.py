"""The built-in optimizers, one a file. `search.registry` names them."""
