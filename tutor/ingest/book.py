"""The built-in book, with its errata, study cards and list of gaps."""

import re
from dataclasses import dataclass, replace
from functools import cache

from tutor.config import CORPUS
from tutor.ingest.blocks import parse_blocks
from tutor.ingest.passages import split_document
from tutor.records import Card, Erratum, Gap, Passage
from tutor.storage import read_json_lines

DOCUMENTS = {"Supplement": "supplement.md", "Capstone": "capstone.md"}
EDITORS_NOTE = "> Editor's note:"
_SOLUTION_STEP = "Step 6 "


@dataclass(frozen=True)
class Book:
    passages: list[Passage]
    errata: list[Erratum]
    cards: list[Card]
    gaps: list[Gap]


@cache
def load_book() -> Book:
    card_files = sorted((CORPUS / "cards").glob("*.jsonl"), reverse=True)
    return Book(
        passages=[passage for document in DOCUMENTS for passage in _passages(document)],
        errata=_errata(),
        cards=[Card(**row) for path in card_files for _, row in read_json_lines(path)],
        gaps=[Gap(**row) for _, row in read_json_lines(CORPUS / "gaps.jsonl")],
    )


def bare(text: str) -> str:
    """Only the letters and digits, in lower case: how quotations are compared."""
    return re.sub(r"[\W_]+", "", text.lower())


def spaced(text: str) -> str:
    """Like `bare`, but with one space between words."""
    return re.sub(r"[\W_]+", " ", text.lower()).strip()


def short_title(heading: str) -> str:
    """Without its aside in brackets."""
    return heading.partition(" (")[0]


def _passages(document: str) -> list[Passage]:
    text = (CORPUS / DOCUMENTS[document]).read_text(encoding="utf-8")
    return [
        replace(
            passage,
            headings=passage.headings[1:] or passage.headings,  # the title heads only the introduction
            holds_solution="```" in passage.text and _SOLUTION_STEP in passage.section,
        )
        for passage in split_document(document, text)
    ]


def _errata() -> list[Erratum]:
    blocks = parse_blocks((CORPUS / "errata.md").read_text(encoding="utf-8"))
    faults = next(block for block in blocks if block.kind == "table")
    return [Erratum(*(cell.strip() for cell in row.strip("|").split("|"))) for row in faults.pieces]
