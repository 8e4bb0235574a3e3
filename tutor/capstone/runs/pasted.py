"""Separates pasted Python from the learner's own words. Only those words can ask for a run."""

import ast
import re
import textwrap
import warnings
from dataclasses import dataclass

from tutor.capstone.runs.requests import POLITE

# A Markdown code block, even one that is never closed.
_FENCED = re.compile(r"```(?:[\w+-]*[ \t]*\n)?(.*?)(?:^[ \t]*```|```[ \t]*$|\Z)", re.S | re.M)
_THING = r"(?:(?:python|code|script|program|snippet|below|above|for me|please|pls|again)\b ?)*"
# "please run this code". The next four patterns differ only in where it stands.
_ASK = rf"{POLITE}(?:run|execute|try running)\b ?(?:(?:this|it|that|these|my|the following|the)\b ?)?{_THING}"
_SENTENCE_THAT_ASKS = re.compile(rf"(?:^|[.!?,:] +){_ASK}(?:$|[.!?,:]|and\b)", re.I | re.M)
_ASKS_FIRST = re.compile(
    rf"(?P<words>(?:[^\n#=(\"]*?[.!?,] +)?{_ASK}(?:and [a-z ']+)?)(?P<gap>[.!?:]* *\n|[:?] *|(?<= ))", re.I
)
_ASKS_LAST = re.compile(rf"\n{_ASK}(?:and [a-z ']+)?[.!?]*\Z", re.I)
_ASKS_ALONE = re.compile(rf"{_ASK}[.!?]*", re.I)
# A line that starts as Python does, whether or not the whole parses.
_CODE_LINE = re.compile(
    r"^[ \t]*+(?:import \w|from \S+ import|def \w|class \w|print\b|for .* in |while |[\w.\[\], ]+ ?[-+*]?= ?\S)", re.M
)


@dataclass(frozen=True)
class Paste:
    code: str
    asks_to_run: bool
    has_words: bool = True


def find_paste(message: str) -> Paste | None:
    message = message.replace("\r\n", "\n").replace("\u00a0", " ")  # as copied from Windows, or from a web page
    if blocks := _FENCED.findall(message):
        words = _FENCED.sub("\n", message).strip()
        return Paste(_tidy("\n".join(blocks)), bool(_SENTENCE_THAT_ASKS.search(words)), bool(words))
    if _parses(code := _tidy(message)):
        return Paste(code, False, has_words=False) if "\n" in code else None
    if ask := _ASKS_FIRST.match(message):
        code = _tidy(message[ask.end() :].strip("`"))
        # Code with a syntax error is run too, so that the error can be shown, if it is clearly set apart.
        if _parses(code) or (ask["gap"].strip(" ") and _CODE_LINE.search(code)):
            return Paste(code, True)
    if (ask := _ASKS_LAST.search(message)) and _CODE_LINE.search(message):
        return Paste(_tidy(message[: ask.start()]), True)
    return None


def asks_to_run_it(message: str) -> bool:
    """A request such as "run it", with nothing to say what."""
    return bool(_ASKS_ALONE.fullmatch(message))


def _tidy(code: str) -> str:
    code = textwrap.dedent(code).strip("\n")
    if code.startswith(">>> "):  # a session: keep what was typed, not what was printed
        return "\n".join(line[4:] for line in code.split("\n") if line.startswith((">>>", "...")))
    return re.sub(r"^(?=%matplotlib|[!%]pip )", "# ", code, flags=re.M)  # a notebook's own commands


def _parses(code: str) -> bool:
    """Whether it is Python that does something. A lone word is Python too, but is more likely English."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    doing = (ast.Call, ast.Assign, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.While, ast.Raise)
    sums = (node for node in ast.walk(tree) if isinstance(node, ast.BinOp) and isinstance(node.left, ast.Constant))
    return any(isinstance(node, doing) for node in ast.walk(tree)) or any(sums)
