"""Finds the error in a pasted traceback or message."""

import re

from tutor.capstone.runs.execution import Failure

# "ValueError: its message", or a bare "AssertionError" at the end of a line.
_ERROR = re.compile(r"\b((?:[A-Z]\w*)?(?:Error|Exception|Warning)\b(?=:|[ \t]*$)):?[ \t]*(.*)", re.M)
_ENDS_AS_CODE = re.compile(r"(except|raise) +\(?$")
# What NumPy and PyTorch say about shapes, pasted without the error's name.
_BARE_MESSAGE = re.compile(
    r"(?:matmul: Input operand|(?:operands could not be|non-)broadcast|shapes \([\d, ]+\) and|mat1 and mat2).*\d.*"
)
_FRAME = re.compile(r'^[ \t]*File "(?P<file>.*)", line (?P<line>\d+).*\n(?:[ \t]+(?!File ")(?P<source>\S.*))?', re.M)
_NOTEBOOK_FRAME = re.compile(r"^-+> *(?P<line>\d+) +(?P<source>.*)", re.M)  # "----> 9 assert ..."
_SUM = re.compile(r"\b[\w.]{1,40} ?[-+]?= ?[^=\n`]{0,200}(?:@|dot\(|matmul\(| [-+*] )[^=\n`]*")  # "dW2 = a1 @ dz2"
_LIBRARY = re.compile(r"(site|dist)-packages|[/\\]lib[/\\]|<frozen", re.I)


def find_failure(text: str) -> Failure | None:
    """The last error, or else the first warning, with the deepest line that is the learner's own."""
    text = text.replace("\r\n", "\n")
    if named := [found for found in _ERROR.finditer(text) if not _is_in_code(found)]:
        errors = [found for found in named if not found[1].endswith("Warning")]
        kind, message = (errors[-1] if errors else named[0]).groups()
    elif bare := _BARE_MESSAGE.search(text):
        kind, message = "", bare[0]
    else:
        return None
    own_frames = [frame for frame in _FRAME.finditer(text) if not _LIBRARY.search(frame["file"])]
    frame = own_frames[-1] if own_frames else _NOTEBOOK_FRAME.search(text)
    line, source = (int(frame["line"][:9]), frame["source"] or "") if frame else (None, _only_sum(text))
    return Failure.shortened(kind, message.strip("` "), line, source)


def _only_sum(text: str) -> str:
    """Without a traceback, a learner who quotes one line of arithmetic means that line."""
    sums = _SUM.findall(text)
    return sums[0] if len(sums) == 1 else ""


def _is_in_code(name: re.Match[str]) -> bool:
    """As in `except ValueError:`."""
    return bool(_ENDS_AS_CODE.search(name.string, max(0, name.start() - len("except     (")), name.start()))
