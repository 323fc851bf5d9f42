"""The seeded split of a dataset's rows into a test set and validation folds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pipescape.errors import UserError

TEST = -1
# With two rows, or groups, in different folds, every fit sees the class.
_KEPT_FOR_FITTING = 2
_CLASSES_NAMED = 10


def assign_folds(
    y: ArrayLike,
    *,
    test_fraction: float,
    folds: int,
    seed: int,
    groups: ArrayLike | None = None,
    stratified: bool = True,
) -> np.ndarray:
    """Each row's validation fold, or -1 for the test set, with classes in proportion throughout.

    Rows of one group stay together. Only which rows share a label matters, not its spelling.
    Unless `stratified`, the values of `y` play no part.

    >>> np.bincount(assign_folds(["a", "b"] * 10, test_fraction=0.4, folds=3, seed=0) + 1)
    array([8, 4, 4, 4])
    """
    classes = _numbered(y) if stratified else np.zeros(len(np.asarray(y)), int)
    rng = np.random.default_rng(seed)
    if groups is None:
        unit, count = "rows", len(classes)
        fold_of_row = _split_rows(classes, test_fraction, folds, rng)
    else:
        group_of_row = _numbered(groups)
        if len(group_of_row) != len(classes):
            raise UserError(f"There are {len(classes)} labels, but {len(group_of_row)} groups.")
        unit, count = "groups", group_of_row.max() + 1
        fold_of_row = _split_groups(classes, group_of_row, test_fraction, folds, rng)
    if len(np.unique(fold_of_row)) <= folds:
        among = f" in {classes.max() + 1} classes" * stratified
        raise UserError(
            f"{count} {unit}{among} are too few for a test set and "
            f"{folds} folds. Lower `folds` or `test_fraction`, or add data."
        )
    return fold_of_row


def split_dataset(
    name: str, y: ArrayLike, groups: ArrayLike | None, split: dict[str, Any]
) -> tuple[np.ndarray, list[str]]:
    """A study's folds, by the keywords `split`, and what the user should know of them."""
    try:
        folds = assign_folds(y, groups=groups, **split)
    except UserError as error:
        raise UserError(f"Dataset {name}: {error}") from None
    note = split.get("stratified", True) and rare_classes(y, folds)
    return folds, [note] if note else []


def rare_classes(y: ArrayLike, fold_of_row: np.ndarray) -> str | None:
    """A message naming the classes that the test set or a fold lacks, and where their rows went."""
    classes = _numbered(y)
    labels = list(dict.fromkeys(np.asarray(y).tolist()))
    folds = fold_of_row.max() + 1
    counts = _crosstab(classes, fold_of_row - TEST)
    rare = []
    for index in np.argsort(counts.sum(axis=1), kind="stable"):
        if not counts[index].all():
            size, tested = counts[index].sum(), counts[index, 0]
            in_folds = np.count_nonzero(counts[index, 1:])
            rare.append(
                f"{str(labels[index])!r} has {size} row{'s' * (size != 1).item()}, {tested} in the "
                f"test set and {size - tested} in {in_folds} of the {folds} folds"
                + (", so one fit never sees it" if in_folds == 1 else "")
            )
    if not rare:
        return None
    rest = f"; and {len(rare) - _CLASSES_NAMED} more" if len(rare) > _CLASSES_NAMED else ""
    return (
        "Some classes are too rare to be in the test set and every fold: "
        f"{'; '.join(rare[:_CLASSES_NAMED])}{rest}. No row is dropped."
    )


def _split_rows(
    classes: np.ndarray, test_fraction: float, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Shuffle each class, take its share for the test set, and deal the rest round the folds."""
    sizes = np.bincount(classes)
    order = np.lexsort((rng.permutation(len(classes)), classes))
    place_in_class = np.arange(len(classes)) - np.repeat(sizes.cumsum() - sizes, sizes)
    fitted = order[place_in_class >= np.repeat(_test_sizes(sizes, test_fraction), sizes)]
    fold_of_row = np.full(len(classes), TEST)
    fold_of_row[fitted] = np.arange(len(fitted)) % folds
    return fold_of_row


def _test_sizes(sizes: np.ndarray, test_fraction: float) -> np.ndarray:
    """Each class's test rows, by largest remainder; at least one if the class can spare it."""
    exact = sizes * test_fraction
    spare = np.maximum(sizes - _KEPT_FOR_FITTING, 0)
    taken = np.minimum(np.maximum(exact.astype(int), 1), spare)
    by_remainder = np.argsort(taken - exact, kind="stable")
    can_give = by_remainder[(taken < np.minimum(exact, spare))[by_remainder]]
    taken[can_give[: max(round(exact.sum()) - taken.sum(), 0)]] += 1
    return taken


def _split_groups(
    classes: np.ndarray,
    group_of_row: np.ndarray,
    test_fraction: float,
    folds: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Put each group where it adds least to the chi-squared distance from a proportional split.

    Part 0 is the test set. Large groups go first, so that small ones can even things out;
    groups within a factor of two in size come in random order.
    """
    counts = _crosstab(group_of_row, classes)
    shares = np.array([test_fraction, *[(1 - test_fraction) / folds] * folds])
    wanted = np.outer(shares, counts.sum(axis=0))
    held = np.zeros_like(wanted)
    spare_groups = np.count_nonzero(counts, axis=0) - _KEPT_FOR_FITTING
    order = np.lexsort((rng.permutation(len(counts)), -np.log2(counts.sum(axis=1)).astype(int)))
    part_of_group = np.empty(len(counts), dtype=int)
    for placed, group in enumerate(order):
        rows, filled = counts[group], held.sum(axis=1)
        cost = (rows * (2 * held + rows) / wanted).sum(axis=1)
        starves_fits = np.zeros(len(shares), dtype=bool)
        starves_fits[0] = (spare_groups[rows > 0] <= 0).any()
        needed_elsewhere = (filled > 0) & (len(order) - placed <= (filled == 0).sum())
        part = np.lexsort((filled, cost, starves_fits, needed_elsewhere))[0]
        part_of_group[group] = part
        held[part] += rows
        if part == 0:
            spare_groups -= rows > 0
    return part_of_group[group_of_row] + TEST


def _numbered(values: ArrayLike) -> np.ndarray:
    """Each value's number in order of first appearance."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(v, len(numbers)) for v in np.asarray(values).tolist()])


def _crosstab(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    counts = np.zeros((rows.max() + 1, columns.max() + 1), dtype=int)
    np.add.at(counts, (rows, columns), 1)
    return counts
