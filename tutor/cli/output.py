"""What the commands share: printing, and reading numbers from the command line."""

import argparse
import json
import re
import sys
from collections.abc import Callable
from typing import Any, TextIO

Commands = Any
"""What `add_subparsers` returns. argparse gives it no public name."""

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a document or a model must not be able to drive the terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def note(text: str, end: str = "\n") -> None:
    """Progress and remarks go to standard error, so that standard output can be piped."""
    print(printable(text), end=end, file=sys.stderr, flush=True)


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value), flush=True)


def print_markdown(markdown: str, file: TextIO | None = None) -> None:
    """Rendered in a terminal, and plain in a pipe."""
    file, markdown = file or sys.stdout, printable(markdown)
    if not file.isatty():
        print(markdown, file=file, flush=True)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    from tutor.ingest.markdown import display_parser

    rendered = Markdown("")
    rendered.parsed = display_parser().parse(markdown)
    Console(file=file).print(rendered)


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"expected a whole number from {lowest} to {highest}, not {text!r}")
        return int(text)

    return parse
