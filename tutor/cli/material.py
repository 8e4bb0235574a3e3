"""`tutor add`, `tutor remove` and `tutor sources`."""

import math
import time
from argparse import Namespace
from typing import TYPE_CHECKING

from tutor.cli.output import Commands, note, print_json, printable
from tutor.config import Settings
from tutor.records import Status

if TYPE_CHECKING:
    from tutor.library.store import Library
    from tutor.models.encoders import Embedder

_SECONDS_BETWEEN_NOTES = 2


def add_commands(commands: Commands) -> None:
    add = commands.add_parser("add", help="add your own books and notes")
    add.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a folder, or a PDF, Markdown, text, notebook, DOCX, EPUB, PPTX or HTML file",
    )
    remove = commands.add_parser("remove", help="forget a file that you added")
    remove.add_argument(
        "names", nargs="+", metavar="NAME", help="as `tutor sources` shows it, or a file's or folder's path"
    )
    sources = commands.add_parser("sources", help="list what the tutor answers from")
    for parser, run in ((add, _add), (remove, _remove), (sources, _sources)):
        parser.add_argument("--json", action="store_true", help="print one JSON line for each file")
        parser.set_defaults(run=run)


def _library() -> "Library":
    from tutor.library.store import Library

    return Library(Settings().home)


def _embedder() -> "Embedder":
    from tutor.models.loader import Models

    return Models(Settings(), note).embedder()


def _add(options: Namespace) -> int:
    from tutor.library.adding import add, summary
    from tutor.library.finding import find_files

    outcomes = []
    noted: dict[str, float] = {}  # when each step, reading or indexing, was last reported
    for event in add(_library(), find_files(options.paths), _embedder):
        if isinstance(event, Status):
            step = event.text.partition(" ")[0]
            if time.monotonic() - noted.get(step, -math.inf) > _SECONDS_BETWEEN_NOTES:
                noted[step] = time.monotonic()
                note(event.text)
            continue
        outcomes.append(event)
        if options.json:
            print_json(vars(event) | {"path": str(event.path)})
        if event.status == "failed":
            note(f"tutor: {event}")
        elif not options.json:
            print(printable(str(event)), flush=True)
    note(summary(outcomes))
    return 2 if any(outcome.status == "failed" for outcome in outcomes) else 0


def _remove(options: Namespace) -> int:
    for document in _library().remove(options.names):
        if options.json:
            print_json(document.as_json() | {"status": "removed"})
        else:
            print(f"Removed {document.name}")
    return 0


def _sources(options: Namespace) -> int:
    from tutor.library.documents import built_in_documents

    documents = [*built_in_documents(), *_library().documents()]
    width = min(max(len(document.name) for document in documents), 40)
    for document in documents:
        if options.json:
            print_json(document.as_json())
        else:
            print(f"{document.name:<{width}}  {document.size:<26}  {document.origin}")
    return 0
