from pipescape.race.plan import race_parameters
from pipescape.study.startup import plain_errors

with plain_errors():
    RACE = race_parameters(study.optimizers, study.seed)

RACE_CODE = [
    *(f"race/{name}.py" for name in ("fidelity", "objectives", "runs")),
    *(f"search/{name}.py" for name in ("decisions", "loop", "naming", "optimizer")),
    *(f"search/{name}.py" for name in ("probabilities", "ranges", "registry")),
]
RACE_TABLES_CODE = ["race/files.py", "race/tables.py", "search/effects.py", "search/generations.py"]
EXPORT_CODE = [f"race/{name}.py" for name in ("export", "model", "script", "source", "tradeoff")]


rule race_optimizers:
    input:
        unpack(enumeration),
        unpack(task_files),
        space=rules.expand_grammar.output.space,
    output:
        trials=f"{LANDSCAPE}/shards/races/{{shard}}.trials.parquet",
        probabilities=f"{LANDSCAPE}/shards/races/{{shard}}.probabilities.parquet",
    log:
        f"{LOGS}/race_optimizers/{{dataset}}/{{space}}/{{shard}}.log",
    conda:
        parameters.environment
    resources:
        **FITTING,
    params:
        engine=parameters.engine,
        race=RACE,
        weights=study.geometry.weights.model_dump(),
        code=code("search/optimizers", *RACE_CODE),
    script:
        "../scripts/race_optimizers.py"


rule measure_races:
    input:
        spaces=of_own_spaces("space.json", RACED),
        evaluations=of_own_spaces("evaluations.parquet", ENUMERATED),
        trials=race_files("trials"),
        probabilities=race_files("probabilities"),
    output:
        tables=[directory(folder) for folder in for_spaces("races")],
    log:
        f"{LOGS}/measure_races/{{dataset}}.log",
    conda:
        ENVIRONMENT
    resources:
        **TABLES,
    params:
        names=[entry.name for entry in study.optimizers.names],
        fitness=study.landscape.fitness,
        geometry=study.geometry.model_dump(),
        code=code(*RACE_TABLES_CODE, "landscape/metrics.py"),
    script:
        "../scripts/measure_races.py"


rule export_best:
    input:
        unpack(task_files),
        evaluations=of_own_spaces("evaluations.parquet"),
        trials=race_files("trials"),
    output:
        export=directory("results/best/{dataset}"),
        tables=[directory(folder) for folder in for_spaces("tradeoff")],
    log:
        f"{LOGS}/export_best/{{dataset}}.log",
    conda:
        parameters.environment
    resources:
        **FITTING,
    params:
        engine=parameters.scoring,
        metric=lambda wildcards: study.metric(wildcards.dataset),
        code=code(*EXPORT_CODE),
    script:
        "../scripts/export_best.py"


TARGETS += expand(rules.export_best.output.export, dataset=DATASETS)
TABLE_FOLDERS += expand(rules.export_best.output.tables, dataset=DATASETS)
if WITH_RACES := [name for name in DATASETS if for_dataset("{space}", name, RACED)]:
    TABLE_FOLDERS += expand(rules.measure_races.output.tables, dataset=WITH_RACES)
    NAMED_TABLES += ["trials", "races"]
