"""The quiz in the terminal. A line that starts with `/` is a command, and any other is an answer."""

import os
import sys

from tutor.cli.output import note, print_json, print_markdown
from tutor.conversation import Tutor
from tutor.errors import TutorError
from tutor.records import Reply
from tutor.study.cards import QuizCard
from tutor.study.deck import Deck
from tutor.study.quiz import DEFAULT_COUNT, Quiz, feedback
from tutor.study.reviews import VERDICTS, standings
from tutor.turns import Conversation

_COMMANDS = "Commands: /hint, /skip, /overrule [right|partly|wrong], /ask QUESTION, /quit"


class QuizSession:
    def __init__(self, as_json: bool) -> None:
        self._as_json, self._tutor, self._quiz = as_json, Tutor(report=note), Quiz()
        self._home, self._asides = self._tutor.settings.home, Conversation()

    def run(self, topic: str, count: int | None, seed: int | None) -> None:
        cards = Deck(self._tutor.load, standings(self._home), seed).on_topic(topic, count or DEFAULT_COUNT)
        quiz = self._quiz = Quiz([card.id for card in cards])
        note(f"Answer in your own words, on one line. {_COMMANDS}")
        while quiz.is_open:
            self._say(f"\n{quiz.prompt(cards[quiz.position])}")
            line = _read_line()
            if line is None or line.lower() in ("/quit", "/stop", "/exit"):
                break
            if line.startswith("/"):
                self._command(line, cards[quiz.position])
            elif line or not sys.stdin.isatty():  # at a keyboard, a bare Enter is a slip
                self._answer(line, cards[quiz.position])
        else:
            self._last_word()
        self._say(f"\n{quiz.summary()}")

    def _answer(self, line: str, card: QuizCard) -> None:
        graded = self._quiz.answer(card, line, self._tutor.models, self._home)
        reply = feedback(card, graded)
        self._say(reply.markdown)
        if self._as_json:
            asked = {"id": card.id, "question": card.question, "key": card.key, "from_book": card.from_book}
            sources = [source.as_json() for source in reply.cited if not card.reveals_solution]
            print_json(asked | {"answer": line, "verdict": graded.verdict, "missed": graded.missed, "sources": sources})

    def _command(self, line: str, card: QuizCard) -> None:
        name, _, rest = line[1:].partition(" ")
        match name.lower():
            case "hint":
                self._say(self._quiz.hint(card))
            case "skip":
                self._quiz.move_on()
            case "overrule":
                self._overrule(rest)
            case "ask":
                self._ask(rest)
            case _ if rest:
                self._ask(line[1:])
            case _:
                note(_COMMANDS)

    def _overrule(self, verdict: str) -> None:
        verdict = verdict.strip().lower()
        self._say(self._quiz.overrule(self._home, verdict) if verdict in ("", *VERDICTS) else _COMMANDS)

    def _ask(self, question: str) -> None:
        try:
            *_, reply = self._tutor.reply(question, self._asides)
        except TutorError as error:
            note(str(error))
        else:
            assert isinstance(reply, Reply)
            self._say(reply.markdown)

    def _last_word(self) -> None:
        """The last verdict can be overruled too."""
        if sys.stdin.isatty() and self._quiz.verdicts:
            note("Press Enter to finish, or type /overrule.")
        line = _read_line(wait=sys.stdin.isatty() and bool(self._quiz.verdicts)) or ""
        if line.lower().startswith("/overrule"):
            self._overrule(line.partition(" ")[2])

    def _say(self, markdown: str) -> None:
        print_markdown(markdown, sys.stderr if self._as_json else sys.stdout)


def _read_line(wait: bool = True) -> str | None:
    """None at the end of the input, or, without `wait`, if no line is there yet."""
    if wait:
        note("> " * sys.stdin.isatty(), end="")
        line = sys.stdin.buffer.readline()
    elif os.name == "posix":
        os.set_blocking(sys.stdin.fileno(), False)
        line = sys.stdin.buffer.readline()
        os.set_blocking(sys.stdin.fileno(), True)
    else:
        return None
    return line.decode("utf-8-sig", errors="replace").strip() if line else None
