"""The reproducibility row: the requirements, and two runs that agree."""

import re

from tutor.capstone.checking.code_rows import correctness
from tutor.capstone.checking.evidence import Evidence
from tutor.capstone.checking.report import Row, code
from tutor.capstone.checking.trouble import trouble

_METRIC = re.compile(r"acc|loss|score|error|f1|auc", re.I)
_TIMING = re.compile(
    r"[\d.:]+ ?(?:s|ms|secs?|seconds|it/s)\b|(?:time|elapsed|took)\W+[\d.:]+|\d\d:\d\d(?::\d\d)?", re.I
)
_PROGRESS_BAR = re.compile(r"%\||it/s|s/it")  # how often it is drawn depends on the clock


def before_second_run(evidence: Evidence, missing: list[str] | None) -> Row | None:
    """The reproducibility row, if one run settles it. `missing` is None where there is no requirements.txt."""
    if found := trouble(evidence):
        return found
    if missing is None:
        return Row(
            "fail",
            "The program ran, but there is no `requirements.txt`.",
            "Add one that lists the packages you import, and check the whole folder.",
        )
    if missing:
        return Row("fail", f"`requirements.txt` does not list {', '.join(map(code, missing))}.", "Add what is missing.")
    if not evidence.scores and correctness(evidence).status == "fail":
        return Row("fail", "The program ran, but gave no result to compare between runs.", "Finish the model first.")
    return None


def compare_runs(first: Evidence, second: Evidence) -> Row:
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
    lines = [
        _TIMING.sub("", line)
        for line in evidence.output.split("\n")
        if re.search(r"\d", line) and not _PROGRESS_BAR.search(line)
    ]
    lines = [line for line in lines if not measured or evidence.option == "D" or _METRIC.search(line)]
    return measured + [re.sub(r"\d+\.\d{4,}", lambda number: f"{float(number[0]):.3f}", line) for line in lines]
