import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pipescape.config.study import Study
from pipescape.paths import ROOT

DOCS = ROOT / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_tutorial_goes_from_an_empty_folder_to_a_report(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    output = ""
    for language, text in blocks("tutorial.md"):
        if language == "sh":
            environment = os.environ | {"PATH": path}
            output += subprocess.check_output(
                ["sh", "-c", text], cwd=tmp_path, env=environment, text=True
            )
        else:
            (tmp_path / {"bnf": "mine.bnf", "yaml": "study.yaml"}[language]).write_text(text)
    assert "mine.bnf: 345 pipelines" in output
    table = pd.read_parquet(tmp_path / "results/landscapes/wines/mine/evaluations.parquet")
    assert len(table) == 345 and set(table.status) == {"ok"}
    assert table.pipeline[table.validation.idxmax()] in output
    assert "wines" in (tmp_path / "results" / "report.html").read_text()


@pytest.mark.parametrize("page", ["python.md", "automl.md"])
def test_the_python_examples(page):
    outcome = doctest.testfile(str(DOCS / page), module_relative=False)
    assert outcome.attempted and not outcome.failed


def test_the_notations_example(space_of):
    assert space_of(blocks("grammars.md")[0][1], n_features=8).size == 9 * (20 + 61)


def test_every_config_key_is_documented():
    schema = Study.model_json_schema()
    keys = {key for model in [schema, *schema["$defs"].values()] for key in model["properties"]}
    code = " ".join(
        re.findall(r"`[^`\n]+`", "".join(page.read_text() for page in DOCS.glob("*.md")))
    )
    assert keys - set(re.findall(r"\w+", code)) == set()


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
