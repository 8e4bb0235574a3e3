"""What the commands share: printing, and reading numbers from the command line."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, TextIO, TypeVar

Commands = Any
"""What `add_subparsers` returns. argparse gives it no public name."""
Result = TypeVar("Result")

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a document or a model must not be able to drive the terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def note(text: str, end: str = "\n") -> None:
    """Progress and remarks go to standard error, so that standard output can be piped."""
    print(printable(text), end=end, file=sys.stderr, flush=True)


def print_stream(output: Generator[str, None, Result], to_stderr: bool) -> Result:
    """Prints a run's output as it comes, and returns the run's result."""
    with closing(output):
        while True:
            try:
                print(printable(next(output)), end="", file=sys.stderr if to_stderr else sys.stdout, flush=True)
            except StopIteration as end:
                return end.value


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
