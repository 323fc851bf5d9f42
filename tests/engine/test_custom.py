import math
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pipescape import CustomTask, UserError, evaluate, to_calls
from pipescape.engine import versions
from pipescape.engine.versions import code_digest, forget_foreign_code


@pytest.fixture
def Scripted():
    """A local class, which a worker can no more import than one from a notebook."""

    class Scripted(CustomTask):
        def check(self, names):
            if "Unknown" in names:
                raise UserError("Install the unknown.")

        def prepare(self):
            self.offset = float((self.path / "offset").read_text())

        def score(self, steps):
            with (self.path / ".calls").open("a") as calls:
                print(steps[-1], file=calls)
            given = steps[-1].arguments
            match steps[-1].name:
                case "Raise":
                    raise KeyError("odd")
                case "Refuse" if not (self.path / ".mended").exists():
                    raise UserError("First line.\n" + "Second line. " * 40)
                case "Spin":
                    while time.thread_time():
                        pass
                case "Swell":
                    np.ones(2**28)
                case "Draw":
                    return self.shared("draw", np.random.random), np.random.random()
                case "Return":
                    return given.get("value")
            return given.get("value", math.nan) + self.offset

    return Scripted


@pytest.fixture
def task(Scripted, tmp_path):
    (tmp_path / "offset").write_text("-10")
    return Scripted(tmp_path, seed=3)


def test_scores_failures_and_limits(task):
    texts = ["A() -> Add(value=2)", "Return(value=(1, 2))", "Raise()", "Add()", "Spin()", "Swell()"]
    rows = evaluate(texts, task=task, timeout_seconds=0.5, memory_mb=600)
    assert list(rows.status) == ["ok", "ok", "error", "error", "timeout", "memory"]
    assert list(rows.validation[:2]) == [-8, 1]
    assert list(rows.test.fillna(0)) == [0, 2, 0, 0, 0, 0]
    assert rows.error[2] == "KeyError: 'odd'"
    assert rows.predictions[0] != rows.predictions[1]


def test_draws_do_not_depend_on_what_was_shared_before(task):
    rows = evaluate(["Draw(n=1)", "Draw(n=2)"], task=task)
    assert {*rows.validation, *rows.test} == {np.random.RandomState(3).random()}


def test_a_user_error_stops_all_and_is_not_cached(task):
    cache = task.path / ".cache"
    with pytest.raises(UserError, match=r"^Install the unknown"):
        evaluate("Add(value=(1, Unknown()))", task=task)
    with pytest.raises(UserError, match=r"^First line.\n(Second line. ){40}$"):
        evaluate("Refuse(value=1)", task=task, cache=cache)
    (task.path / ".mended").touch()
    for _ in range(2):
        assert evaluate("Refuse(value=1)", task=task, cache=cache).validation.item() == -9
    assert len((task.path / ".calls").read_text().splitlines()) == 2


def test_mistakes_in_a_task_are_named(task):
    with pytest.raises(UserError, match="score returned None"):
        evaluate("Return()", task=task)
    (task.path / "offset").write_text("ten")
    with pytest.raises(UserError, match=r"(?s)Scripted.prepare failed.*in prepare.*'ten'"):
        evaluate("Add()", task=task)
    with pytest.raises(UserError, match="its own data"):
        evaluate("Add()", [[1]], [1], task=task)
    with pytest.raises(UserError, match="an instance of a CustomTask"):
        evaluate("Add()", task=type(task))


def test_the_fingerprint_follows_content_and_not_place(tmp_path):
    for name, text in {"a": "1", "b": "1", "c": "2"}.items():
        (tmp_path / name / "inner").mkdir(parents=True)
        (tmp_path / name / "inner" / "data").write_text(text)
    a = tmp_path / "a"
    assert CustomTask(a).fingerprint == CustomTask(tmp_path / "b").fingerprint
    changed, large = CustomTask(a), np.zeros(5000)
    changed.folds = 3
    tasks = [CustomTask(a), CustomTask(tmp_path / "c"), CustomTask(a, 1), changed]
    tasks += [CustomTask(a, x=large), CustomTask(a, x=large + (np.arange(5000) == 2500))]
    assert len({task.fingerprint for task in tasks}) == len(tasks)


def test_shipped_tasks_count_as_code_of_their_own(tmp_path, monkeypatch):
    (tmp_path / "heir.py").write_text("from pipescape.tasks.some import Task")
    (tmp_path / "tasks").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(versions, "PACKAGE", tmp_path)
    digests = set()
    for text in "12":
        (tmp_path / "tasks" / "some.py").write_text(text)
        forget_foreign_code()
        with ThreadPoolExecutor(2) as threads:
            digests |= set(threads.map(code_digest, ["heir.Task", "pipescape.tasks.some.Task"]))
    forget_foreign_code()
    assert len(digests) == 4
    assert code_digest("pipescape.steps.extras") == 0


def test_steps_are_plain_data():
    (step,) = to_calls("a.Tag(by=Net(size=-2), pair=(x, None), word=os.system, left=__default)")
    assert step.name == "a.Tag"
    assert step.arguments.pop("by")[:2] == ("Net", {"size": -2})
    assert step.arguments == {"pair": ("x", None), "word": "os.system"}
