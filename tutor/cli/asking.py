"""`tutor ask` and `tutor search`."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tutor.cli.output import Commands, note, print_json, print_markdown, whole_number
from tutor.config import ANSWERERS
from tutor.errors import TutorError
from tutor.records import STAGES, Found, Reply, Source, Text

if TYPE_CHECKING:
    from tutor.conversation import Tutor
    from tutor.evaluation.questions import Question


def add_commands(commands: Commands) -> None:
    ask = _with_question(commands.add_parser("ask", help="answer one question"))
    ask.add_argument("--answerer", choices=ANSWERERS, help="default: quote, or TUTOR_ANSWERER")
    ask.set_defaults(run=_ask)
    search = _with_question(commands.add_parser("search", help="rank passages, with each stage's rank and score"))
    search.add_argument("--top", type=whole_number(1, 1000), default=5, metavar="N", help="default: 5")
    search.set_defaults(run=_search)


def _with_question(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("question", nargs="*")
    parser.add_argument("--batch", type=Path, metavar="FILE", help='one {"id", "question", "history"} object a line')
    parser.add_argument("--source", default="", metavar="NAME", help="use only this document; see `tutor sources`")
    parser.add_argument("--json", action="store_true", help="print one JSON line for each question")
    return parser


def _questions(options: Namespace) -> Iterator[tuple["Tutor", "Question", dict[str, Any]]]:
    """Each question, with the fields that begin its JSON line. All are checked before a model loads."""
    from tutor.conversation import Tutor, checked
    from tutor.evaluation.questions import Question, read_questions

    if options.batch and options.question:
        raise TutorError("Give either a question or --batch FILE, not both.")
    questions = read_questions(options.batch) if options.batch else [Question(1, checked(" ".join(options.question)))]
    tutor = Tutor(report=note)
    tutor.load()
    for question in questions:
        if options.batch and not options.json:
            print_markdown(f"\n## {question.id}: {question.question}\n")
        yield tutor, question, {"id": question.id} if options.batch else {}


def _ask(options: Namespace) -> int:
    for tutor, question, fields in _questions(options):
        answerer = options.answerer or tutor.settings.answerer
        for event in tutor.reply(question.question, tutor.resume(question.history, options.source), answerer):
            match event:
                case Found(sources=[source, *_]) if answerer == "model" and not options.batch:
                    note(f"From {source.passage.citation}:\n{source.support[0]}\n")
                case Text() if not options.batch:
                    note(event.markdown)
                case Reply():
                    _print_reply(event, fields, options.json)
    return 0


def _print_reply(reply: Reply, fields: dict[str, Any], as_json: bool) -> None:
    if reply.notice:
        note(reply.notice)
    if as_json:
        print_json(fields | reply.as_json())
    else:
        others = [f"Erratum, elsewhere in this passage: {erratum}" for erratum in reply.other_errata]
        print_markdown("\n\n".join([reply.markdown, *others]))


def _search(options: Namespace) -> int:
    for tutor, question, fields in _questions(options):
        conversation = tutor.resume(question.history, options.source)
        started = time.perf_counter()
        sources = tutor.search(question.question, conversation, options.top).sources
        seconds = {"total": round(time.perf_counter() - started, 4)}
        if options.json:
            print_json(fields | {"passages": [source.as_json() for source in sources], "seconds": seconds})
        else:
            print_markdown("\n\n".join(_describe(rank, source) for rank, source in enumerate(sources, start=1)))
    return 0


def _describe(rank: int, source: Source) -> str:
    from tutor.answering.citing import without_solution

    stages = " · ".join(f"{STAGES[name]} #{at.rank} ({at.score:.3g})" for name, at in source.stages.items())
    return f"### {rank}. {source.passage.citation}\n\n*{stages}*\n\n{without_solution(source.passage)}"
