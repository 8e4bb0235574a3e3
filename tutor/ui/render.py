"""Markdown to HTML. This is the only way that text from a learner, a document or a model reaches the page."""

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import BashLexer, PythonLexer, TextLexer

from tutor.ingest.markdown import display_parser
from tutor.ui.maths import book_formulas, typeset

# Stand-ins for <mark> and </mark> while the Markdown is parsed. They are punctuation,
# so that emphasis beside them parses as before.
_MARK, _UNMARK = "\u2e22", "\u2e25"
_LEXERS = {"python": PythonLexer, "bash": BashLexer}


def to_html(markdown: str, highlighted: Sequence[str] = (), fold_listings: bool = False) -> str:
    markdown = markdown.replace(_MARK, "").replace(_UNMARK, "")
    rendered = _renderer().render(markdown, {"highlighted": highlighted, "fold": fold_listings})
    return rendered.replace(_MARK, "<mark>").replace(_UNMARK, "</mark>")


def folded(summary: str, body: str, kind: str) -> str:
    return f'<details class="{kind}"><summary>{escape(summary)}</summary>{body}</details>'


def code_colours() -> str:
    styles = {".listing": "default", ".dark .listing": "github-dark"}
    return "\n".join(
        line for scope, style in styles.items() for line in HtmlFormatter(style=style).get_token_style_defs(scope)
    )


@cache
def _renderer() -> MarkdownIt:
    parser = display_parser().use(texmath_plugin, delimiters="brackets")
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.core.ruler.before("inline", "mark", _mark)
    parser.add_render_rule("fence", _listing)
    parser.add_render_rule("code_inline", _code)
    for name in ("math_inline", "math_single", "math_inline_double", "math_block", "math_block_eqno"):
        parser.add_render_rule(name, _formula)
    return parser


def _mark(state: StateCore) -> None:
    """Highlights the supporting sentences and table rows, and draws a checklist's boxes."""
    lines, highlighted = state.src.split("\n"), state.env["highlighted"]
    in_table = False
    for token in state.tokens:
        in_table = {"table_open": True, "table_close": False}.get(token.type, in_table)
        if token.type == "tr_open" and token.map and lines[token.map[0]] in highlighted:
            token.attrSet("class", "marked")
        elif token.type == "inline" and not in_table:
            for sentence in highlighted:
                token.content = token.content.replace(sentence, f"{_MARK}{sentence}{_UNMARK}", 1)
            if token.content.startswith("[ ] "):
                token.content = "☐" + token.content[3:]


def _code(_: Any, tokens: Sequence[Token], position: int, *__: Any) -> str:
    code = tokens[position].content
    return typeset(book_formulas()[code]) if code in book_formulas() else f"<code>{escape(code)}</code>"


def _formula(_: Any, tokens: Sequence[Token], position: int, *__: Any) -> str:
    token = tokens[position]
    latex = token.content.replace(_MARK, "").replace(_UNMARK, "")
    return typeset(latex, block=token.type not in ("math_inline", "math_single"))


def _listing(_: Any, tokens: Sequence[Token], position: int, __: Any, env: dict[str, Any]) -> str:
    token = tokens[position]
    lines = token.content.rstrip("\n").split("\n")
    marked = {line for piece in env["highlighted"] for line in piece.split("\n")}
    if all(line in book_formulas() for line in lines if line):
        return "".join(
            f'<div class="formula{" marked" * (line in marked)}">{typeset(book_formulas()[line], block=True)}</div>'
            for line in filter(None, lines)
        )
    formatter = HtmlFormatter(cssclass="code", hl_lines=[n for n, line in enumerate(lines, 1) if line in marked])
    code = highlight(token.content, _LEXERS.get(token.info, TextLexer)(stripnl=False), formatter)
    kind = "listing output" if token.info == "output" else "listing"
    listing = f'<div class="{kind}"><button class="copy" type="button">Copy</button>{code}</div>'
    return folded("show the reference", listing, "reference") if env["fold"] else listing
