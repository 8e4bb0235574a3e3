"""Finds the book's own words and code, so that nothing here keeps a copy of them."""

from dataclasses import dataclass

from tutor.ingest.blocks import Block, passage_blocks
from tutor.ingest.book import load_book
from tutor.records import Passage

IF_IT_FAILS = "**If it fails:**"


@dataclass(frozen=True)
class Quote:
    passage: Passage
    block: Block
    text: str

    @property
    def markdown(self) -> str:
        if self.block.kind == "code":
            return Block("code", self.text, self.block.opener).markdown
        return f"> {self.text}"


def _blocks(heading: str) -> list[tuple[Passage, Block]]:
    passages = [passage for passage in load_book().passages if passage.heading.startswith(heading)]
    return [(passage, block) for passage in passages for block in passage_blocks(passage.text)]


def book_code(heading: str) -> str:
    """The Python under the heading that starts with these words."""
    return "\n\n".join(block.body for _, block in _blocks(heading) if (block.kind, block.opener) == ("code", "python"))


def quote(heading: str, words: str) -> Quote:
    """The sentence, row or line with these words. A label such as `**If it fails:**` brings its whole paragraph."""
    return next(
        Quote(passage, block, block.body if words == block.label else piece)
        for passage, block in _blocks(heading)
        for piece in block.pieces
        if words in piece
    )
