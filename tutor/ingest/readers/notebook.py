"""Jupyter notebooks: their text, their code, and what it printed if that is short."""

import json
from collections.abc import Iterator
from typing import Any

from tutor.errors import TutorError
from tutor.ingest.blocks import Block
from tutor.ingest.readers.content import Reading
from tutor.ingest.readers.markdown import tidy_blocks
from tutor.ingest.readers.opening import decode

_MAX_OUTPUT_CHARACTERS = 600


def read(data: bytes) -> Reading:
    notebook = json.loads(decode(data))
    if "worksheets" in notebook:
        raise TutorError("it is in a notebook format from before 2015. Open it in Jupyter and save it again")
    language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python").lower()
    return Reading([block for cell in notebook["cells"] for block in _blocks(cell, language)])


def _blocks(cell: dict[str, Any], language: str) -> Iterator[Block]:
    source = _text(cell.get("source", ""))
    if cell["cell_type"] != "code":
        yield from tidy_blocks(source)
        return
    yield Block("code", source, language if language.isalnum() else "")
    for output in cell.get("outputs", []):
        printed = _text(output.get("text") or output.get("data", {}).get("text/plain", ""))
        is_placeholder = printed.startswith("<")  # such as <Figure size 640x480>
        if len(printed) <= _MAX_OUTPUT_CHARACTERS and not is_placeholder and output.get("name") != "stderr":
            yield Block("code", printed, "output")


def _text(lines: str | list[str]) -> str:
    return "".join(lines).replace("\r\n", "\n").strip("\n")
