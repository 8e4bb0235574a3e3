"""Finds the functions that a message asks about, for the looked-up log."""

import re
from functools import cache

from tutor.ingest.book import load_book

_MAX_PER_MESSAGE = 5
# A name with or without dots, but not part of a path or an assignment.
_NAME = re.compile(r"(?<![\w./\\-])[A-Za-z_]\w{0,60}(?:\.[A-Za-z_]\w{0,60}){0,6}(?![\w/\\=-])")
_LIBRARY = re.compile(r"(?:np|numpy|torch|nn|F|optim|sklearn|plt|pd|transforms|torchvision|scipy|math)\.")
_NOT_A_FUNCTION = re.compile(r"\.(?:py|ipynb|txt|md|pt|zip|json|csv|png|pdf)$|(?:Error|Exception|Warning)$")
# A line that is indented, assigns, or starts as a statement or a traceback does.
_IS_CODE = re.compile(r"\s|.*\w\s*[-+]?=\s.*[(@]|(?:import|from \S+ import|def|class|return|Traceback|File)\b")
_ASKS_ABOUT = re.compile(
    r"what (?:does|do) (\S+) (?:do|return|take)\b|how (?:do i|to) (?:use|call) ([\w.]+)|([\w.]+) (?:function|method)\b",
    re.I,
)


def functions_in(message: str) -> list[str]:
    """Those that it asks about. The lines of a pasted program or traceback are not questions."""
    lines = message.split("\n")
    prose = "\n".join(line for line in lines if len(lines) == 1 or not _IS_CODE.match(line))
    asked = {name.strip("`().") for groups in _ASKS_ABOUT.findall(prose) for name in groups}
    found = []
    for match in _NAME.finditer(prose):
        name, following = match[0], prose[match.end() : match.end() + 2]
        is_known = name.rpartition(".")[2] in _called_in_book()
        looks_like_code = bool(re.search(r"\w_|\w\w\.\w\w|[a-z][A-Z\d]", name))
        is_call = following[:1] == "(" and following != "(s"
        is_quoted = following[:1] == "`"
        signs = [is_known, looks_like_code, name in asked or is_quoted]
        is_function = _LIBRARY.match(name) or is_call or sum(signs) >= 2
        if is_function and len(name) > 2 and not _NOT_A_FUNCTION.search(name):
            found.append(name)
    return list(dict.fromkeys(found))[:_MAX_PER_MESSAGE]


@cache
def _called_in_book() -> set[str]:
    text = " ".join(passage.text for passage in load_book().passages)
    return {*re.findall(r"(\w+)\(", text), *re.findall(r"`(?:[\w.]+\.)?([A-Z][a-z]\w+|\w+_)`", text), "keepdims"}
