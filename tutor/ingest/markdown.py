"""The Markdown dialect that both views show, in which text stays text."""

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline


def display_parser() -> MarkdownIt:
    """No HTML, images or links, and no emphasis inside `__init__` or `w*x + b*y`."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["image", "link", "autolink", "reference", "entity"])
    parser.inline.ruler.before("emphasis", "literal_marks", _literal_marks)
    return parser


def _literal_marks(state: StateInline, silent: bool) -> bool:
    text, start = state.src, state.pos
    end = start + (2 if text.startswith("**", start) else 1)
    before, after = text[start - 1 : start], text[end : end + 1]
    is_operator = (before.isalnum() or before in (")", "]")) and (after.isalnum() or after in ("(", "["))
    if text[start] != "_" and not (text[start] == "*" and is_operator):
        return False
    if not silent:
        state.pending += text[start:end]
    state.pos = end
    return True
