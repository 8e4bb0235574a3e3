"""The `tutor` command. Each command's module imports its heavy libraries only when it runs."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence

from tutor.cli import asking, benchmarking, evaluating, material, projects, quizzing, running, serving, training
from tutor.cli.output import note
from tutor.config import switch_off_telemetry
from tutor.errors import TutorError

_COMMAND_MODULES = (serving, asking, running, projects, material, quizzing, evaluating, benchmarking, training)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tutor", description="A tutor that answers from the book. With no command, it opens the chat."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMAND_MODULES:
        module.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 for success, 1 for a failed check or run, and 2 for bad use or bad input."""
    switch_off_telemetry()
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")
    options = build_parser().parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that clean-up runs, as for Ctrl-C
    try:
        return options.run(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (TutorError, OSError) as error:
        note(f"tutor: {error}")
        return 2
