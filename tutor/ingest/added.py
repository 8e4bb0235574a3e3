"""Cuts a learner's file into passages. It may hold anything, so sizes are bounded in characters as well as words."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from tutor.ingest.blocks import Block, join_blocks, sentences
from tutor.ingest.passages import WHOLE_WORDS, even_runs, sections
from tutor.records import Passage

_CHARACTERS_A_WORD = 8
_MAX_HEADING_CHARACTERS = 200
_MAX_OPENER_CHARACTERS = 1000
_SHORT_WORDS = 7
_SCRAP_WORDS = 35
"""A last passage shorter than this joins the one before."""
# A last resort, for a sentence or a line with no end: up to a space if there is one.
_STRETCH = re.compile(r".{1,1500}\Z|.{750,1500}\s|.{1500}", re.DOTALL)


def split_blocks(document: str, blocks: Iterable[Block]) -> list[Passage]:
    """No passage is repeated, very long, or on two pages."""
    passages = (
        Passage(document, headings, join_blocks(part), page)
        for headings, section in sections(_with_short_headings(list(blocks)))
        for page, on_page in groupby(_without_repeats(section), key=lambda block: block.page)
        for part in _pack([part for block in on_page for part in _cut(block)])
    )
    return list(dict.fromkeys(passages))


def _with_short_headings(blocks: list[Block]) -> Iterator[Block]:
    """A heading that is very long, or is a statement with nothing under it, is kept as text too."""
    for block, following in zip(blocks, [*blocks[1:], Block("heading", "", "#")], strict=False):
        if block.kind != "heading":
            yield block
            continue
        yield replace(block, body=" ".join(block.body[:_MAX_HEADING_CHARACTERS].split()))
        is_alone = following.kind == "heading" and len(following.opener) <= len(block.opener)
        if len(block.body) > _MAX_HEADING_CHARACTERS or (is_alone and len(block.body.split()) > _SHORT_WORDS):
            yield Block("paragraph", block.body, page=block.page)


def _without_repeats(blocks: list[Block]) -> Iterator[Block]:
    """Short blocks, such as “Output:”, may come again."""
    seen = set()
    for block in blocks:
        if block not in seen or _size(block.body) <= _SHORT_WORDS:
            yield block
        seen.add(block)


def _pack(blocks: list[Block]) -> list[list[Block]]:
    """Into parts of about equal size. Blocks that belong together are first made one unit."""
    if _total(blocks) <= WHOLE_WORDS:
        return [blocks]
    units: list[list[Block]] = []
    for block in blocks:
        if units and _belongs_after(units[-1][-1], block) and _total([*units[-1], block]) <= WHOLE_WORDS:
            units[-1].append(block)
        else:
            units.append([block])
    parts = [[block for i in run for block in units[i]] for run in even_runs([_total(unit) for unit in units])]
    if len(parts) > 1 and _total(parts[-1]) < _SCRAP_WORDS:
        parts[-2:] = [parts[-2] + parts[-1]]
    return parts


def _belongs_after(before: Block, block: Block) -> bool:
    """A lead-in stays with what it introduces, a list together, a caption with its table, output with its code."""
    is_lead_in = before.body.endswith(":") or (before.kind == "paragraph" and _size(before.body) < 3)
    is_caption = before.kind == "table" and block.body.startswith("Table")
    return is_caption or block.kind in ("item", "formula") or block.opener == "output" or is_lead_in


def _total(blocks: list[Block]) -> int:
    return sum(_size(block.markdown) for block in blocks)


def _cut(block: Block) -> list[Block]:
    if len(block.opener) > _MAX_OPENER_CHARACTERS:
        block = Block("paragraph", block.markdown, page=block.page)  # a table's header is too long to repeat
    if _size(block.body) <= WHOLE_WORDS:
        return [block]
    pieces = [stretch for piece in _pieces(block) for stretch in _STRETCH.findall(piece)]
    bodies = ("".join(pieces[i] for i in run) for run in even_runs([_size(piece) for piece in pieces]))
    return [replace(block, body=body.strip("\n").rstrip()) for body in bodies if body.strip()]


def _pieces(block: Block) -> Iterator[str]:
    """The parts to cut between, each with the space or line break that follows it."""
    if block.kind == "code":
        # A blank line before an unindented one is never inside a function.
        for part in re.split(r"(?<=\n\n)(?=\S)", block.body):
            yield from [part] if _size(part) <= WHOLE_WORDS else part.splitlines(keepends=True)
    elif "\n" in block.body or block.kind == "table":
        yield from block.body.splitlines(keepends=True)
    else:
        yield from (f"{sentence} " for sentence in sentences(block.body))


def _size(text: str) -> int:
    """In words, or their worth in characters where spaces are few, as in formulas or Chinese."""
    return max(len(text.split()), math.ceil(len(text) / _CHARACTERS_A_WORD))
