"""A small corpus in the challenge's format, whose sentences follow two patterns."""

from importlib.util import find_spec
from random import Random

import pytest

from pipescape.tasks.ehealth.libraries import NEEDED_BY

THINGS = ["asma", "fiebre", "médico", "niño", "riñón", "virus", "vacuna", "cáncer"]
PARTS = ["piel", "pulmón", "sangre"]
ACTIONS = ["afecta", "causa", "daña", "previene"]
PARTS_OF_CORPUS = {
    ("training", "", "uno"): 30,
    ("training", "", "dos"): 30,
    ("develop", "", "develop"): 15,
    ("test", "scenario1-ABC", "scenario1"): 10,
}

needs_extra = pytest.mark.skipif(
    not all(map(find_spec, [*NEEDED_BY, "es_core_news_md"])),
    reason="needs the extra `ehealth` and spaCy's es_core_news_md",
)


def write_corpus(folder):
    random = Random(0)
    for (part, scenario, name), count in PARTS_OF_CORPUS.items():
        inputs, gold = (folder / part / kind / scenario for kind in ("input", "gold"))
        text, tables = document(random, count)
        inputs.mkdir(parents=True, exist_ok=True)
        gold.mkdir(parents=True, exist_ok=True)
        (inputs / f"input_{name}.txt").write_text(text, encoding="utf-8")
        for subtask, lines in tables.items():
            (gold / f"output_{subtask}_{name}.txt").write_text("\n".join(lines))
    return folder


def document(random, count):
    """ "El asma daña el riñón." and, with a nested phrase, "El asma daña un virus de piel." """
    text, tables = "", {"A": [], "B": [], "C": []}

    def phrase(start, words, label):
        id = len(tables["A"]) + 1
        tables["A"].append(f"{id}\t{start}\t{start + len(words)}")
        tables["B"].append(f"{id}\t{label}")
        return id

    for _ in range(count):
        (subject, thing), action = random.sample(THINGS, 2), random.choice(ACTIONS)
        nested = random.random() < 0.5
        target = f"{thing} de {random.choice(PARTS)}" if nested else thing
        line = f"El {subject} {action} {'un' if nested else 'el'} {target}.\n"
        start = len(text) + len(line) - len(target) - 2
        verb = phrase(len(text) + len(subject) + 4, action, "Action")
        whole = phrase(start, target, "Concept")
        tables["C"].append(f"subject\t{verb}\t{phrase(len(text) + 3, subject, 'Concept')}")
        tables["C"].append(f"target\t{verb}\t{whole}")
        if nested:
            tables["C"].append(f"is-a\t{whole}\t{phrase(start, thing, 'Concept')}")
        text += line
    return text, tables
