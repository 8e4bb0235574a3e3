"""The rows that set the README beside what was measured: data, evaluation, errors and documentation."""

import re
from typing import Any

from tutor.capstone.checking.code_rows import NO_TRAINING, correctness, unmeasured
from tutor.capstone.checking.evidence import Evidence
from tutor.capstone.checking.readme import Readme, headings, numbers_in, shows_matrix, states
from tutor.capstone.checking.report import Row

_EXAMPLES, _SENTENCES = 5, 3


def _row(measured: str, needs: dict[str, Any], where: str) -> Row:
    """`needs` maps each thing that the README must give to whether it does."""
    missing = [what for what, is_there in needs.items() if not is_there]
    if not missing:
        return Row("pass", f"{measured} The README has what this row asks for.")
    listed = " and ".join(filter(None, [", ".join(missing[:-1]), missing[-1]]))
    return Row("fail", f"{measured} The write-up is incomplete.", f"Under “{where}” in the README, give {listed}.")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def data(option: str, evidence: Evidence, readme: Readme) -> Row:
    scores = evidence.scores
    if "shape" not in scores:
        return (
            Row("not_applicable", "Option D has no data set, and I saw no input of yours to check.")
            if option == "D"
            else unmeasured(evidence)
        )
    shape = tuple(scores["shape"])
    if not scores["finite"]:
        return Row(
            "fail",
            f"The data of shape {shape} holds NaN or infinity.",
            "Find those entries with `np.isfinite`, and fill or drop them.",
        )
    if option == "D":
        has_shape = re.search(r"[(\[]\s*\w+\s*,\s*\w+|\d\s*(x|×|by)\s*\d|\bT\s*=", readme.text)
        return _row(f"The input has shape {shape} and is finite.", {"the shapes": has_shape}, "Problem and data")
    if scores.get("leak"):
        return Row(
            "fail",
            f"The scaling was fitted on {scores['leak']}.",
            "Split first, fit the scaler on the training rows, and reuse it for the rest.",
        )
    balance = f", with class shares {', '.join(map(str, scores['balance']))}" if "balance" in scores else ""
    scaling = " No scaling was fitted on the test rows." if "leak" in scores else ""
    sizes = {shape[0], scores.get("test_rows"), shape[0] + scores.get("test_rows", 0)}
    needs = {
        "that shape": sizes & set(numbers_in(readme.text)),
        "the class balance": re.search(
            r"balanc|per class|each (class|digit)|class (count|share|dist)|positive|benign", readme.text, re.I
        ),
        "the result of `np.isfinite(X).all()`": re.search(r"finite|\bnans?\b|missing value", readme.text, re.I),
    }
    return _row(f"The training data has shape {shape} and is finite{balance}.{scaling}", needs, "Problem and data")


def evaluation(option: str, evidence: Evidence, readme: Readme) -> Row:
    scores, results = evidence.scores, readme.sections["Results"]
    if option == "D":
        return NO_TRAINING
    if "accuracy" not in scores:
        return unmeasured(evidence)
    measured = f"I measured a test accuracy of {scores['accuracy']:.4f}."
    if scores["test_in_training"]:
        return Row(
            "fail",
            f"{measured} The test rows were also scored while the model trained.",
            "Watch a validation split during training, and use the test set once, at the end.",
        )
    shows = shows_matrix(results) and re.search(r"confusion|curve|!\[|<img |\bpred", results, re.I)
    needs = {
        "that number": states(results, scores["accuracy"]),
        "a confusion matrix or curves": shows or re.search(r"\bT[PN]\W+\d", results),
    }
    row = _row(measured, needs, "Results")
    if not needs["that number"] and numbers_in(results):
        return Row("fail", row.measured, f"{row.fix} If your program prints another, check how it counts.")
    if row.status == "pass" and scores.get("times_tested", 1) > 1:
        several = f"{row.measured} The test rows were scored by {scores['times_tested']} models."
        return Row("review", several, "That is fine only if no choice was made from those scores.")
    return row


def errors(option: str, evidence: Evidence, readme: Readme) -> Row:
    explained = {f"{_SENTENCES} sentences on why": readme.sentences_on_errors() >= _SENTENCES}
    if option == "D":
        needs = {
            "one attention matrix": shows_matrix(readme.sections["Error analysis"] + readme.sections["Results"]),
            **explained,
        }
        row = _row(
            f"The error analysis has {_counted(readme.sentences_on_errors(), 'sentence')}.", needs, "Error analysis"
        )
        if row.status == "pass" and correctness(evidence).status != "pass":
            return Row(
                "review",
                "The README shows a matrix, but from attention that has not passed.",
                "Fix the correctness row, then print it again.",
            )
        return row
    listed = readme.mistakes()
    if "mistakes" not in evidence.scores:
        needs = {f"{_EXAMPLES} wrong predictions (input, true, predicted)": len(listed) >= _EXAMPLES, **explained}
        return (
            unmeasured(evidence) if listed else _row("The README lists no wrong prediction.", needs, "Error analysis")
        )
    made = evidence.scores["mistakes"]
    needed = min(_EXAMPLES, len(made))
    measured = f"Your model gets {_counted(len(made), 'test row')} wrong, and the README lists {len(listed)}."
    row = _row(
        measured,
        {f"{_counted(needed, 'wrong prediction')} (input, true, predicted)": len(listed) >= needed, **explained},
        "Error analysis",
    )
    if row.status == "pass" and _recognised(listed, made) < needed:
        own = "; ".join(
            f"row {number}, true {true}, predicted {predicted}" for number, true, predicted in made[:needed]
        )
        return Row(
            "review", f"{measured} I could not match them to its real mistakes.", f"Compare yours with these: {own}."
        )
    return row


def _recognised(listed: list[list[float]], made: list[list[int]]) -> int:
    """A line counts if it has the test row's number, which no other line has used."""
    return sum(any(row in numbers for numbers in listed if row > 9 or numbers[0] == row) for row, _, _ in made)


def documentation(readme: Readme, exists: bool) -> Row:
    unfilled, count = readme.unfilled(), len(headings())
    if not exists:
        return Row(
            "fail",
            "There is no README.",
            "Add a `README.md` with Step 10's headings, as `tutor new` does, and check the whole folder.",
        )
    if unfilled:
        return Row(
            "fail",
            f"{count - len(unfilled)} of Step 10's {count} headings are filled.",
            f"Write: {', '.join(unfilled)}.",
        )
    return Row(
        "review",
        f"All {count} of Step 10's headings are filled.",
        "Read it as a stranger: are the log and the explanation in your own words?",
    )
