"""Picks the book's hint for a kind of error, and says what the error's own numbers mean."""

import re
from dataclasses import dataclass

from tutor.capstone.runs.book import IF_IT_FAILS, Quote, quote
from tutor.capstone.runs.execution import Failure
from tutor.ingest.book import load_book

_ATTENTION = r"option[ _]d\b|attention|softmax|causal|\bW[qkv]\b|triu"
_LOGISTIC = r"option[ _]a\b|logistic|\bdw\b|analytic"
_OPTION_NAMED = re.compile(r"\b(?:[Oo]ption[ _]([ABDabd])|my (?:own )?([ABD]))\b")
_SIGNS_OF_OPTION = {"D": _ATTENTION, "B": r"\b(d?[Wbza][12]|moons)\b", "A": _LOGISTIC}


@dataclass(frozen=True)
class _Hint:
    error: str
    """A pattern for the error's own line."""
    heading: str
    words: str
    """They pick out the book's sentence under that heading."""
    only_with: str = ""
    """This pattern and the next are for all that was pasted."""
    never_with: str = ""

    def fits(self, failure: Failure, context: str) -> bool:
        is_ruled_out = self.never_with and re.search(self.never_with, context, re.I)
        return bool(
            re.search(self.error, str(failure)) and re.search(self.only_with, context, re.I) and not is_ruled_out
        )


# The first that fits wins.
_HINTS = (
    _Hint("mat1 and mat2|is invalid for input of size", "Step 5", "How many numbers", never_with="num_heads|d_k"),
    _Hint("to have 3 channels, but got 1", "S1.", "# Inputs must match"),
    _Hint(r"to have \d+ channels", "Step 5", "What goes into the first"),
    _Hint(
        r"scalar type Long|target tensor expected|[Mm]ulti-target|Target \d+ is out", "Step 5", "What shape and type"
    ),
    _Hint(r"[Ee]xpected (3D \(unbatched\) or )?4(D|-dim)", "S4.", "**Checklist for inference:**"),
    _Hint("more than 1 value per channel", "S3.", "needs a reasonable batch size"),
    _Hint("AssertionError|overflow|invalid value|AxisError|broadcast", "Option D", IF_IT_FAILS, only_with=_ATTENTION),
    _Hint("matmul: |not aligned|broadcast", "Option B", IF_IT_FAILS, never_with=_ATTENTION),
    _Hint("AssertionError", "Option A", IF_IT_FAILS, only_with=f"{_LOGISTIC}|gradient"),
    _Hint("overflow encountered|(invalid value|divide by zero) encountered in log", "Option A", IF_IT_FAILS),
)


def hint_for(failure: Failure, context: str) -> Quote | None:
    return next((quote(hint.heading, hint.words) for hint in _HINTS if hint.fits(failure, context)), None)


def option_in(context: str) -> str | None:
    """Which of the book's three listings the learner's code corresponds to."""
    if named := _OPTION_NAMED.search(context):
        return (named[1] or named[2]).upper()
    return next((option for option, sign in _SIGNS_OF_OPTION.items() if re.search(sign, context, re.I)), None)


def plain_reading(failure: Failure) -> str:
    """What the error's own numbers and names say. This is arithmetic on the message, not the book's advice."""
    text = failure.message
    if sizes := re.search(r"matmul: .*size (\d+) is different from (\d+)", text):
        return _product(sizes[2], sizes[1])
    if sizes := re.search(r"not aligned: (\d+) \(dim \d\) != (\d+)|mat2 shapes .*\(\d+x(\d+) and (\d+)x", text):
        return _product(*filter(None, sizes.groups()))
    if "broadcast" in text and len(shapes := re.findall(r"\([\d, ]*\)", text)) > 1:
        if "output operand" in text:
            return f"The array being updated has shape `{shapes[0]}`, but the result has shape `{shapes[1]}`."
        return f"Arrays of shape `{shapes[0]}` and `{shapes[1]}` are being combined, and those shapes do not line up."
    if failure.kind == "NameError" and (name := re.match(r"name '(\w+)'", text)):
        fix = _missing_import(name[1])
        return f"`{name[1]}` is used before it is defined or imported." + (f" Add `{fix}` at the top." if fix else "")
    return ""


def _missing_import(name: str) -> str:
    """The errata give the imports that the book's listings leave out."""
    imports = re.findall(r"`(import [\w. ]+)`", " ".join(erratum.note for erratum in load_book().errata))
    return next((line for line in imports if line.split()[-1] == name), "")


def _product(columns: str, rows: str) -> str:
    return (
        f"In this matrix product the left side has {columns} column{'s' * (columns != '1')} and the right side has "
        f"{rows} row{'s' * (rows != '1')}. The two numbers must be equal."
    )
