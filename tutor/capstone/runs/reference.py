"""The one line of a reference listing that matches the learner's, for when they ask for more than a hint."""

import re
from difflib import get_close_matches

from tutor.capstone.runs.book import Quote, book_code, quote

_ALIKE = 0.55
"""How much of their spelling two lines must share, if they assign to different names."""


def reference_lines(option: str, own_line: str) -> list[Quote]:
    heading = f"Option {option}"
    lines = [code for line in book_code(heading).split("\n") if (code := line.partition("#")[0].strip())]
    same_target = [line for line in lines if _target(line) and _target(line) == _target(own_line)]
    found = get_close_matches(own_line, same_target or lines, n=1, cutoff=0 if same_target else _ALIKE)
    if found and (update := re.fullmatch(r"\w+ -= lr \* (\w+)", found[0])):  # its fault lies in the gradient
        found = [line for line in lines if _target(line) == update[1].lower()] + found
    return [quote(heading, line) for line in found]


def _target(line: str) -> str:
    """The name that the line assigns to."""
    assigned = re.match(r"(?:self\.)?(\w+) *[-+]?= ", line.replace("=", "= ", 1))
    return assigned[1].lower() if assigned else ""
