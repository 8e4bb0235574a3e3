"""`tutor serve`."""

from argparse import Namespace

from tutor.cli.output import Commands, note, whole_number
from tutor.config import Settings


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="open the chat in the browser")
    parser.add_argument("--port", type=whole_number(1, 65535), help="default: the first free one from 7860")
    parser.add_argument("--no-browser", action="store_true", help="print the address without opening it")
    parser.set_defaults(run=_serve)


def _serve(options: Namespace) -> int:
    from tutor.ui.server import serve

    serve(Settings(), options.port, not options.no_browser, note)
    return 0
