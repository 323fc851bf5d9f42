# Local, since compute nodes often have no network.
rule fetch_dataset:
    input:
        records=records_mark(),
    output:
        table=TASK["dataset"],
        groups="results/datasets/{dataset}/groups.parquet",
        summary="results/datasets/{dataset}/summary.json",
    log:
        f"{LOGS}/fetch_dataset/{{dataset}}.log",
    priority: 10
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **TABLES,
    params:
        dataset=parameters.dataset,
        code=code("data"),
    script:
        "../scripts/fetch_dataset.py"


rule split_dataset:
    input:
        table=rules.fetch_dataset.output.table,
        groups=rules.fetch_dataset.output.groups,
    output:
        folds=TASK["split"],
        notes="results/splits/{dataset}.json",
    log:
        f"{LOGS}/split_dataset/{{dataset}}.log",
    priority: 10
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **LIGHT,
    params:
        split=parameters.split,
    script:
        "../scripts/split_dataset.py"


rule record_study:
    input:
        summaries=expand(rules.fetch_dataset.output.summary, dataset=DATASETS),
        notes=expand(rules.split_dataset.output.notes, dataset=DATASETS),
    output:
        record="results/study.json",
    log:
        f"{LOGS}/record_study.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **LIGHT,
    params:
        study=study.model_dump(mode="json"),
        versions=fitness_versions(),
    script:
        "../scripts/record_study.py"
