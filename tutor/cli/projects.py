"""`tutor new` and `tutor check`."""

from argparse import Namespace
from pathlib import Path
from threading import Event as Flag

from tutor.cli.output import Commands, print_json, print_markdown, print_stream, whole_number
from tutor.errors import TutorError

_OPTIONS = ("A", "B", "C", "D")


def add_commands(commands: Commands) -> None:
    new = commands.add_parser("new", help="start an empty capstone project")
    new.add_argument("option", type=str.upper, choices=_OPTIONS)
    new.add_argument("folder", type=Path)
    new.set_defaults(run=_new)
    check = commands.add_parser("check", help="run your capstone and grade it on the seven acceptance rows")
    check.add_argument("path", type=Path, help="a folder, or a .py, .ipynb or .zip file")
    check.add_argument("--option", type=str.upper, choices=_OPTIONS, help="default: from the README's first line")
    check.add_argument(
        "--python", type=Path, metavar="PATH", help="default: an environment in the folder, else the tutor's"
    )
    check.add_argument(
        "--seconds", type=whole_number(1, 86_400), metavar="N", help="for each script; default: 60, or 600 for C"
    )
    check.add_argument("--yes", action="store_true", help="run the code even where it cannot be isolated")
    check.add_argument("--json", action="store_true", help="print one JSON line")
    check.set_defaults(run=_check)


def _new(options: Namespace) -> int:
    from tutor.capstone.checking.report import code
    from tutor.capstone.scaffold.project import create, time_plan

    names = create(options.option, options.folder.expanduser())
    made = f"Made option {options.option} in {code(options.folder)}: {', '.join(map(code, names))}."
    print_markdown(
        f"{made}\n\n{time_plan()}\n\nFill in the skeleton in `train.py`, then run `tutor check` on the folder."
    )
    return 0


def _check(options: Namespace) -> int:
    from tutor.capstone.checking.check import UnknownOption, check
    from tutor.sandbox.process import NeedsConfirmation

    output = check(options.path.expanduser(), Flag(), options.option, options.python, options.seconds, options.yes)
    try:
        report = print_stream(output, to_stderr=True)  # so that standard output is the report alone
    except NeedsConfirmation as error:
        raise TutorError(f"{error} Add --yes to run it anyway.") from error
    except UnknownOption as error:
        raise TutorError(f"{error} Or add --option A, B, C or D.") from error
    if options.json:
        print_json(report.as_json())
    else:
        print_markdown(f"\n{report.markdown}")
    return 0 if report.passed else 1
