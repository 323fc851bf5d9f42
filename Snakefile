import os
import sys
from pathlib import Path

ROOT = Path(workflow.basedir)


configfile: ROOT / "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/draw.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/measure.smk"


rule all:
    default_target: True
    input:
        rules.gather_tables.output,
        rules.record_study.output,


rule evaluate:
    input:
        for_landscapes(rules.merge_evaluations.output.evaluations),
