"""A study's config: one typed model behind the workflow, the command line and the docs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from pipescape.data.spec import DatasetSpec, Name
from pipescape.engine.settings import DEFAULT_METRICS, Evaluation
from pipescape.errors import UserError, suggestion
from pipescape.grammar.load import shipped_grammars
from pipescape.grammar.settings import Geometry
from pipescape.paths import DEFAULT_STUDY, LOCAL_STUDY
from pipescape.search.settings import Optimizers
from pipescape.settings import Settings

MAX_DRAWS = 50_000_000


class Samples(Settings):
    count: NonNegativeInt = Field(description="Independent random samples; 0 turns them off.")
    size: PositiveInt = Field(description="Draws in each, with replacement.")

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.count * self.size > MAX_DRAWS // 10:
            raise ValueError(f"count × size may be {MAX_DRAWS // 10:,} at most")
        return self


class Walks(Settings):
    count: NonNegativeInt = Field(description="Random walks; 0 turns them off.")
    length: PositiveInt = Field(description="Valid pipelines on each walk.")
    neighbours: NonNegativeInt = Field(description="Valid neighbours drawn for each of those.")

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.count * self.length * max(self.neighbours, 10) > MAX_DRAWS:
            raise ValueError(f"count × length × neighbours may be {MAX_DRAWS:,} at most")
        return self


class SpaceSpec(Settings):
    grammar: str = Field(description="A shipped name or a path. Alone, it can stand for the entry.")
    name: Name = Field(description="The name in results. Default: the grammar's file name.")
    enumerate: bool = Field(False, description="Whether every pipeline is evaluated.")
    samples: Samples | None = Field(None, description="Over the study's, for this space.")
    walks: Walks | None = Field(None, description="Over the study's, for this space.")
    race: bool = Field(True, description="Whether the optimizers run on it.")

    @model_validator(mode="before")
    @classmethod
    def _named_after_grammar(cls, entry: Any) -> Any:
        entry = {"grammar": entry} if isinstance(entry, str) else entry
        if isinstance(entry, dict):
            return {"name": Path(str(entry.get("grammar"))).stem, **entry}
        return entry


def _tolerance(value: Any) -> Any:
    if value == "sd":
        return value
    try:
        if 0 <= float(value) < float("inf"):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"give sd or a number of 0 or more, not {value!r}")


class Measures(Settings):
    fitness: Literal["test", "validation"] = Field(description="The score that metrics use.")
    tolerance: Annotated[Literal["sd"] | float, BeforeValidator(_tolerance)] = Field(
        description="Neutrality's δ: a number, or `sd` for the samples' standard deviation."
    )


class Study(Settings):
    seed: int = Field(ge=0, lt=2**31, description="Seeds splits, draws and every estimator.")
    datasets: list[DatasetSpec] = Field(min_length=1, description="The datasets.")
    spaces: list[SpaceSpec] = Field(min_length=1, description="The spaces, for every dataset.")
    evaluation: Evaluation
    samples: Samples
    walks: Walks
    landscape: Measures
    optimizers: Optimizers
    geometry: Geometry = Geometry()
    cache: str = Field(description="The evaluation cache's folder, which studies can share.")
    openml_server: str = Field(description="The address of OpenML's XML API.")

    @model_validator(mode="before")
    @classmethod
    def _draws_inherited(cls, config: Any) -> Any:
        """A space's `samples` and `walks` take the keys that they lack from the study's."""

        def completed(entry: Any) -> Any:
            own = {"samples", "walks"} & entry.keys() if isinstance(entry, dict) else ()
            return _merged({key: config.get(key) for key in own}, entry) if own else entry

        spaces = config.get("spaces")
        return {**config, "spaces": [*map(completed, spaces)]} if type(spaces) is list else config

    @field_validator("datasets", "spaces")
    @classmethod
    def _distinct_names(cls, entries: list[Any]) -> list[Any]:
        name, count = Counter(entry.name.lower() for entry in entries).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} entries are named {name}; give each a `name` of its own")
        return entries

    @model_validator(mode="after")
    def _known_spaces(self) -> Self:
        names = [entry.name for entry in self.spaces]
        for entry in self.datasets:
            for name in sorted(set(entry.spaces) - set(names)):
                hint = suggestion(name, names) or " Add it to the study's `spaces`."
                raise ValueError(f"Dataset {entry.name}: the study has no space {name}.{hint}")
        return self

    def dataset(self, name: str) -> DatasetSpec:
        return next(entry for entry in self.datasets if entry.name == name)

    def split(self, dataset: str) -> dict[str, Any]:
        """The keywords of `assign_folds`."""
        entry = self.dataset(dataset)
        split = self.evaluation.model_dump(include={"test_fraction", "folds"})
        split["seed"] = self.seed if entry.split_seed is None else entry.split_seed
        return split | ({"stratified": False} if entry.regression else {})

    def metric(self, dataset: str) -> str:
        """Its own, else the study's. A scorer that is meant for the study's other kind of dataset,
        or merely inherited, gives way to the default for this kind.
        """
        entry, shared = self.dataset(dataset), self.evaluation.metric
        if entry.metric or entry.custom:
            return entry.metric or "score"
        if shared in (DEFAULT_METRICS["classification"], DEFAULT_METRICS[entry.task]):
            return DEFAULT_METRICS[entry.task]
        if DEFAULT_METRICS.keys() <= {each.task for each in self.datasets}:
            from pipescape.engine.fitting.scoring import is_for_regression

            if is_for_regression(shared) != entry.regression:
                return DEFAULT_METRICS[entry.task]
        return shared

    def custom_task(self, dataset: str) -> dict[str, Any] | None:
        """What its class is named and given, if the dataset is a custom task."""
        entry = self.dataset(dataset)
        given = entry.model_dump(include={"task", "path", "settings"}) | {"seed": self.seed}
        return given if entry.custom else None

    def spaces_of(self, dataset: str) -> list[SpaceSpec]:
        own = self.dataset(dataset).spaces
        return [entry for entry in self.spaces if entry.name in own or not own]

    def space(self, name: str) -> SpaceSpec:
        return next(entry for entry in self.spaces if entry.name == name)

    def on(self, space: str) -> Self:
        """The study with the samples, walks and optimizers that this space gets."""
        entry = self.space(space)
        no_races = self.optimizers.model_copy(update={"names": []})
        own = {
            "samples": entry.samples or self.samples,
            "walks": entry.walks or self.walks,
            "optimizers": self.optimizers if entry.race else no_races,
        }
        return self.model_copy(update=own)


def study_from(config: Mapping[str, Any], folders: Sequence[Path] = ()) -> Study:
    """Check a complete config. A path that the working directory lacks is sought in `folders`."""
    try:
        study = Study.checked(config)
    except UserError as error:
        raise UserError(f"The config is not valid.\n{error}") from None

    def located(entry: Any, key: str) -> Any:
        given = getattr(entry, key)
        if given is None or (key == "grammar" and given in shipped_grammars()):
            return entry
        places = [Path(given).expanduser(), *(folder / given for folder in folders)]
        exists = Path.is_file if key == "environment" else Path.exists
        found = next(filter(exists, places), given)
        return entry.model_copy(update={key: str(found)})

    datasets = [located(located(entry, "path"), "environment") for entry in study.datasets]
    spaces = [located(entry, "grammar") for entry in study.spaces]
    return study.model_copy(update={"datasets": datasets, "spaces": spaces})


def named_or_local(path: str | Path | None) -> Path | None:
    """The study that a command was given, or else this folder's; None stands for the default."""
    if path is not None:
        return Path(path)
    return LOCAL_STUDY if LOCAL_STUDY.exists() else None


def load_study(path: Path | None) -> Study:
    """A study's file over the defaults, merged as Snakemake does it."""
    if path is None:
        return study_from(read_config(DEFAULT_STUDY))
    return study_from(_merged(read_config(DEFAULT_STUDY), read_config(path)), [path.parent])


def read_config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            config = yaml.load(file, _UniqueKeyLoader)
    except OSError as error:
        raise UserError(f"Cannot read the study {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise UserError(f"The study {path} is not valid YAML: {error}") from None
    if not isinstance(config, dict):
        raise UserError(f"The study {path} must hold keys and values, such as `seed: 0`.")
    return config


class _UniqueKeyLoader(yaml.SafeLoader):
    """YAML readers keep the last of two equal keys, which would drop a dataset in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value} is given twice", key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _merged(base: Any, update: Any) -> Any:
    if isinstance(base, dict) and isinstance(update, dict):
        return base | {key: _merged(base.get(key), value) for key, value in update.items()}
    return update
