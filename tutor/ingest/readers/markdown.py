"""Markdown, without the markup that only a site generator can use."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tutor.ingest.blocks import Block, parse_blocks
from tutor.ingest.readers.content import Reading
from tutor.ingest.readers.opening import check_length, decode

_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*\n(?:(?:[\w-]+:.*|[ \t-].*|)\n){0,100}?---\n")
# Such as :label:`intro`, (intro)= or ::: on a line of its own. A reference may be part of a sentence.
_DIRECTIVE = re.compile(r"^(?::(?!\w*ref:|cite)\w+:(?:`[^`\n]*`)?|\([\w-]+\)=|:::.*) *$", re.MULTILINE)
_NAVIGATION = ("toc", "toctree", "eval_rst")
# The second half of a link or a picture: (address "title").
_TARGET = r"\((?:[^()\s]|\([^()\s]{0,200}\))*+(?:[ ]\"[^\"]{0,200}\")?\)"
# In these two, a match is replaced by its named group, or by nothing.
_IMAGE = re.compile(rf"(?P<keep>`+[^`]*`+)|!\[(?P<caption>(?:[^\[\]]|\[[^\[\]]*\])*+)\]{_TARGET}")
_INLINE = re.compile(
    rf"""\s?[:{{]citep?[:}}]`[^`]*`                            # :cite:`Ng.2004`
    |(?:(?<!\w):\w+:|\{{\w+\}})(?P<target>`[^`]*`)             # :numref:`fig_a`
    |(?P<keep>`+[^`]*`+|\$\$[^$]*\$\$|\$[^$\s][^$]{{0,300}}\$) # code and formulas hold no markup
    |(?<![\w\]])\[(?P<label>[^\[\]]*)\]{_TARGET}               # a link
    |\[\*\*(?P<marked>[^\[\]*]*)\*\*\]                         # d2lbook's marks for text that is also on a slide
    |\(\*\*(?P<bracketed>[^*]{{20,600}})\*\*\)
    |[(\[]~~[^~]*~~[)\]]                                       # and for text that is only on one
    """,
    re.VERBOSE,
)
_ONLY_TAGS = re.compile(r"(?:\s*(?:</?(?:a|br|center|div|hr|img|p|span)\b[^<>]*>|<!--[^<>]*-->))++\s*")
_HEADING_MARKS = re.compile(r"\{[#.-][^{}]*\}$|\*\*|</?a\b[^<>]*>")


def read(data: bytes) -> Reading:
    return Reading(list(tidy_blocks(decode(data))))


def tidy_blocks(markdown: str) -> Iterator[Block]:
    check_length(len(markdown))
    markdown = "\n".join(line.rstrip() for line in markdown.split("\n"))
    for block in parse_blocks(_DIRECTIVE.sub("", _FRONT_MATTER.sub("", markdown))):
        if block.kind == "code":
            if (language := _language(block.opener)) not in _NAVIGATION:
                yield replace(block, opener=language)
        elif block.kind == "formula":
            yield block
        elif block.body.startswith("<table") and block.body.endswith("</table>"):
            from tutor.ingest.readers.web import html_blocks  # slow to load, and few notes need it

            yield from html_blocks(block.body)
        elif not _ONLY_TAGS.fullmatch(block.body):
            body = _INLINE.sub(_wording, _IMAGE.sub(_wording, block.body))
            yield replace(block, body=(_HEADING_MARKS.sub("", body) if block.kind == "heading" else body).strip())


def _language(fence_label: str) -> str:
    """Its first word: `{.python .input}` gives "python"."""
    word = re.search(r"[\w+#-]{1,20}", fence_label.lower())
    language = word[0] if word else ""
    return "python" if language in ("py", "python3", "ipython3") else language


def _wording(markup: re.Match[str]) -> str:
    """What a reader of the finished page would see: a link's label, a picture's caption."""
    if markup.lastgroup in ("marked", "bracketed"):
        return _INLINE.sub(_wording, markup[markup.lastgroup])
    return markup[markup.lastgroup] if markup.lastgroup else ""
