"""Reads numbers however they are written. Entailment models are careless with them, so they are compared here."""

import re
from dataclasses import dataclass

_NAMES = "zero one two three four five six seven eight nine ten eleven twelve"
_WORDS = {name: float(value) for value, name in enumerate(_NAMES.split())} | {
    **{"fifteen": 15, "sixteen": 16, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90},
    **{"zeros": 0, "zeroes": 0, "once": 1, "single": 1, "twice": 2, "couple": 2, "half": 0.5, "halve": 0.5},
    **{"quarter": 0.25, "tenth": 0.1, "thousandth": 1e-3, "millionth": 1e-6, "hundred": 100, "thousand": 1000},
}
_SCALES = {"hundred": 100, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6}
_VAGUE = {"one", "single", "once", "couple", "half", "zeros", "zeroes"}
_NUMBER = re.compile(
    rf"""(?:
        (?<![^\Wx])(?<![a-z]x)(?<!\d\.)  # not inside a name such as W1, though 28x28 has two numbers
        (?P<digits>(?:[1-9]\d{{0,2}}(?:,\d{{3}})+(?!\d)|\d{{1,15}})(?:\.\d+)?|\.\d+)
        (?P<power>e-?\d{{1,2}})?
        |\b(?P<word>{"|".join(_WORDS)})\b
    )
    (?:[ ]?(?P<scale>{"|".join(_SCALES)})\b)?
    (?P<percent>[ ]?(?:%|per[ ]?cent\b))?""",
    re.IGNORECASE | re.VERBOSE,
)
_ONE_AS_PRONOUN = re.compile(r"one (of|that|with|you|which)\b")
_MAX_ROUNDING = 0.05


@dataclass(frozen=True)
class Number:
    value: float
    figures: int
    """How many significant figures were given."""
    is_percent: bool
    is_vague: bool
    """A word such as "one", which is often no number at all."""

    def agrees_with(self, exact: "Number") -> bool:
        """Equal, or fairly rounded. 64% agrees with 0.64."""
        scales = [1.0] if self.is_percent == exact.is_percent else [1.0, 100.0 if self.is_percent else 0.01]
        return any(self._rounds(exact.value * scale) for scale in scales)

    def _rounds(self, exact: float) -> bool:
        exponent = int(f"{self.value:e}".partition("e")[2])
        last_place = 10.0 ** (exponent - self.figures + 1)
        if self.value > exact:
            last_place /= 2  # people cut digits off, but round up only from a half
        return abs(self.value - exact) <= min(0.999 * last_place, _MAX_ROUNDING * exact) + 1e-15


def numbers_in(text: str) -> list[Number]:
    return [_read(match) for match in _NUMBER.finditer(text)]


def unmatched(numbers: list[Number], others: list[Number]) -> list[Number]:
    """Those that agree with none of the others."""
    return [own for own in numbers if not own.is_vague and not any(own.agrees_with(other) for other in others)]


def with_numbers_as_in(text: str, reference: str) -> str:
    """Respells each number that agrees with one in the reference: "0.001" becomes "1e-3"."""
    known = [(_read(match), match[0]) for match in _NUMBER.finditer(reference)]

    def respell(match: re.Match[str]) -> str:
        own = _read(match)
        stays_a_word = (own.is_vague and match[0].lower() != "one") or _ONE_AS_PRONOUN.match(text, match.start())
        agreeing = [(other, spelling) for other, spelling in known if not other.is_vague and own.agrees_with(other)]
        if stays_a_word or not agreeing:
            return match[0]
        return min((abs(other.value - own.value), spelling) for other, spelling in agreeing)[1]

    return _NUMBER.sub(respell, text)


def _read(match: re.Match[str]) -> Number:
    word, digits = (match["word"] or "").casefold(), (match["digits"] or "").replace(",", "")
    value = _WORDS.get(word, 0) if word else float(digits + (match["power"] or ""))
    figures = len(digits.replace(".", "").strip("0")) or 2
    scale = _SCALES.get((match["scale"] or "").lower(), 1)
    return Number(value * scale, figures, bool(match["percent"]), word in _VAGUE)
