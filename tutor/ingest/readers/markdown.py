"""Markdown, without the markup that only a site generator can use."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tutor.ingest.blocks import Block, parse_blocks
from tutor.ingest.readers.common import Reading, check_length, decode
from tutor.ingest.readers.web import html_blocks

_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*\n(?:(?:[\w-]+:.*|[ \t-].*|)\n){0,100}?---\n")
# Such as :label:`intro`, (intro)= or ::: on a line of its own. A reference may be part of a sentence.
_DIRECTIVE = re.compile(r"^(?::(?!\w*ref:|cite)\w+:(?:`[^`\n]*`)?|\([\w-]+\)=|:::.*) *$", re.MULTILINE)
_NAVIGATION = ("toc", "toctree", "eval_rst")
_TARGET = r"\((?:[^()\s]|\([^()\s]{0,200}\))*+(?: \"[^\"]{0,200}\")?\)"
_IMAGE = re.compile(rf"(?P<keep>`+[^`]*`+)|!\[(?P<caption>(?:[^\[\]]|\[[^\[\]]*\])*+)\]{_TARGET}")
_INLINE = re.compile(
    rf"""\s?[:{{]citep?[:}}]`[^`]*`
    |(?:(?<!\w):\w+:|\{{\w+\}})(?P<target>`[^`]*`)
    |(?P<keep>`+[^`]*`+|\$\$[^$]*\$\$|\$[^$\s][^$]{{0,300}}\$)
    |(?<![\w\]])\[(?P<label>[^\[\]]*)\]{_TARGET.replace(" ", "[ ]")}
    |\[\*\*(?P<marked>[^\[\]*]*)\*\*\]|\(\*\*(?P<bracketed>[^*]{{20,600}})\*\*\)
    |[(\[]~~[^~]*~~[)\]]""",
    re.VERBOSE,
)
_ONLY_TAGS = re.compile(r"(?:\s*(?:</?(?:a|br|center|div|hr|img|p|span)\b[^<>]*>|<!--[^<>]*-->))++\s*")
_HEADING_MARKS = re.compile(r"\{[#.-][^{}]*\}$|\*\*|</?a\b[^<>]*>")


def read(data: bytes) -> Reading:
    return Reading(list(tidy_blocks(decode(data))))


def tidy_blocks(markdown: str) -> Iterator[Block]:
    check_length(len(markdown))
    for block in parse_blocks(_DIRECTIVE.sub("", _FRONT_MATTER.sub("", markdown))):
        if block.kind == "code":
            language = "".join(re.findall(r"[\w+#-]{1,20}", block.opener.lower())[:1])
            if language not in _NAVIGATION:
                yield replace(block, opener="python" if language in ("py", "python3", "ipython3") else language)
        elif block.kind == "formula":
            yield block
        elif block.body.startswith("<table") and block.body.endswith("</table>"):
            yield from html_blocks(block.body)
        elif not _ONLY_TAGS.fullmatch(block.body):
            body = _INLINE.sub(_wording, _IMAGE.sub(_wording, block.body))
            yield replace(block, body=(_HEADING_MARKS.sub("", body) if block.kind == "heading" else body).strip())


def _wording(markup: re.Match[str]) -> str:
    """What a reader of the finished page would see: a link's label, a picture's caption."""
    if markup.lastgroup in ("marked", "bracketed"):
        return _INLINE.sub(_wording, markup[markup.lastgroup])
    return markup[markup.lastgroup] if markup.lastgroup else ""
