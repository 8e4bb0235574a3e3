"""Finds swapped roles: an answer with all the right words, attached to the wrong things."""

import re
from collections import Counter
from itertools import combinations, groupby

from tutor.study.words import clauses, forms

# Such as "(B, 10)", or the "B, T, C" of "B, T, C = x.shape".
_SHAPE = re.compile(r"\(\w+(?:, ?\w+)+\)|\w+(?:, ?\w+)+(?= ?=)")
_CLAUSE_BREAK = re.compile(r"[,;.] (?![^(]*\))| and ")
"""Outside brackets, so that no shape is cut."""


def interleaved(answer: str, points: list[str]) -> int:
    """How often the answer returns to a point that it had left. Swapping two roles does that."""
    own = _own_words(points)
    order = [n for form in forms(answer) for n, mine in enumerate(own) if form in mine]
    return len(list(groupby(order))) - len(set(order))


def crossed(answer: str, points: list[str], question: str) -> int:
    """How many clauses name the subject of one point, as the question does, and say what belongs to another."""
    own, asked, count = _own_words(points), set(forms(question)), 0
    for clause in map(set, clauses(answer)):
        named = [n for n, mine in enumerate(own) if clause & mine & asked]
        said = [len(clause & mine - asked) for mine in own]
        if len(named) == 1 and max(said) > said[named[0]]:
            count += 1
    return count


def exchanges(answer: str, points: list[str]) -> bool:
    """Whether two clauses each mix the same two points, as in "X does b, and Y does a"."""
    own = _own_words(points)
    mixes = Counter(tuple(n for n, mine in enumerate(own) if mine & set(clause)) for clause in clauses(answer))
    made_alone = {mixed[0] for mixed in mixes if len(mixed) == 1}
    return any(len(mixed) == 2 and times > 1 and made_alone.isdisjoint(mixed) for mixed, times in mixes.items())


def misplaces_a_number(answer: str, points: list[str]) -> bool:
    """Whether a clause gives one point's number with only another point's words, though that has its own number."""
    own = _own_words(points)
    numbers = [{form for form in mine if form[0].isdigit()} for mine in own]
    for clause in map(set, clauses(answer)):
        counted = [n for n, mine in enumerate(numbers) if clause & mine]
        described = [n for n, mine in enumerate(own) if clause & mine - numbers[n]]
        if len(counted) == len(described) == 1 and counted != described and numbers[described[0]]:
            return True
    return False


def reorders_a_shape(answer: str, key: str) -> bool:
    """(10, B) is not (B, 10)."""
    wanted = _shapes(key)
    return any(sorted(own) in map(sorted, wanted) for own in _shapes(answer) - wanted)


def misplaces_a_shape(answer: str, points: list[str]) -> bool:
    """Whether a clause names what one point is about, and gives it another point's shape instead of its own."""
    shapes = [_shapes(point) for point in points]
    subjects = _own_words([_SHAPE.sub(" ", point) for point in points])
    for clause in _CLAUSE_BREAK.split(answer):
        words, said = set(forms(_SHAPE.sub(" ", clause))), _shapes(clause)
        named = [own for own, subject in zip(shapes, subjects, strict=True) if words & subject]
        if len(named) == 1 and named[0] and not said & named[0] and any(said & own for own in shapes):
            return True
    return False


def reversed_share(answer: str, key: str) -> float:
    """Among the words that each has once, the share of pairs that the answer puts the other way round."""
    said, wanted = forms(answer), forms(key)
    places = [wanted.index(form) for form in said if wanted.count(form) == said.count(form) == 1]
    pairs = list(combinations(places, 2))
    return sum(first > second for first, second in pairs) / (len(pairs) or 1)


def _shapes(text: str) -> set[tuple[str, ...]]:
    return {tuple(re.findall(r"\w+", shape)) for shape in _SHAPE.findall(text)}


def _own_words(points: list[str]) -> list[set[str]]:
    """For each point, the words that no other point has."""
    each = [set(forms(point)) for point in points]
    return [mine - set().union(*(other for other in each if other is not mine)) for mine in each]
