"""Cuts a Markdown document into passages along its own structure."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tutor.ingest.blocks import Block, join_blocks, parse_blocks
from tutor.records import Passage

TARGET_WORDS = 150
WHOLE_WORDS = 240
"""A section or block up to this size stays whole: half an explanation answers nothing."""
WHOLE_LISTING_WORDS = 320


def split_document(document: str, markdown: str) -> list[Passage]:
    return [
        Passage(document, headings, join_blocks(part))
        for headings, blocks in sections(parse_blocks(markdown))
        for part in pack(blocks)
    ]


def sections(blocks: Iterable[Block]) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    """Each heading path that has text, with its blocks."""
    path: list[Block] = []
    body: list[Block] = []
    for block in [*blocks, Block("heading", "", "#")]:
        if block.kind != "heading":
            body.append(block)
            continue
        if body:
            yield tuple(heading.body for heading in path), body
        path = [*(above for above in path if len(above.opener) < len(block.opener)), block]
        body = []


def pack(blocks: list[Block]) -> list[list[Block]]:
    if sum(_words(block.body) for block in blocks) <= WHOLE_WORDS:
        return [blocks]
    parts = [part for block in blocks for part in _cut(block)]
    return [[parts[i] for i in run] for run in even_runs([_words(part.body) for part in parts])]


def _cut(block: Block) -> list[Block]:
    if _words(block.body) <= (WHOLE_LISTING_WORDS if block.kind == "code" else WHOLE_WORDS):
        return [block]
    if block.kind == "code":
        # A blank line before an unindented one is never inside a function.
        pieces, glue = re.split(r"\n\n(?=\S)", block.body), "\n\n"
    else:
        pieces, glue = list(block.pieces), "\n" if block.kind == "table" else " "
    runs = even_runs([_words(piece) for piece in pieces])
    return [replace(block, body=glue.join(pieces[i] for i in run)) for run in runs]


def even_runs(sizes: list[int]) -> list[list[int]]:
    """Groups neighbours into runs of about equal size, near the target."""
    share = sum(sizes) / max(1, math.ceil(sum(sizes) / TARGET_WORDS))
    runs: list[list[int]] = [[]]
    filled = 0
    for position, size in enumerate(sizes):
        overflows = filled + size > TARGET_WORDS or filled + size / 2 > share
        # A caption or a lead-in stays with what it introduces.
        if overflows and filled > TARGET_WORDS / 6:
            runs.append([])
            filled = 0
        runs[-1].append(position)
        filled += size
    return runs


def _words(text: str) -> int:
    return len(text.split())
