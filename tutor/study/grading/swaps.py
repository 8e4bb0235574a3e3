"""Finds swapped roles: an answer with all the right words, attached to the wrong things."""

import re
from collections import Counter
from itertools import combinations, groupby

from tutor.study.words import clauses, forms, words

_SHAPE = re.compile(r"\(\w+(?:, ?\w+)+\)|\w+(?:, ?\w+)+(?= ?=)")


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
        count += len(named) == 1 and max(said) > said[named[0]]
    return count


def exchanges(answer: str, points: list[str]) -> bool:
    """Whether two clauses each mix the same two points, as in "X does b, and Y does a"."""
    own = _own_words(points)
    mixes = Counter(tuple(n for n, mine in enumerate(own) if mine & set(clause)) for clause in clauses(answer))
    return any(
        len(mixed) == 2 and times > 1 and not (mixes[mixed[:1]] or mixes[mixed[1:]]) for mixed, times in mixes.items()
    )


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
    said, wanted = ([re.findall(r"\w+", shape) for shape in _SHAPE.findall(text)] for text in (answer, key))
    return any(own not in wanted and sorted(own) in map(sorted, wanted) for own in said)


def reversed_share(answer: str, key: str) -> float:
    """Among the words that each has once, the share of pairs that the answer puts the other way round."""
    said, wanted = forms(answer), forms(key)
    places = [wanted.index(form) for form in said if wanted.count(form) == said.count(form) == 1]
    pairs = list(combinations(places, 2))
    return sum(first > second for first, second in pairs) / (len(pairs) or 1)


def swaps_numbers(answer: str, key: str) -> bool:
    """Whether the numbers come in another order though the words around them do not."""
    numbers = " ; ".join(form for form in forms(answer) if form[0].isdigit())
    rest = " ".join(word for word, form in words(answer) if not form[0].isdigit())
    return reversed_share(numbers, key) > 0 and reversed_share(rest, key) < 0.15


def _own_words(points: list[str]) -> list[set[str]]:
    """For each point, the words that no other point has."""
    each = [set(forms(point)) for point in points]
    return [mine - set().union(*(other for other in each if other is not mine)) for mine in each]
