"""Reads an error, and picks the book's hint for that kind of error."""

import re

from tutor.capstone.runs.book import IF_IT_FAILS, Quote, quote
from tutor.capstone.runs.execution import Failure
from tutor.ingest.book import load_book

_ERROR = re.compile(r"\b((?:[A-Z]\w*)?(?:Error|Exception|Warning)\b(?=:|[ \t]*$)):?[ \t]*(.*)", re.M)
_BARE_MESSAGE = re.compile(
    r"(?:matmul: Input operand|(?:operands could not be|non-)broadcast|shapes \([\d, ]+\) and|mat1 and mat2).*\d.*"
)
_FRAME = re.compile(r'^[ \t]*File "(.*)", line (\d+).*\n(?:[ \t]+(?!File ")(\S.*))?', re.M)
_NOTEBOOK_FRAME = re.compile(r"^()-+> *(\d+) +(.*)", re.M)
_LIBRARY = re.compile(r"(site|dist)-packages|[/\\]lib[/\\]|<frozen", re.I)

_SHAPES = r"matmul: |not aligned|broadcast"
_ATTENTION = r"option[ _]d\b|attention|softmax|causal|\bW[qkv]\b|triu"
_LOGISTIC = r"option[ _]a\b|logistic|\bdw\b|analytic"
# The first row that fits wins: a pattern for the error, one for the rest of what was pasted, and the hint's place.
_HINTS = (
    (r"mat1 and mat2|is invalid for input of size", r"\A(?![\s\S]*(num_heads|d_k))", "Step 5", "How many numbers"),
    (r"to have 3 channels, but got 1", "", "S1.", "# Inputs must match"),
    (r"to have \d+ channels", "", "Step 5", "What goes into the first"),
    (
        r"scalar type Long|target tensor expected|[Mm]ulti-target|Target \d+ is out of",
        "",
        "Step 5",
        "What shape and type",
    ),
    (r"[Ee]xpected (3D \(unbatched\) or )?4(D|-dim)", "", "S4.", "**Checklist for inference:**"),
    (r"more than 1 value per channel", "", "S3.", "needs a reasonable batch size"),
    (r"AssertionError|overflow|invalid value|AxisError|broadcast", _ATTENTION, "Option D", IF_IT_FAILS),
    (_SHAPES, rf"\A(?![\s\S]*({_ATTENTION}))", "Option B", IF_IT_FAILS),
    (r"AssertionError", rf"{_LOGISTIC}|gradient", "Option A", IF_IT_FAILS),
    (r"overflow encountered|(invalid value|divide by zero) encountered in log", "", "Option A", IF_IT_FAILS),
)


def find_failure(text: str) -> Failure | None:
    """The last error in a pasted traceback or message, with the deepest line that is the learner's own."""
    text = text.replace("\r\n", "\n")
    errors = [
        error for error in _ERROR.finditer(text) if not re.search(r"(except|raise) +\(?$", text[: error.start()][-12:])
    ]
    if errors:
        error = next((error for error in reversed(errors) if not error[1].endswith("Warning")), errors[0])
        kind, message = error[1], error[2]
    elif bare := _BARE_MESSAGE.search(text):
        kind, message = "", bare[0]
    else:
        return None
    frames = [frame for frame in _FRAME.findall(text) if not _LIBRARY.search(frame[0])][::-1]
    _, line, source = [*frames, *_NOTEBOOK_FRAME.findall(text), ("", "", "")][0]
    return Failure(kind, message.strip("` ")[:1000], int(line[:9]) if line else None, source.strip()[:300])


def hint_for(failure: Failure, context: str) -> Quote | None:
    for error, around, heading, words in _HINTS:
        if re.search(error, str(failure)) and re.search(around, context, re.I):
            return quote(heading, words)
    return None


def option_in(context: str) -> str | None:
    """Which of the book's three listings the learner's code corresponds to."""
    if named := re.search(r"\b(?:[Oo]ption[ _]([ABDabd])|my (?:own )?([ABD]))\b", context):
        return (named[1] or named[2]).upper()
    signs = {"D": _ATTENTION, "B": r"\b(d?[Wbza][12]|moons)\b", "A": _LOGISTIC}
    return next((option for option, sign in signs.items() if re.search(sign, context, re.I)), None)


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
        imports = (re.findall(r"`(import [\w. ]+)`", erratum.note) for erratum in load_book().errata)
        fix = next((line for lines in imports for line in lines if line.split()[-1] == name[1]), "")
        return f"`{name[1]}` is used before it is defined or imported." + (f" Add `{fix}` at the top." if fix else "")
    return ""


def _product(columns: str, rows: str) -> str:
    return (
        f"In this matrix product the left side has {columns} column{'s' * (columns != '1')} and the right side has "
        f"{rows} row{'s' * (rows != '1')}. The two numbers must be equal."
    )
