"""Reads a learner's README against Step 10's headings."""

import re
from functools import cache

from tutor.capstone.runs.book import quote
from tutor.ingest.book import bare

_NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?")
_ITEM = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|\|)")
_TITLE = re.compile(r" {0,3}(#+|\*\*)[\W\d]*(.*)")  # such as "## 4. Results" or "**Results**"
_TABLE_RULE, _TABLE_ROW = re.compile(r"[ |:]*---"), re.compile(r"\s*\|.*\d")
_TRUE_AND_PREDICTED = re.compile(r"(true|actual|label)\b.*\bpred|pred.*\b(true|actual|label)|->|→", re.I)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n\s*(?:[-*+|]|\d+[.)])|\|")  # a new item or cell ends one too
_LABEL = re.compile(r"true|actual|label|pred\w*|row|index|input|sample|test")
_PICTURE_OR_NESTED_LIST = re.compile(r"!\[.*\]\(.+\)|<img |\.(png|jpe?g|svg)\b|\[\s*\[.*\d.*\],? *\[.*\d")
_PROSE = re.compile(r"(?:[a-z]{3,} ){5}")
_FEWEST_WORDS = 4
_PLACEHOLDER = re.compile(
    r"\b(?:TODO|TBD|FIXME|lorem ipsum)\b|(?<![\w_])_{3}(?![\w_])(?<!^___)|<Model name>", re.I | re.M
)


@cache
def headings() -> dict[str, str]:
    """Step 10's headings, each with the book's note on what goes under it."""
    template = quote("Step 10", "Problem and data").block.body
    return dict(re.findall(r"^## (.+?) +- (.+)$", template, re.M))


class Readme:
    def __init__(self, text: str) -> None:
        self.text = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.S)
        self.sections = dict.fromkeys(headings(), "")
        current, depth, fenced = None, 0, False
        for line in self.text.split("\n"):
            fenced ^= line.lstrip().startswith("```")
            title = None if fenced else _TITLE.match(line)
            words = bare(title[2].replace("&", "and").replace("6-part", "six-part")) if title else ""
            if title and (known := next((name for name in headings() if words.startswith(bare(name))), None)):
                current, depth = known, len(title[1])
            elif title and title[1] != "**" and len(title[1]) <= depth:
                current = None
            elif current and bare(line) != bare(headings()[current]):
                self.sections[current] += line + "\n"

    def unfilled(self) -> list[str]:
        def is_filled(body: str) -> bool:
            own = [line for line in body.split("\n") if not _PLACEHOLDER.search(line)]
            return len(bare("".join(own))) >= 6 and not re.search(r"\w _{3}[ .]", body)

        return [name for name, body in self.sections.items() if not is_filled(body)]

    def mistakes(self) -> list[list[float]]:
        """The numbers on each line of the error analysis that lists an example."""
        lines = self.sections["Error analysis"].split("\n")
        listed = [
            line
            for line, after in zip(lines, [*lines[1:], ""], strict=True)
            if _lists_an_example(line) and not _TABLE_RULE.match(after)  # a table's header is not one
        ]
        return [found for line in listed if (found := numbers_in(re.sub(r"^\s*\d+[.)]\s", "", line)))]

    def sentences_on_errors(self) -> int:
        prose = re.sub(r"```.*?```", "", self.sections["Error analysis"], flags=re.S)
        sentences = [re.findall(r"[^\W\d_]{2,}", part.lower()) for part in _SENTENCE_END.split(prose)]
        return sum(sum(not _LABEL.fullmatch(word) for word in words) >= _FEWEST_WORDS for words in sentences)


def _lists_an_example(line: str) -> bool:
    has_two_numbers = _ITEM.match(line) and len(numbers_in(line)) > 1
    return bool(has_two_numbers or _TRUE_AND_PREDICTED.search(line) or _TABLE_ROW.match(line))


def numbers_in(text: str) -> list[float]:
    whole = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
    return whole + [float(part) for number in _NUMBER.findall(text) if "," in number for part in number.split(",")]


def states(text: str, share: float) -> bool:
    """Whether the text gives this share, as a fraction or a percentage, to the digits that it shows."""
    for number, percent in re.findall(r"(?<![\w.])(\d*\.?\d+)\s*(%|per ?cent)?", text):
        decimals = len(number.partition(".")[2]) + 2 * bool(percent)
        value = float(number) / (100 if percent else 1)
        if (decimals >= 2 or (decimals and value == share)) and abs(value - share) <= 0.5001 * 10**-decimals:
            return True
    return False


def shows_matrix(text: str) -> bool:
    rows = [line for line in text.split("\n") if len(numbers_in(line)) > 1 and not _PROSE.search(line)]
    return len(rows) > 1 or bool(_PICTURE_OR_NESTED_LIST.search(text))
