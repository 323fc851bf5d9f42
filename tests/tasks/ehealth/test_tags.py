import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pipescape.tasks.ehealth.tags import from_tags, to_tags
from pipescape.tasks.ehealth.words import Phrase

LABELS = st.sampled_from(["Action", "Concept", ""])
TAGS = np.array(["-|-", "-|+", "-|Concept", "Action|-", "Concept|+", "Concept|Concept"])


@given(st.lists(st.tuples(st.integers(1, 4), LABELS), min_size=1), st.data())
def test_phrases_and_the_words_nested_in_them_come_back(runs, data):
    phrases, count = {}, 0
    for length, label in runs:
        phrases[Phrase(count, count + length - 1)] = label
        count += length + data.draw(st.integers(0, 1))
    alone = data.draw(st.dictionaries(st.integers(0, count - 1), LABELS))
    phrases |= {Phrase(word, word): label for word, label in alone.items()}
    tags, classes = np.unique(to_tags(phrases, count), return_inverse=True)
    assert from_tags(np.eye(len(tags))[classes], tags, np.zeros(count), 0.5) == phrases


def test_the_longest_of_overlapping_phrases_is_kept():
    phrases = {Phrase(0, 1): "Action", Phrase(1, 3): "Concept"}
    assert to_tags(phrases, 4) == ["-|-", "-|Concept", "-|+", "-|+"]


@given(st.integers(0, 2**32))
def test_any_chances_give_phrases_within_sentences(seed):
    random = np.random.default_rng(seed)
    chances, sentence = random.dirichlet(np.ones(6), 20), np.sort(random.integers(5, size=20))
    many, few = (from_tags(chances, TAGS, sentence, threshold) for threshold in (0.2, 0.8))
    assert all(sentence[first] == sentence[last] for first, last in many | few)
    assert {phrase for phrase in few if phrase.first == phrase.last} <= many.keys()
