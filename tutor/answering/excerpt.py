"""Sets chosen pieces of the book as Markdown, marking what was left out."""

import re
from dataclasses import replace
from itertools import groupby
from textwrap import dedent

from tutor.answering.evidence import Piece
from tutor.ingest.blocks import Block, join_blocks


def excerpt(pieces: list[Piece], titled: bool = False, stressed: Piece | None = None) -> str:
    """Markdown in the book's order. Pieces from several sections go under their headings."""
    passages = list(dict.fromkeys(piece.passage for piece in pieces))
    titled = titled or len({passage.headings for passage in passages}) > 1
    blocks = []
    for before, passage in zip([None, *passages], passages, strict=False):
        own = sorted((piece for piece in pieces if piece.passage == passage), key=lambda piece: piece.place)
        is_new_section = not before or before.headings != passage.headings
        if is_new_section and (titled or own[0].block.kind == "heading"):
            blocks.append(Block("paragraph", f"**{passage.heading}**"))
        body = (piece for piece in own if piece.block.kind != "heading")
        for _, group in groupby(body, key=lambda piece: piece.place[0]):
            kept = list(group)
            follows_its_lead = any(piece.place[0] == kept[0].place[0] - 1 for piece in own)
            if kept[0].block.opener == "output" and not follows_its_lead:  # or it would seem to be about the line above
                caption = "The book's worked example" if kept[0] == own[0] else "Separately, the book's worked example"
                blocks.append(Block("paragraph", f"*{caption}:*"))
            blocks.append(_stress(_shorten(kept), stressed) if stressed and stressed in kept else _shorten(kept))
    return join_blocks(blocks)


def _stress(block: Block, piece: Piece) -> Block:
    sentence = piece.text.removeprefix(block.label).strip()
    if block.kind not in ("paragraph", "item") or not sentence or "*" in sentence:
        return block
    return replace(block, body=block.body.replace(sentence, f"**{sentence}**", 1))


def _shorten(kept: list[Piece]) -> Block:
    block = kept[0].block
    if len(kept) == len(block.pieces):
        return block
    if block.kind == "table":
        return replace(block, body="\n".join(piece.text for piece in kept))
    parts = [block.label] if block.label and kept[0].place[1] else []
    for before, piece in zip([None, *kept], kept, strict=False):
        if (piece.place[1] > before.place[1] + 1) if before else parts:
            skipped = block.pieces[before.place[1] + 1 if before else 0 : piece.place[1] + 1]
            parts.append(_shallowest_indent(skipped) + "# …" if block.kind == "code" else "…")
        parts.append(piece.text)
    return replace(block, body=dedent("\n".join(parts)) if block.kind == "code" else " ".join(parts))


def _shallowest_indent(lines: tuple[str, ...]) -> str:
    """A gap marked any deeper would join what follows it to the function or loop above."""
    return min((re.split(r"\S", line)[0] for line in lines), key=len)
