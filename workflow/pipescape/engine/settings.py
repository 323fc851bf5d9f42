"""How pipelines are evaluated."""

from pydantic import Field

from pipescape.settings import Settings

DEFAULT_METRICS = {"classification": "f1_weighted", "regression": "r2"}


class Limits(Settings):
    timeout_seconds: float = Field(
        300, gt=0, le=10**8, description="CPU time for one pipeline, over all folds."
    )
    memory_mb: int = Field(
        2048, ge=300, description="Memory for one pipeline, the interpreter's 200 MB included."
    )


class Evaluation(Limits):
    metric: str = Field(DEFAULT_METRICS["classification"], description="A scikit-learn scorer.")
    test_fraction: float = Field(0.3, gt=0, lt=1, description="The share of rows held out.")
    folds: int = Field(5, ge=2, le=100, description="Folds that the other rows are cut into.")
    shards: int = Field(4, ge=1, le=10_000, description="Jobs for each dataset and space.")
