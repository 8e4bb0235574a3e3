"""The rows that rest on one run of the code: correctness and baseline."""

from typing import cast

from tutor.capstone.checking.evidence import Evidence
from tutor.capstone.checking.probe.from_scratch.rival import scikit_learn_accuracy
from tutor.capstone.checking.report import Result, Row, code
from tutor.capstone.checking.trouble import trouble

NO_TRAINING = Row("not_applicable", "Option D does not train, and has no test set.")
_THREE_POINTS = 0.03 + 1e-9


def unmeasured(evidence: Evidence) -> Row:
    """For a row whose figure is missing."""
    if found := trouble(evidence):
        absent = [crash["message"] for crash in evidence.crashes if crash["kind"] == "ModuleNotFoundError"]
        cause = f"a package is missing ({code(absent[0])})" if absent else "the program did not finish"
        return Row(found.status, f"Not measured, because {cause}.", "See the Reproducibility row.")
    if "shape" in evidence.scores:
        return Row(
            "fail",
            "I saw no evaluation on rows that were kept out of training.",
            "Split off a test set before training, and score the model on it at the end.",
        )
    status: Result = "review" if correctness(evidence).status in ("review", "pass") else "fail"
    return Row(
        status,
        "I saw no model being trained that I could score.",
        "Make `python train.py` train the model, then evaluate it on held-out rows.",
    )


def correctness(evidence: Evidence) -> Row:
    if evidence.checker_fault:
        return Row(
            "review", f"The checker itself failed ({code(evidence.checker_fault)}). That says nothing about your code."
        )
    status, measured, fix = evidence.correctness or ("missing", "Nothing was measured.", "")
    if status != "missing":
        return Row(cast(Result, status), measured, fix)
    if found := trouble(evidence):
        return Row(found.status, f"{measured} {found.measured}", f"{found.fix} {fix}".strip())
    return Row("fail", measured, fix)


def baseline(option: str, evidence: Evidence) -> Row:
    scores = evidence.scores
    if option == "D":
        return NO_TRAINING
    if "accuracy" not in scores:
        return unmeasured(evidence)
    measured = f"Your model scores {scores['accuracy']:.3f} on {scores['test_rows']:,} held-out rows; "
    measured += f"always guessing the most frequent training class scores {scores['majority']:.3f}"
    passed = scores["accuracy"] > scores["majority"]
    if option == "A":
        if not scores.keys() & {"scikit_learn", "split"}:
            return Row(
                "review" if passed else "fail",
                f"{measured}.",
                "The data is too large for me to fit scikit-learn's model. Compare with it yourself.",
            )
        theirs = scores["scikit_learn"] if "scikit_learn" in scores else scikit_learn_accuracy(*scores["split"])
        measured += f", and scikit-learn {theirs:.3f} (the line is 3 points)"
        passed &= scores["accuracy"] >= theirs - _THREE_POINTS
    fix = "Check that training and test inputs are scaled alike, and that the loss stops falling before training ends."
    if correctness(evidence).status == "fail":
        fix = "Fix the Correctness row first."
    return Row("pass", f"{measured}.") if passed else Row("fail", f"{measured}.", fix)
