from snakemake.iocontainers import Wildcards

from pipescape.race.plan import job_count, race_parameters
from pipescape.study.startup import plain_errors

with plain_errors():
    RACE = race_parameters(study.optimizers, study.seed)


def race_files(wildcards, table):
    count = job_count(study.optimizers, shard_count(wildcards))
    folder = f"{LANDSCAPE}/shards/races".format(**wildcards)
    return [f"{folder}/{number + 1}-of-{count}.{table}.parquet" for number in range(count)]


def enumeration(wildcards):
    """The table that runs look their pipelines up in, if the space has one."""
    evaluations = rules.merge_evaluations.output.evaluations
    return {"evaluations": evaluations} if wildcards.space in ENUMERATED else {}


def races_of_dataset(wildcards):
    landscapes = (Wildcards(fromdict={**wildcards, "space": space}) for space in SPACES)
    return [file for landscape in landscapes for file in race_files(landscape, "trials")]


rule race_optimizers:
    input:
        unpack(enumeration),
        **TASK,
        space=rules.expand_grammar.output.space,
    output:
        trials=f"{LANDSCAPE}/shards/races/{{shard}}.trials.parquet",
        probabilities=f"{LANDSCAPE}/shards/races/{{shard}}.probabilities.parquet",
    log:
        f"{LOGS}/race_optimizers/{{dataset}}/{{space}}/{{shard}}.log",
    conda:
        ENVIRONMENT
    resources:
        **FITTING,
    params:
        engine=parameters.engine,
        race=RACE,
        weights=study.geometry.weights.model_dump(),
        code=code("search", "race/fidelity.py", "race/objectives.py", "race/runs.py"),
    script:
        "../scripts/race_optimizers.py"


rule measure_races:
    input:
        unpack(enumeration),
        space=rules.expand_grammar.output.space,
        trials=lambda wildcards: race_files(wildcards, "trials"),
        probabilities=lambda wildcards: race_files(wildcards, "probabilities"),
    output:
        tables=directory(f"{LANDSCAPE}/races"),
    log:
        f"{LOGS}/measure_races/{{dataset}}/{{space}}.log",
    conda:
        ENVIRONMENT
    resources:
        **TABLES,
    params:
        names=[entry.name for entry in study.optimizers.names],
        fitness=study.landscape.fitness,
        geometry=study.geometry.model_dump(),
        code=code("race/tables.py", "landscape/metrics.py"),
    script:
        "../scripts/measure_races.py"


rule export_best:
    input:
        **TASK,
        evaluations=expand(
            rules.merge_evaluations.output.evaluations, space=SPACES, allow_missing=True
        ),
        trials=races_of_dataset,
    output:
        export=directory("results/best/{dataset}"),
        tables=[directory(f"results/landscapes/{{dataset}}/{space}/tradeoff") for space in SPACES],
    log:
        f"{LOGS}/export_best/{{dataset}}.log",
    conda:
        ENVIRONMENT
    resources:
        **FITTING,
    params:
        engine=study.evaluation.model_dump(include={"metric", "timeout_seconds", "memory_mb"})
        | {"seed": study.seed},
        code=code(*(f"race/{name}.py" for name in "export model script source tradeoff".split())),
    script:
        "../scripts/export_best.py"


TARGETS += expand(rules.export_best.output.export, dataset=DATASETS)
TABLE_FOLDERS += expand(rules.export_best.output.tables, dataset=DATASETS)
if study.optimizers.names:
    TABLE_FOLDERS += for_landscapes(rules.measure_races.output.tables)
    NAMED_TABLES += ["trials", "races"]
