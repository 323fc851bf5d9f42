"""From the names in a step to the classes and values that they stand for."""

import inspect
import pkgutil
import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import sklearn

from pipescape.errors import UserError, suggestion

_WITHOUT_STEPS = {"base", "conftest", "datasets", "exceptions", "inspection", "metrics", "utils"}
_INNER_MODULES = ("feature_extraction/image", "feature_extraction/text", "gaussian_process/kernels")
_EXPORTED_CLASS = re.compile(r'"([A-Z]\w+)"')
_DEFINED_CLASS = re.compile(r"^class ([A-Z]\w+)", re.MULTILINE)

# Classes that scikit-learn hides until a module of `sklearn.experimental` is imported.
_EXPERIMENTAL = {
    "HalvingGridSearchCV": "enable_halving_search_cv",
    "HalvingRandomSearchCV": "enable_halving_search_cv",
    "IterativeImputer": "enable_iterative_imputer",
}

# The methods that mark an estimator, a cross-validation splitter and a Gaussian-process kernel.
_MARKS = (("fit",), ("split", "get_n_splits"), ("diag", "is_stationary"))


@cache
def find_class(name: str) -> type:
    """The class that a call names. Only estimators, splitters and kernels may be called."""
    if "." in name:
        found = find_value(name)
    elif name in _sklearn_modules():
        found = find_value(f"{_sklearn_modules()[name]}.{name}")
    else:
        hint = suggestion(name, _sklearn_modules())
        raise UserError(
            f"scikit-learn has no class {name}."
            + (hint or f" Name a class from elsewhere with its module, as in my_module.{name}.")
        )
    if not isinstance(found, type) or not any(
        all(hasattr(found, method) for method in methods) for methods in _MARKS
    ):
        raise UserError(
            f"{name} is not an estimator class, so a step cannot call it. Call a class that has "
            "a fit method, or pass a function as a value, without brackets."
        )
    return found


@cache
def find_value(dotted: str) -> Any:
    """What a dotted name stands for, importing as much of it as names modules."""
    path, *attributes = dotted.split(".")
    if path == "sklearn" and (switch := _EXPERIMENTAL.get(dotted.rpartition(".")[2])):
        import_module(f"sklearn.experimental.{switch}")
    found = _import(path)
    if found is None:
        known = (module.name for module in pkgutil.iter_modules())
        hint = suggestion(path, known) or " Install it, or put it beside the study."
        raise UserError(f"There is no module {path}.{hint} If {dotted} is text, put it in quotes.")
    for attribute in attributes:
        if hasattr(found, attribute):
            found = getattr(found, attribute)
        elif hasattr(found, "__path__") and (module := _import(f"{path}.{attribute}")):
            found = module
        else:
            modules = pkgutil.iter_modules(getattr(found, "__path__", []))
            hint = suggestion(attribute, [*dir(found), *(module.name for module in modules)])
            raise UserError(f"{path} has no {attribute}.{hint}")
        path = f"{path}.{attribute}"
    return found


@cache
def parameters(cls: type) -> Mapping[str, inspect.Parameter]:
    """A class's named parameters, with those of the parents to which it passes `**kwargs` on."""
    named: dict[str, inspect.Parameter] = {}
    for ancestor in cls.__mro__[:-1]:
        if "__init__" not in vars(ancestor):
            continue
        declared = inspect.signature(ancestor).parameters
        named = {
            name: parameter
            for name, parameter in declared.items()
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        } | named
        if not takes_any_keyword(ancestor):
            break
    return named


@cache
def takes_any_keyword(cls: type) -> bool:
    """Whether a class has `**kwargs`, so that no argument can be called unknown."""
    declared = inspect.signature(cls).parameters.values()
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in declared)


def _import(module: str) -> Any:
    """The module, or None if there is none of that name."""
    try:
        return import_module(module)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == module:
            return None
        raise UserError(f"Importing {module} failed. {type(error).__name__}: {error}") from error


@cache
def _sklearn_modules() -> dict[str, str]:
    """The module of each public scikit-learn class.

    Read from the source files, which takes milliseconds where importing them takes seconds.
    """
    root = Path(sklearn.__file__).parent
    sources = [(path.parent, path, _EXPORTED_CLASS) for path in root.glob("[a-z]*/__init__.py")]
    for path in [*root.glob("[a-z]*.py"), *(root / f"{inner}.py" for inner in _INNER_MODULES)]:
        sources.append((path.with_suffix(""), path, _DEFINED_CLASS))
    return {
        name: ".".join(module.relative_to(root.parent).parts)
        for module, path, pattern in sorted(sources)
        if module.name not in _WITHOUT_STEPS
        for name in pattern.findall(path.read_text(encoding="utf-8"))
    }
