"""Finds the values that a program sets, and changes them in its syntax tree. A value is only ever a literal."""

import ast
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from tutor.errors import TutorError
from tutor.ingest.book import bare

_KEYWORDS = ("test_size", "noise", "n_samples", "random_state", "max_iter")
_MAY_BE_ZERO = ("seed", "random_state", "k")
_MAX_CHARACTERS = 2000
_MAX_LISTS = 50
ALIASES = {
    "lr": ("learning rate", "step size"),
    "epochs": ("epoch", "iterations", "steps"),
    "hidden": ("hidden units", "hidden size", "hidden neurons", "neurons", "units"),
    "n_samples": ("samples", "points"),
    "r": ("rank",),
    "d": ("dimensions", "dimension", "dim", "width", "hidden size", "d_model"),
    "T": ("tokens", "sequence length"),
    "tokens": ("token", "n", "T", "sequence length"),
    "num_heads": ("heads", "head"),
    "beta": ("β",),
    "margin": ("bracket", "difference", "log ratio"),
    "ref_chosen": ("reference chosen", "chosen_ref", "chosen ref"),
    "ref_rejected": ("reference rejected", "rejected_ref", "rejected ref"),
    "gamma": ("γ",),
}


def _places(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """Each name that can be set, with the node that holds its value."""
    assigned = set()
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = list(zip(targets, values, strict=True))
            case ast.Assign([target], ast.Call(ast.Attribute(attr="array"), [value])) | ast.Assign([target], value):
                pairs = [(target, value)]
            case ast.For(ast.Name("epoch"), ast.Call(ast.Name("range"), [ast.Constant() as count])):
                pairs = [(ast.Name("epochs"), count)]
            case ast.Expr(ast.Call(ast.Attribute(attr="seed"), [seed])):
                pairs = [(ast.Name("seed"), seed)]
            case _:
                pairs = []
        for target, value in pairs:
            if isinstance(target, ast.Name) and target.id not in assigned and _is_setting(value):
                assigned.add(target.id)
                yield target.id, value
    yield from (
        (node.arg, node.value) for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg in _KEYWORDS
    )


def _is_setting(node: ast.expr) -> bool:
    try:
        return ast.literal_eval(node) not in ([], {})  # an empty one is there to be filled
    except ValueError:
        return False


def defaults(code: str) -> dict[str, Any]:
    return {name: ast.literal_eval(node) for name, node in _places(ast.parse(code))}


def read_changes(code: str, typed: Mapping[str, str]) -> dict[str, Any]:
    """The learner's names and values, checked against the program's."""
    known, changes = defaults(code), {}
    for spelling, text in typed.items():
        names = [name for name in known if bare(spelling) in map(bare, (name, *ALIASES.get(name, ())))]
        if not names:
            raise TutorError(f"There is nothing called {spelling!r} to set here. You can set: {', '.join(known)}.")
        changes[names[0]] = _read(names[0], text.strip(), known[names[0]])
    return changes


def with_changes(code: str, changes: Mapping[str, Any]) -> str:
    tree = ast.parse(code)
    replacements = {node: ast.Constant(changes[name]) for name, node in _places(tree) if name in changes}

    class Replace(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            return replacements.get(node) or self.generic_visit(node)

    return ast.unparse(Replace().visit(tree)) if replacements else code


def _read(name: str, text: str, default: Any) -> Any:
    if len(text) > _MAX_CHARACTERS:
        raise TutorError(f"The value of {name} is longer than {_MAX_CHARACTERS:,} characters.")
    lowest = 0 if name in _MAY_BE_ZERO else 1
    try:
        if isinstance(default, dict):
            return _word_counts(text)
        if isinstance(default, list | tuple):
            return _list(text, words="'" in repr(default))
        number = _number(text)
        if not isinstance(default, int):
            return float(number)
        if number == int(number) and number >= lowest:
            return int(number)
    except (ValueError, SyntaxError, OverflowError, RecursionError):
        pass
    kinds = {int: f"a whole number from {lowest} up", list: "a list", tuple: "a list", dict: "words and counts"}
    example = "" if default in (None, ()) else f", such as {default}"
    raise TutorError(f"{name} must be {kinds.get(type(default), 'a number')}{example}, not {text!r}.")


def _number(text: str) -> float:
    text = text.replace("−", "-")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        text = text.replace(",", "")
    number = float(re.sub("[kK]$", "e3", re.sub("%$", "e-2", text)))
    if not math.isfinite(number):
        raise ValueError(text)
    return int(text) if text.lstrip("-").isdecimal() else number


def _list(text: str, words: bool) -> list[Any]:
    """`[1, 2]`, `1, 2` and `1/2` are the same list. Words need no quotation marks."""
    parts = re.findall(r"[\[\]]|[^\[\](),/:'\"\s]+", text)
    stack: list[list[Any]] = [[]]
    for part in parts:
        if part == "[":
            stack.append([])
        elif part == "]" and len(stack) > 1 and stack[-1]:
            finished = stack.pop()
            stack[-1].append(finished)
        else:
            stack[-1].append(part if words and part != "]" else _number(part))
    if len(stack) > 1 or not stack[0] or parts.count("[") > _MAX_LISTS:
        raise ValueError(text)
    return stack[0][0] if len(stack[0]) == 1 and isinstance(stack[0][0], list) else stack[0]


def _word_counts(text: str) -> dict[str, int]:
    """`low×5 lower×2`, `{"low": 5}`, or plain text."""
    counts: Counter[str] = Counter()
    for word, count in re.findall(r"([^\W\d_]+?)(?:['\"]?\s*[×x*:=]\s*(\d+)|\b)", text):
        counts[word] += int(count or 1)
    if not +counts:
        raise ValueError(text)
    return dict(+counts)  # the plus drops counts of zero
