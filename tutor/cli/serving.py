"""`tutor serve`."""

from argparse import SUPPRESS, Namespace

from tutor.cli.output import Commands, note, whole_number
from tutor.config import Settings
from tutor.errors import TutorError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="open the chat in the browser")
    parser.add_argument("--port", type=whole_number(1, 65535), help="default: the first free one from 7860")
    parser.add_argument("--host", default="127.0.0.1", help=SUPPRESS)  # only so that it can be refused with a reason
    parser.add_argument("--no-browser", action="store_true", help="print the address without opening it")
    parser.set_defaults(run=_serve)


def _serve(options: Namespace) -> int:
    from tutor.ui.server import serve

    if options.host not in ("127.0.0.1", "localhost"):
        raise TutorError(
            "The tutor serves only this computer, because it runs code and holds your notes. "
            "A class can share one model server instead: see TUTOR_ENDPOINT."
        )
    serve(Settings(), options.port, not options.no_browser, note)
    return 0
