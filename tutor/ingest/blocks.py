"""The structure of Markdown text: blocks, and inside them the smallest pieces worth quoting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.dollarmath.index import math_block_dollar

Kind = Literal["heading", "paragraph", "item", "table", "code", "formula", "quote"]

_MAX_FORMULA_LINES = 60
_LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ x]\]\s+)?")
_LABEL = re.compile(r"\*\*[^*]{1,40}:\*\*")
# Code, maths, brackets and quotations are skipped whole, so that no sentence ends inside one.
_SENTENCE_END = re.compile(
    r"""`[^`]*`|\$\$[^$]*\$\$|\$[^$\s][^$]{0,200}(?<!\s)\$|\([^()]{0,300}\)|“[^“”]{0,300}”(?<![.?!]”)
    |\b(?:e\.g|i\.e|vs|etc|pp?|Fig|Eq|al|cf|Dr|No)\.
    |(?P<end>(?:[.?!]["*]*|“[^“”]{0,300}”)\s+)(?=[A-Z0-9`*“"])""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Block:
    kind: Kind
    body: str
    opener: str = ""
    """A heading's hashes, an item's marker, a table's header lines or a listing's language."""
    page: int | None = None

    @cached_property
    def pieces(self) -> tuple[str, ...]:
        """Sentences, table rows or statements. A formula is one piece."""
        if self.kind in ("paragraph", "item"):
            return tuple(sentences(self.body))
        if self.kind == "code" and self.opener == "python":
            return tuple(_statements(self.body))
        if self.kind in ("code", "table"):
            return tuple(line for line in self.body.split("\n") if line.strip())
        return (self.body,)

    @property
    def label(self) -> str:
        """A leading bold label such as `**If it fails:**`, which governs the whole block."""
        match = _LABEL.match(self.body) if self.kind in ("paragraph", "item") else None
        return match[0] if match else ""

    @property
    def markdown(self) -> str:
        if self.kind == "code":
            return fenced(self.body, self.opener)
        return self.opener + {"table": "\n", "heading": " "}.get(self.kind, "") + self.body


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def join_blocks(blocks: list[Block]) -> str:
    parts = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        parts += ["\n" if before and before.kind == block.kind == "item" else "\n\n", block.markdown]
    return "".join(parts[1:])


@lru_cache(maxsize=512)
def passage_blocks(text: str) -> tuple[Block, ...]:
    return tuple(parse_blocks(text))


def parse_blocks(markdown: str) -> Iterator[Block]:
    markdown = re.sub(r"\r\n?", "\n", markdown)
    lines = markdown.split("\n")
    tokens = _parser().parse(markdown)
    for position, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map and (is_item or (token.level == 0 and not token.type.endswith("list_open"))):
            source = lines[token.map[0] : token.map[1]]
            block = _block(token, source, tokens[min(position + 1, len(tokens) - 1)])
            if block and block.body.strip():
                yield block


def _block(token: Token, lines: list[str], following: Token) -> Block | None:
    source = "\n".join(lines).strip()
    match token.type:
        case "hr":
            return None
        case "heading_open":
            return Block("heading", following.content, "#" * int(token.tag[1]))
        case "fence" | "code_block":
            return Block("code", token.content.strip("\n"), token.info.strip())
        case "table_open":
            return Block("table", "\n".join(lines[2:]), "\n".join(lines[:2]))
        case "blockquote_open":
            return Block("quote", source)
        case "math_block":
            return Block("formula", source)
        case "list_item_open" if marker := _LIST_MARKER.match(source):
            return Block("item", source[marker.end() :], marker[0])
    return Block("paragraph", " ".join(line.strip() for line in lines))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    formula = math_block_dollar(allow_labels=False, allow_blank_lines=False)

    def short_formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        """Otherwise each unclosed `$$` would search the rest of the file."""
        return formula(state, start, min(end, start + _MAX_FORMULA_LINES), silent)

    parser.block.ruler.before("fence", "math_block", short_formula)
    return parser


def sentences(text: str) -> list[str]:
    if "```" in text:  # an item that holds a listing is quoted whole
        return [text]
    ends = [match.end() for match in _SENTENCE_END.finditer(text) if match["end"]]
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [part for part in parts if part]


def _statements(code: str) -> Iterator[str]:
    """Lines of Python, with continuation lines kept together."""
    lines: list[str] = []
    depth = 0
    for line in code.split("\n"):
        if line.strip():
            lines.append(line)
        bare = re.sub(r"""'[^']*'|"[^"]*"|#.*""", "", line)
        depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
        if lines and depth <= 0 and not line.endswith("\\"):
            yield "\n".join(lines)
            lines, depth = [], 0
    if lines:
        yield "\n".join(lines)
