"""The datasets bundled with scikit-learn."""

from pipescape.data.raw import RawTable, from_frame


def read_builtin(name: str) -> RawTable:
    """The same rows and integer labels that `load_<name>(return_X_y=True)` gives."""
    from sklearn import datasets

    return from_frame(getattr(datasets, f"load_{name}")(as_frame=True).frame)
