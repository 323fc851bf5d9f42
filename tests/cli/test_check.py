import re

import pytest

from pipescape.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PIPESCAPE_LOCAL_MODULES", "")
    return tmp_path


def test_a_grammar_is_sized_sampled_and_tried(folder, capsys):
    (folder / "my space.bnf").write_text(
        "<S> ::= StandardScaler() <c>\n<c> ::= SVC() | MultinomialNB()"
    )
    assert main(["check", "my space.bnf"]) == 0
    output = capsys.readouterr().out
    assert "my space.bnf: 2 pipelines" in output
    assert "StandardScaler() -> " in output
    failed = int(re.search(r"(\d+) of 30 fail", output)[1])
    assert 0 < failed < 30
    assert f"{failed} × ValueError: Negative values" in output
    assert [path.name for path in folder.iterdir()] == ["my space.bnf"]


def test_a_study_shows_what_was_read(folder, capsys):
    (folder / "study.yaml").write_text(
        "datasets: [{name: flowers, builtin: iris}]\nspaces: [medium]"
    )
    assert main(["check", "--pipelines", "2"]) == 0
    output = capsys.readouterr().out
    assert "150 rows, 4 features, 3 classes" in output
    assert f"medium: {26 * 6714:,} pipelines" in output


def test_a_mistake_is_one_line(folder, capsys):
    (folder / "g.bnf").write_text("<S> ::=\n  SVC(kernal=rbf)")
    assert main(["check", "g.bnf"]) == 1
    assert capsys.readouterr().err == (
        "pipescape: error: g.bnf, line 2: SVC has no argument kernal. Did you mean kernel?\n"
    )
