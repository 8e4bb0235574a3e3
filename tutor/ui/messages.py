"""What a reply looks like in the chat."""

import base64
from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from tutor.records import STAGES, Passage, Reply, Source
from tutor.study.state import StudyReply
from tutor.ui.render import folded, to_html

_MAX_SECTION_CHARACTERS = 40_000


def learner_html(message: str) -> str:
    return f'<div class="learner">{escape(message)}</div>'.replace("\n", "&#10;")  # or Gradio would dedent it


def notice_html(text: str, kind: str = "notice") -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if text else ""


def download_html(name: str, data: bytes) -> str:
    address = _embedded(data, "application/octet-stream")
    return f'<a class="download" download="{escape(name)}" href="{address}">Download {escape(name)}</a>'


def unfinished_html(text: str, found: Sequence[Source], status: str) -> str:
    """While a model writes, the learner can already read the passage."""
    passages = "".join(_citation(source, []).replace("<details", "<details open", 1) for source in found)
    return f'<div class="answer">{to_html(text)}</div>{notice_html(status, "status")}{passages}'


def reply_html(reply: Reply, material: Sequence[Passage]) -> str:
    # A download comes first, because a long reply opens at its start.
    parts = [download_html(path.name, path.read_bytes()) for path in reply.files if path.suffix != ".png"]
    parts.append(f'<div class="answer">{to_html(reply.text)}</div>')
    parts += [_picture(path) for path in reply.files if path.suffix == ".png"]
    parts += [f'<div class="erratum">{to_html(f"**Erratum:** {note}")}</div>' for note in reply.errata]
    parts.append(notice_html(reply.notice))
    if reply.answerer == "model":
        parts.append(notice_html("Written by the model. Each sentence was checked against the passage."))
    parts += [_citation(source, material) for source in reply.cited]
    parts += [
        f'<div class="erratum minor">{to_html(f"**Erratum, elsewhere in this passage:** {note}")}</div>'
        for note in reply.other_errata
    ]
    if reply.searched_for:
        parts.append(folded("how I found this", _stages(reply), "stages"))
    question = reply.question if isinstance(reply, StudyReply) else ""
    below = f'<div class="question">{to_html(question)}</div>' if question else ""
    return f'<div class="reply">{"".join(parts)}</div>{below}'


def _citation(source: Source, material: Sequence[Passage]) -> str:
    passage = source.passage
    body = f'<div class="passage">{to_html(passage.text, source.support, passage.holds_solution)}</div>'
    section = [
        other for other in material if other.headings[:1] == passage.headings[:1] and other.document == passage.document
    ]
    if sum(len(other.text) for other in section) > _MAX_SECTION_CHARACTERS:
        section = [other for other in section if other.headings == passage.headings]
    if len(section) > 1:
        body += folded("Read the whole section", _section(section, passage), "section")
    elif section:
        body += notice_html("This is the whole section.")
    return folded(f"Source: {passage.citation}", body, "citation")


def _section(passages: list[Passage], cited: Passage) -> str:
    parts = []
    if (characters := sum(len(passage.text) for passage in passages)) > _MAX_SECTION_CHARACTERS:
        count = max(1, len(passages) * _MAX_SECTION_CHARACTERS // characters)
        centre = passages.index(cited) if cited in passages else 0
        passages = passages[max(0, centre - count // 2) :][:count]
        parts.append(notice_html("This section is very long. Here is the part around the passage."))
    for _, (first, *others) in groupby(passages, key=lambda passage: passage.headings):
        parts.append(f"<h4>{escape(first.heading)}</h4>")
        parts += [to_html(passage.text, fold_listings=passage.holds_solution) for passage in (first, *others)]
    return "".join(parts)


def _stages(reply: Reply) -> str:
    ranked = [source for source in reply.sources if source.stages]
    names = [name for name in STAGES if any(name in source.stages for source in ranked)]
    head = "".join(f"<th>{STAGES[name]}</th>" for name in names)
    rows = "".join(
        f"<tr><td>{escape(source.passage.heading)}</td>{''.join(_placing(source, name) for name in names)}</tr>"
        for source in ranked
    )
    return (
        notice_html(f"Searched for: {reply.searched_for}")
        + f"<table><tr><th>Passage</th>{head}</tr>{rows}</table>"
        + notice_html(
            "Each cell is a rank, with its score below. RRF adds 1/(60 + rank) over the lists to its left. "
            "The final order weighs the cross-encoder's score with the earlier ones."
        )
    )


def _placing(source: Source, stage: str) -> str:
    placing = source.stages.get(stage)
    return f"<td>{placing.rank}<small>{placing.score:.3g}</small></td>" if placing else "<td>–</td>"


def _picture(path: Path) -> str:
    return f'<img class="plot" alt="{escape(path.name)}" src="{_embedded(path.read_bytes(), "image/png")}">'


def _embedded(data: bytes, kind: str) -> str:
    """Files travel inside the page, so the server never has to serve one."""
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
