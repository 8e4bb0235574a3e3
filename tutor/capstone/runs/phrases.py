"""Picks values out of a learner's sentence: "lr 5", "500 tokens", "70/30", "[a, b] and [b, c]"."""

import re
from itertools import product

from tutor.capstone.runs.listings import Listing
from tutor.capstone.runs.values import ALIASES, defaults

Typed = dict[str, str]
"""Names and values, as the learner wrote them."""

_MAX_VARIANTS = 4
_PLAIN = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"  # 1,000  2.5  .5  1e-3
_NUMBER = rf"(?<![\w.])[-−+]?{_PLAIN}[%k]?(?!\w|\.\d)"  # -2  70%  4k, but not the 1 of W1
_BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"  # [1, 2]  [[1], [2]]
_SERIES = rf"{_NUMBER}(?:(?:, ?| )(?:and )?{_NUMBER}| and {_NUMBER})+"  # 2, 4 and 6
_SPLIT = rf"(?<![\w.−-]){_PLAIN}%?(?: ?[/:–-] ?{_PLAIN}%?)+"  # 70/30  60-40
_WHOLE = r"out of (\d+)|(\d+) (?:samples|examples|rows|points|items)"
_LINK = r" ?(?:=|:|(?:set |equal )?to |of |is |at |as |equals |was |were )? ?"  # from a name to its value
_FILLER = """a about again an and as at book books but by can capstone change changes code data dataset do does example
for from get go goes happens how i if implementation instead is it its layer let listing loss make me model more network
now numbers of ok okay on once one option or output please plot pls plz real reference result results s same script see
set show size snippet so split tell thank thanks that the then this time to too try u up us use using value values vs
want what when with worked you"""
_COUNTED_WORD = r"[^\W\d_]+ ?(?:[×:*]|x) ?\d+"  # hug×10


def take_values(text: str, listing: Listing) -> tuple[list[Typed], str]:
    """One set of values for each run ("r=16 or r=32" makes two), and the text that is left."""
    found: dict[str, list[str]] = {}
    known = defaults(listing.code)
    names = {
        spelling.lower(): name for name in known for spelling in (name, name.replace("_", " "), *ALIASES.get(name, ()))
    }
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    value = rf"{_BRACKETS}|\{{[^{{}}]*\}}|{_NUMBER}(?![/:]\d)"

    def take(pair: re.Match[str]) -> str:
        meant, given = names[(pair["before"] or pair["after"]).lower()], pair["value"] or pair["count"]
        goes_on = re.match(rf"%?(?:,| and)? ?{_NUMBER}", pair.string[pair.end() :])
        if isinstance(known[meant], list | tuple) and not given.startswith("[") and (goes_on or "=" not in pair[0]):
            return f" {pair['before'] if meant == 'ranks' else 'of'} {given}"  # an unbracketed list starts here
        found.setdefault(meant, []).append(given)
        return " "

    text = _take_square(text, found) if listing.name == "lora" else text
    pairs = (  # "lr of 5", or "32 hidden units"
        rf"(?<!\w)(?P<before>{name}){_LINK}(?P<value>{value})"
        rf"|(?P<count>{_NUMBER})[ -](?:new |generated |output |attention )?(?P<after>{name})(?!\w| ?=)"
    )
    text = re.sub(r"\b(lr|r)(?=\d)", r"\1 ", text)  # "r16"
    text = _take_unnamed(re.sub(pairs, take, text, flags=re.I | re.A), listing.name, found)
    variants = product(*(list(dict.fromkeys(values))[:_MAX_VARIANTS] for values in found.values()))
    return [dict(zip(found, values, strict=True)) for values in variants][:_MAX_VARIANTS], text


def other_words(text: str) -> list[str]:
    """Those that might change what is being asked."""
    return [word for word in re.findall(r"\w+(?:\.\d+)?", text) if word.lower() not in _FILLER.split()]


def _take_square(text: str, found: dict[str, list[str]]) -> str:
    """A layer's size, as in "1024x1024"."""
    square = r"(?<![\w.])(\d+) ?(?:[x×*]|by) ?\1(?!\d)"
    if sides := re.findall(square, text):
        found["d"] = sides
    return re.sub(square, " ", text)


def _take_unnamed(text: str, example: str, found: dict[str, list[str]]) -> str:
    """Values that need no name, because the example has only one thing of that shape."""

    def take(pattern: str) -> list[str]:
        nonlocal text
        taken, text = re.findall(pattern, text, re.I), re.sub(pattern, " ", text, flags=re.I)
        return taken

    values: dict[str, list[str]] = {}
    match example:
        case "entropy":
            take(r"\b\d+[ -](?:class(?:es)?|way)\b|\b(?:base|log) ?2\b")
            values["p"] = take(_BRACKETS) or _splits(take(_SPLIT))
            if not values["p"] and (counts := _counts(text)):
                values["p"] = counts
                take(_NUMBER)
        case "batchnorm":
            rows = take(_BRACKETS) or take(rf"(?:\b(?:of|on|for|to|values|batch|numbers)|:|^) *({_SERIES})")
            values["x"] = [", ".join(rows).replace("and", "")] if rows else []
        case "s9" if len(vectors := take(_BRACKETS)) == 2:
            values = {"cat": vectors[:1], "dog": vectors[1:]}
        case "rrf":
            values["lists"] = [", ".join(lists)] if (lists := take(_BRACKETS)) else []
            ranks = take(r"\b\d+(?:st|nd|rd|th)\b") or (take(_NUMBER) if re.search(r"\brank(s|ed)? +\d", text) else [])
            values["ranks"] = ["/".join(re.sub("[a-z]", "", rank) for rank in ranks)] if ranks else []
        case "bpe":
            words = take(_COUNTED_WORD) or take(r"\b(?:on|corpus|text):? [\"“'`]([^\"”'`]+)[\"”'`](?!\w)")
            values["corpus"] = [" ".join(words)] if words else []
    found.update({name: given for name, given in values.items() if given})
    return text


def _splits(splits: list[str]) -> list[str]:
    """A split is written 70/30, but 1/3, 2/3 are the shares of one split."""
    parts = [[float(number.replace(",", "")) for number in re.findall(_PLAIN, split, re.I)] for split in splits]
    if len(parts) > 1 and all(len(pair) == 2 and pair[1] for pair in parts):
        shares = [top / bottom for top, bottom in parts]
        if abs(sum(shares) - 1) < 1e-9:
            return ["/".join(f"{share:.6g}" for share in shares)]
    return ["/".join(f"{number:.15g}" for number in numbers) for numbers in parts]


def _counts(text: str) -> list[str]:
    """Reads "8 cats and 2 dogs", "70% spam" or "7 out of 10". Nothing, where the numbers may be something else."""
    numbers = [number.replace(",", "") for number in re.findall(_NUMBER, text)]
    wholes = [one or other for one, other in re.findall(_WHOLE, text)]
    if len(wholes) == 1 and wholes[0] in numbers and all(map(str.isdecimal, numbers)):
        numbers.remove(wholes[0])
        rest = int(wholes[0]) - sum(map(int, numbers))
        return ["/".join([*numbers, str(rest)] if rest else numbers)] if numbers else []
    is_list = re.search(rf"\b(?:and|vs|versus)\b[^\d]*{_NUMBER}\D*$|\d%?,? ?{_NUMBER}\D*$", text) and len(numbers) > 1
    in_percent = numbers and all(number.endswith("%") for number in numbers)
    return ["/".join(numbers)] if in_percent or is_list else []
