"""`tutor run`."""

import sys
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING, Any

from tutor.cli.output import Commands, note, print_json, print_markdown, print_stream
from tutor.config import Settings
from tutor.errors import TutorError

if TYPE_CHECKING:
    from tutor.capstone.runs.accounts import Account
    from tutor.capstone.runs.execution import Execution

_MAX_FILE_BYTES = 1_000_000


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("run", help="run a capstone option, a worked example or one Python file")
    parser.add_argument("name", help="A, B, C, D, a worked example such as lora or s8, or FILE.py")
    parser.add_argument("--set", type=_pair, action="append", default=[], metavar="NAME=VALUE", help="change a value")
    parser.add_argument("--data", type=Path, metavar="DIR", help="MNIST's folder, for option C; default: TUTOR_MNIST")
    parser.add_argument("--no-plot", action="store_true", help="draw nothing")
    parser.add_argument("--yes", action="store_true", help="run FILE.py even where it cannot be isolated")
    parser.add_argument("--json", action="store_true", help="print one JSON line")
    parser.set_defaults(run=_run)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.strip()):
        raise ArgumentTypeError(f"expected NAME=VALUE, such as lr=5, not {text!r}")
    return name.strip(), value


def _run(options: Namespace) -> int:
    return _run_file(options) if options.name.lower().endswith(".py") else _run_listing(options)


def _run_listing(options: Namespace) -> int:
    from tutor.capstone.runs.accounts import account_of_run
    from tutor.capstone.runs.listings import find_listing
    from tutor.capstone.runs.plots import draw
    from tutor.capstone.runs.running import run_listing
    from tutor.capstone.runs.values import read_changes

    listing, home = find_listing(options.name), Settings().home
    if options.data and listing.name != "C":
        note("Only option C reads --data.")
    changes = read_changes(listing.code, dict(options.set))
    run = print_stream(run_listing(listing, changes, home, Flag(), options.data), options.json)
    plots = () if options.no_plot else draw(run, home)
    fields = {"passed": run.passed, "data": run.data, "checks": [check.as_json() for check in run.checks]}
    return _report(fields, run.execution, account_of_run(run, with_output=False), plots, options.json)


def _run_file(options: Namespace) -> int:
    from tutor.capstone.runs.accounts import account_of_own_code
    from tutor.capstone.runs.own_code import run_own_code
    from tutor.sandbox.process import NeedsConfirmation

    path = Path(options.name)
    if options.set or options.data:
        raise TutorError("--set and --data are for the book's listings. Change your own file instead.")
    if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
        raise TutorError(f"{path} is not a file, or is larger than 1 MB.")
    source = path.read_bytes()
    try:
        execution, plots = print_stream(run_own_code(source, Settings().home, Flag(), options.yes), options.json)
    except NeedsConfirmation as error:
        raise TutorError(f"{error} Add --yes to run it anyway.") from error
    account = account_of_own_code(execution, source.decode(errors="replace"), with_output=False)
    return _report({"passed": execution.outcome.ok, "data": "", "checks": []}, execution, account, plots, options.json)


def _report(
    fields: dict[str, Any], execution: "Execution", account: "Account", plots: tuple[Path, ...], as_json: bool
) -> int:
    sources = dict.fromkeys(f"Source: {quote.passage.citation}" for quote in [*account.relies_on, *account.quotes])
    summary = "\n\n".join([account.markdown, *sources, *(f"Plot: `{plot}`" for plot in plots)])
    print_markdown(f"\n{summary}", sys.stderr if as_json else sys.stdout)
    if as_json:
        error = execution.cut_short or str(execution.failure or "")
        more = {"output": execution.outcome.output, "error": error, "summary": summary.strip()}
        print_json(fields | more | {"plots": list(map(str, plots))})
    return 0 if fields["passed"] else 1
