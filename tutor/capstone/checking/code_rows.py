"""The rows that rest on the code alone: correctness, baseline and reproducibility."""

import re
import warnings
from typing import Any, cast

from tutor.capstone.checking.evidence import Evidence
from tutor.capstone.checking.report import Result, Row, code

NO_TRAINING = Row("not_applicable", "Option D does not train, and has no test set.")
_METRIC = re.compile(r"acc|loss|score|error|f1|auc", re.I)
_TIMING = re.compile(
    r"[\d.:]+ ?(?:s|ms|secs?|seconds|it/s)\b|(?:time|elapsed|took)\W+[\d.:]+|\d\d:\d\d(?::\d\d)?", re.I
)


def crash_text(crash: dict[str, Any]) -> str:
    if crash["kind"] == "OutOfTime":
        return f"{code(crash['script'])} reached the time limit, at {code(crash['place'])}."
    error = f"{crash['kind']}: {crash['message']}" if crash["message"] else crash["kind"]
    return f"{code(crash['script'])} stopped with {code(error)}" + (
        f" at {code(crash['place'])}." if crash["place"] else "."
    )


def trouble(evidence: Evidence) -> Row | None:
    """Why the program gave nothing to measure, if it did not run to its end."""
    if evidence.cut_short:
        return Row(
            "fail", f"Your program {evidence.cut_short}.", "Make it finish, with less work or output if need be."
        )
    for crash in evidence.crashes:
        if crash["kind"] == "OutOfTime":
            return Row(
                "fail",
                crash_text(crash),
                "Look for a loop that never ends, or allow more time with `tutor check --seconds`.",
            )
        if crash["kind"] == "ModuleNotFoundError":
            return Row(
                "review",
                crash_text(crash),
                "The Python that I ran lacks that package. Install it in your project's environment, "
                "and check again with `--python` and the path to that environment's `python`.",
            )
        if crash["from_outside"] and re.search(
            r"download|url|network|resol|connect", crash["kind"] + crash["message"], re.I
        ):
            return Row(
                "review",
                crash_text(crash),
                "The check has no network. Run your program once yourself, so that its data is in the project.",
            )
        fix = "Write that part." if crash["kind"] == "NotImplementedError" else "Fix that line first."
        return Row("fail", crash_text(crash), fix)
    return None


def unmeasured(evidence: Evidence) -> Row:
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
        if "split" not in scores:
            return Row(
                "review" if passed else "fail",
                f"{measured}.",
                "The data is too large for me to fit scikit-learn's model. Compare with it yourself.",
            )
        theirs = _scikit_learn(*scores["split"])
        measured += f", and scikit-learn {theirs:.3f} (the line is 3 points)"
        passed &= scores["accuracy"] >= theirs - 0.03 - 1e-9
    fix = "Check that the inputs are scaled, and that the loss has stopped falling when training ends."
    if correctness(evidence).status == "fail":
        fix = "Fix the Correctness row first."
    return Row("pass", f"{measured}.") if passed else Row("fail", f"{measured}.", fix)


def _scikit_learn(X_train: Any, y_train: Any, X_test: Any, y_test: Any) -> float:
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(action="ignore"):
        return float(LogisticRegression(max_iter=1000).fit(X_train, y_train).score(X_test, y_test))


def before_second_run(evidence: Evidence, missing: list[str] | None) -> Row | None:
    """The reproducibility row, if one run settles it. `missing` is None where there is no requirements.txt."""
    if found := trouble(evidence):
        return found
    if missing is None:
        return Row(
            "fail",
            "The program ran, but there is no `requirements.txt`.",
            "Check a folder with one that lists the packages you import.",
        )
    if missing:
        return Row("fail", f"`requirements.txt` does not list {', '.join(map(code, missing))}.", "Add what is missing.")
    if not evidence.scores and correctness(evidence).status == "fail":
        return Row("fail", "The program ran, but gave no result to compare between runs.", "Finish the model first.")
    return None


def reproducibility(first: Evidence, second: Evidence) -> Row:
    if found := trouble(second):
        return found
    results = [_results(one) for one in (first, second)]
    for one, other in zip(*results, strict=False):
        if one != other:
            return Row(
                "fail",
                f"Two runs differ: {code(one[:120])}, then {code(other[:120])}.",
                "Seed every source of randomness: the split, the first weights and the shuffling.",
            )
    if not results[0] or len(results[0]) != len(results[1]):
        return Row("review", "Two runs finished, but I found no result to compare.", "Print your final result.")
    same = f" (test accuracy {first.scores['accuracy']:.3f})" if "accuracy" in first.scores else ""
    return Row(
        "pass",
        f"Two runs gave the same results{same}, and `requirements.txt` covers the imports. No fresh install was tried.",
    )


def _results(evidence: Evidence) -> list[str]:
    """What must repeat, to 3 decimals. An accuracy alone could repeat by chance, so losses count too."""
    scores = evidence.scores
    measured = (
        [f"test accuracy {scores['accuracy']:.3f}", f"mistakes {scores['mistakes']}"] if "accuracy" in scores else []
    )
    measured += [f"loss {loss:.3f}" for loss in scores.get("losses", [])]
    measured += [f"input {scores['sample']}"] if "sample" in scores else []
    lines = [_TIMING.sub("", line) for line in evidence.output.split("\n") if re.search(r"\d", line)]
    lines = [line for line in lines if not measured or evidence.option == "D" or _METRIC.search(line)]
    return measured + [re.sub(r"\d+\.\d{4,}", lambda number: f"{float(number[0]):.3f}", line) for line in lines]
