import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from tutor.evaluation.answers import Answer
from tutor.evaluation.figures import figures, figures_by_kind
from tutor.evaluation.intervals import bootstrap, share
from tutor.evaluation.judging.agreement import agreement
from tutor.evaluation.questions import Question
from tutor.evaluation.worst import worst_cases

COVERED = Question(1, "Why?", kind="fact", answerable=True, evidence=["x"], facts=[["keys"], ["store", "save"]])
UNCOVERED = Question(2, "Who?", kind="off_topic", answerable=False)


def answer(text, rank=None, declined=False):
    return Answer(text, text, declined, "quote", [], {"shown": rank})


CASES = [
    (COVERED, answer("Save the keys.", rank=1)),
    (COVERED, answer("Keys.", rank=2)),
    (COVERED, answer("I cannot say why we store keys.", declined=True)),
    (COVERED, answer("Store all the keys.", rank=4)),
    (UNCOVERED, answer("No.", declined=True)),
    (UNCOVERED, answer("France won it.")),
    (Question(3, "Unlabelled?"), answer("One two three.")),
]


def test_each_figure_counts_only_the_questions_labelled_for_it():
    found = {name: (f["value"], f["n"]) for name, f in figures(CASES).items() if isinstance(f, dict)}
    assert found == {
        "hit_at_1": (0.25, 4),
        "hit_at_5": (0.75, 4),
        "mrr": ((1 + 1 / 2 + 0 + 1 / 4) / 4, 4),
        "right": (0.5, 4),
        "wrongly_declined": (0.25, 4),
        "rightly_declined": (0.5, 2),
        "median_words": (3, 5),
    }
    assert figures_by_kind(CASES)["unlabelled"]["right"] is None


def test_a_common_fault_does_not_hide_a_rare_one():
    cases = [CASES[1]] * 30 + CASES
    worst = worst_cases(cases, [{}] * len(cases))
    assert worst["faulty"] == 33
    assert {case["faults"][0] for case in worst["cases"]} == {
        "lacks a fact",
        "wrongly declined",
        "answered, but not covered",
    }


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_a_share_has_wilsons_interval(outcomes):
    found = share(outcomes)
    expected = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected), abs=1e-3)


def test_the_bootstrap_agrees_with_the_standard_error():
    found = bootstrap([0, 1] * 200)
    assert (found["low"], found["high"]) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)


@settings(max_examples=10)
@given(st.lists(st.integers(0, 500), min_size=1, max_size=50))
def test_resampling_in_batches_is_the_plain_bootstrap(values):
    random, sample = np.random.default_rng(0), np.array(values)
    means = [sample[random.integers(len(sample), size=len(sample))].mean() for _ in range(2000)]
    found = bootstrap(values)
    assert [found["low"], found["high"]] == pytest.approx(np.percentile(means, [2.5, 97.5]), abs=1e-4)


def test_balanced_accuracy_is_not_fooled_by_a_common_class():
    rows = [{"source_id": str(n // 5), "labels": ["fault"] * (n % 5 == 0)} for n in range(50)]
    assert agreement(rows, [False] * 50)["balanced_accuracy"]["value"] == 0.5
    found = agreement(rows, [n % 10 < 2 for n in range(50)])
    assert (found["faulty_caught"]["value"], found["sound_passed"]["value"]) == (0.5, 0.875)
