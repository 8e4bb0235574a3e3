"""`tutor quiz`, and the commands for what it records: `progress`, `log`, `export` and `erase`."""

import sys
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from tutor.cli.output import Commands, note, print_json, print_markdown, printable, whole_number
from tutor.config import Settings
from tutor.errors import TutorError

if TYPE_CHECKING:
    from tutor.study.reviews import Standing


def add_commands(commands: Commands) -> None:
    quiz = commands.add_parser("quiz", help="answer questions from memory, starting with those that are due")
    quiz.add_argument("topic", nargs="*", metavar="TOPIC", help="such as “S5 and S6”, LoRA, or a file that you added")
    quiz.add_argument("--count", type=whole_number(1, 1000), metavar="N", help="default: 10")
    quiz.add_argument("--seed", type=int, metavar="N", help="the same order of new cards each time")
    quiz.add_argument("--json", action="store_true", help="print one JSON line for each graded card")
    quiz.set_defaults(run=_quiz)
    progress = commands.add_parser("progress", help="show each section as unseen, weak or solid")
    progress.add_argument("--json", action="store_true", help="print one JSON line")
    progress.set_defaults(run=_progress)
    log = commands.add_parser("log", help="print your looked-up log and weak spots, for your README")
    log.add_argument("--add", action="append", default=[], metavar="ENTRY")
    log.add_argument("--remove", action="append", default=[], metavar="ENTRY")
    log.set_defaults(run=_log)
    commands.add_parser("export", help="print your progress, log and conversations as JSON").set_defaults(run=_export)
    erase = commands.add_parser("erase", help="erase your progress, log and conversations")
    erase.add_argument("--yes", action="store_true", help="do not ask first")
    erase.set_defaults(run=_erase)


def _quiz(options: Namespace) -> int:
    from tutor.cli.quiz_session import QuizSession

    QuizSession(options.json).run(" ".join(options.topic), options.count, options.seed)
    return 0


def _progress(options: Namespace) -> int:
    from tutor.study.progress import overview

    seen = overview(_standings())
    if options.json:
        print_json(asdict(seen))
    else:
        print_markdown(seen.markdown)
    return 0


def _log(options: Namespace) -> int:
    from tutor.study import lookups

    home = Settings().home
    for name in options.remove:
        lookups.remove_named(home, name)
    if options.add:
        lookups.edit(home, add=options.add)
    print(printable(lookups.readme_sections(home, _standings())))
    return 0


def _standings() -> dict[str, "Standing"]:
    from tutor.conversation import Tutor
    from tutor.study.deck import live_standings

    tutor = Tutor(report=note)
    return live_standings(tutor.settings.home, tutor.load)


def _export(options: Namespace) -> int:
    from tutor.study.history import export

    print(printable(export(Settings().home)))
    return 0


def _erase(options: Namespace) -> int:
    from tutor.study.database import erase

    if not options.yes:
        note("Erase your progress, looked-up log and conversations for good? Type yes: ", end="")
        if sys.stdin.readline().strip().lower() != "yes":
            raise TutorError("Nothing was erased. To erase without being asked, add --yes.")
    erase(Settings().home)
    note("Erased.")
    return 0
