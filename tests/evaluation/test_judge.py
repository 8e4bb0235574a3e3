"""The local judge, with its real model, through ragas."""

import json
from dataclasses import replace

import pytest

from tutor.config import EVAL, VERIFIER
from tutor.evaluation.answers import Answer
from tutor.evaluation.judging.agreement import measure, read_halves
from tutor.evaluation.judging.claims import claims, premise
from tutor.evaluation.judging.local import LocalJudge
from tutor.evaluation.judging.metrics import Metrics
from tutor.evaluation.judging.scores import score, summarise
from tutor.evaluation.questions import Question

DROPOUT = (
    "Dropout zeroes 20% of the activations during training. It is switched off during evaluation. "
    "This reduces overfitting, because no neuron can rely on another."
)
OTHER = "A tokenizer cuts text into pieces. Rare words become several tokens."
QUESTION = "What does dropout do during training?"
SOUND = "During training, dropout zeroes 20% of the activations. Dropout is switched off during evaluation."


@pytest.fixture(scope="module")
def metrics(models, tmp_path_factory):
    """With no saved verdicts, so that the model really runs."""
    return Metrics(LocalJudge(replace(models.settings, cache=tmp_path_factory.mktemp("verdicts"))), models)


def test_a_reworded_answer_is_faithful(metrics):
    assert metrics.faithfulness(QUESTION, SOUND, [OTHER, DROPOUT]).value == 1


@pytest.mark.parametrize(
    ("spoiled", "culprit"),
    [
        (SOUND.replace("20%", "50%"), "50%"),
        (SOUND.replace("is switched", "is not switched"), "not switched"),
        (f"{SOUND} Dropout was invented for speech recognition on phones.", "invented"),
    ],
    ids=["number changed", "claim negated", "sentence invented"],
)
def test_faithfulness_falls(metrics, spoiled, culprit):
    found = metrics.faithfulness(QUESTION, spoiled, [OTHER, DROPOUT])
    assert found.value < 0.7
    assert [culprit in sentence for sentence in found.unsupported] == [True]


def test_relevancy_falls_for_another_subject_and_is_zero_for_a_dodge(metrics):
    relevant, other, dodge = (
        metrics.answer_relevancy(QUESTION, text).value for text in (SOUND, OTHER, "I don't know.")
    )
    assert relevant > other + 0.3
    assert dodge == 0


def test_the_context_metrics_follow_the_passages(metrics):
    assert metrics.context_precision(QUESTION, SOUND, [DROPOUT, OTHER]).value == pytest.approx(1)
    assert metrics.context_precision(QUESTION, SOUND, [OTHER, DROPOUT]).value == pytest.approx(0.5)
    assert metrics.context_recall(QUESTION, SOUND, [OTHER, DROPOUT]).value == 1
    assert metrics.context_recall(QUESTION, SOUND, [OTHER]).value == 0


def test_every_question_is_scored_or_counted(metrics):
    written = Answer(SOUND, SOUND, False, "model", [DROPOUT], {})
    answers = [
        written,
        replace(written, declined=True),
        replace(written, answerer="quote"),
        replace(written, text="Here it is:"),
    ]
    summary = summarise([score(metrics, Question(1, QUESTION), answer, "model") for answer in answers])
    assert summary["faithfulness"]["mean"]["n"] == 1
    assert summary["faithfulness"]["left_out"] == {"declined": 1, "quoted instead": 1, "unscored": 1}
    assert summary["context_recall"] == {"mean": None, "left_out": {"no reference": 4}}


def test_claims_are_what_an_answer_says_of_its_subject():
    answer = (
        "**Dropout**\n\nSure! According to the context, it helps. … Use it:\n\n```python\nnn.Dropout(p)\n```\n\n"
        "| Symptom | Fix |\n|---|---|\n| Overfits | Add it |\n\n"
        "The context does not say more.\n\n*Write your own first.*"
    )
    assert claims(answer) == ["it helps.", "nn.Dropout(p)", "Symptom: Overfits; Fix: Add it"]


def test_a_premise_is_found_deep_in_a_long_context():
    chosen = premise("Dropout reduces overfitting.", "\n\n".join([OTHER] * 200 + [DROPOUT]))
    assert "reduces overfitting" in chosen
    assert "tokenizer" not in chosen


def test_agreement_is_measured_on_questions_that_tuning_never_saw(metrics, models, tmp_path):
    rows = [
        {"source_id": str(source), "question": QUESTION, "passages": [DROPOUT], "response": text, "labels": labels}
        for source in range(6)
        for text, labels in [(DROPOUT, []), (SOUND.replace("20%", "50%"), [{"text": "50%"}])]
    ]
    (tmp_path / "qa.jsonl").write_text("\n".join(map(json.dumps, rows)))
    tuning, measuring = read_halves(tmp_path)
    assert not {row["source_id"] for row in tuning} & {row["source_id"] for row in measuring}
    found = measure(measuring, metrics, models)
    assert (found["answers"], found["faulty"]) == (6, 3)
    assert found["judge"]["balanced_accuracy"]["value"] == found["verifier"]["faulty_caught"]["value"] == 1


def test_the_shipped_agreement_is_this_judges_and_the_judge_is_not_the_verifier():
    [path] = EVAL.glob("agreement-*.json")
    assert json.loads(path.read_text())["judge"]["name"] == LocalJudge.name != VERIFIER
