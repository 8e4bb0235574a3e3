"""Plain text. People write headings and lists in it as in Markdown, but put no fence around a listing."""

import re

from tutor.ingest.blocks import parse_blocks
from tutor.ingest.readers.content import Reading, listing
from tutor.ingest.readers.opening import check_length, decode

# Code, such as "def f():" and an indented line, but not a lead-in and an indented list.
_OPENS_INDENTED_LINES = re.compile(r"[:{(\[,]\n[ \t]+(?![-*+•] |\d+[.)] )\S")
# Prose whose first line is indented: a capital, then five plain words.
_INDENTED_SENTENCE = re.compile(r"[ \t]+[A-Z“\"][a-z’']*,?( [\w’'-]+,?){4}")


def read(data: bytes) -> Reading:
    text = "\n".join(line.rstrip() for line in decode(data).replace("\f", "\n\n").split("\n"))
    check_length(len(text))
    if "```" not in text:
        text = "\n\n".join(map(_as_markdown, text.split("\n\n")))
    return Reading(list(parse_blocks(text)))


def _as_markdown(paragraph: str) -> str:
    paragraph = paragraph.strip("\n")
    if _INDENTED_SENTENCE.match(paragraph):
        return paragraph.lstrip()
    if _OPENS_INDENTED_LINES.search(paragraph) or paragraph.startswith(("    ", "\t")):
        return listing(paragraph).markdown
    return paragraph
