import re

import pytest
from markupsafe import escape

from pipescape.report.page import write_report
from tests.report.studies import ERROR, LABEL, constant, failing, write_study

OF_SAMPLES = {"fitness_of_samples", "fdc"}
OF_WALKS = {"autocorrelation_by_lag", "correlation_length", "correlation_by_length"}
OF_NEIGHBOURS = {"neutrality_by_tolerance", "neutrality_by_size"}
ALL = OF_SAMPLES | OF_WALKS | OF_NEIGHBOURS | {"fdc_global"}


def page_of(results):
    return (results.folder / "report.html").read_text("utf-8")


def drawn(results, suffix):
    return {file.stem for file in results.folder.glob(f"figures/*.{suffix}")}


def test_every_figure_is_saved_in_both_formats_and_shown(reported):
    assert drawn(reported, "png") == drawn(reported, "pdf") >= ALL
    assert set(re.findall(r'id="figure-(\w+)"', page_of(reported))) == drawn(reported, "png")
    assert (reported.folder / "figures" / "fdc.pdf").read_bytes().startswith(b"%PDF")


def test_the_page_opens_with_findings_and_ends_with_the_record(reported):
    sections = re.findall(r'<section id="(\w+)"', page_of(reported))
    assert (sections[0], *sections[-2:]) == ("findings", "data", "config")
    record = page_of(reported).partition('<section id="data">')[2]
    for fact in ["1,500 rows", "1,499", ">17<", "id was left out", "is rare", "folds: 5", "4.5.6"]:
        assert fact in record


def test_users_text_stays_text(reported):
    page = page_of(reported)
    for text in [LABEL, ERROR, "<b>mine</b>"]:
        assert text not in page
        assert str(escape(text)) in page
    assert "<script" not in page


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("study", "figures", "said"),
    [
        ({"samples": 1, "walks": 1, "neighbours": 1}, ALL, "one walk, so its spread is unknown"),
        ({"walks": 0, "enumerated": []}, OF_SAMPLES, "Not measured: walks.count is 0."),
        ({"samples": 0}, OF_WALKS | {"neutrality_by_tolerance"}, "No value: δ needs samples"),
        ({"samples": 0, "neighbours": 0}, OF_WALKS, "Not measured: walks.neighbours is 0."),
        ({"samples": 0, "walks": 0}, set(), "The global optimum has"),
        ({"samples": 0, "walks": 0, "enumerated": []}, set(), "No sample, walk or enumeration"),
        ({"fitness_of": lambda *_: failing}, set(), "100% were invalid"),
        (
            {"fitness_of": lambda *_: constant},
            OF_NEIGHBOURS | {"fitness_of_samples"},
            "No value: the fitness is constant.",
        ),
    ],
)
def test_a_study_shows_what_it_has_and_says_what_it_lacks(tmp_path, study, figures, said):
    results = write_study(tmp_path, **study)
    write_report(results, tmp_path / "figures", tmp_path / "report.html")
    assert drawn(results, "png") == figures
    words = re.sub("<[^>]*>", " ", page_of(results).partition('<section id="data">')[0])
    assert said in words
    assert not re.search(r"\b(nan|NaN|inf)\b", words)
