"""`Tutor` routes one message and yields events. The page, the terminal and evaluation all go through it."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tutor.answering.answerer import Answerer
from tutor.answering.contents import about_contents
from tutor.answering.model import ModelAnswerer
from tutor.answering.questions import answer_question
from tutor.answering.quote import QuoteAnswerer
from tutor.answering.verify import Verifier
from tutor.capstone.project_skill import ProjectSkill
from tutor.capstone.run_skill import RunSkill
from tutor.config import MAX_MESSAGE_CHARACTERS, Settings, check_answerer
from tutor.errors import TutorError
from tutor.library.finding import find_files
from tutor.library.store import Library
from tutor.models.loader import Models
from tutor.records import Event, Found, Reply, Report, silent
from tutor.retrieval.live import LiveSearcher
from tutor.retrieval.query import Topic
from tutor.retrieval.search import KEEP, Search, Searcher
from tutor.study.skill import StudySkill
from tutor.turns import Conversation, Skill, Turn

if TYPE_CHECKING:
    from tutor.library.adding import Outcome

_REMEMBERED_MESSAGES = 4


class Tutor:
    def __init__(self, settings: Settings | None = None, report: Report = silent, models: Models | None = None) -> None:
        self.settings = settings or Settings()
        self.models = models or Models(self.settings, report)
        self.answerers: dict[str, Answerer] = {
            "quote": QuoteAnswerer(),
            "model": ModelAnswerer(self.models.writer, Verifier(self.models.entailer)),
        }
        self.skills: list[Skill] = [StudySkill(), ProjectSkill(), RunSkill()]
        self._searcher = LiveSearcher(self.settings, self.models)

    @property
    def searcher(self) -> Searcher:
        return self.load()

    def load(self) -> Searcher:
        """Gets search ready now. Otherwise the first message does."""
        return self._searcher.current()

    def ask(self, question: str, history: Iterable[str] = (), answerer: str | None = None, source: str = "") -> Reply:
        """One answer, in a new conversation that began with the learner's `history` messages."""
        *_, reply = self.reply(question, self.resume(history, source), answerer)
        assert isinstance(reply, Reply)
        return reply

    def search(self, question: str, conversation: Conversation | None = None, top: int = KEEP) -> Search:
        question, conversation = checked(question), conversation or Conversation()
        return self.searcher.search(question, conversation.topic, top, conversation.source)

    def add(self, *paths: str | Path) -> list["Outcome"]:
        """Adds the learner's own files and folders, and says what became of each file."""
        from tutor.library.adding import Outcome, add  # a start that only asks need not load the readers

        events = add(Library(self.settings.home), find_files(map(str, paths)), self.models.embedder)
        return [event for event in events if isinstance(event, Outcome)]

    def resume(self, history: Iterable[str], source: str = "") -> Conversation:
        """A conversation that has been through these messages. They set the topic and nothing else."""
        conversation = Conversation(source=source)
        for message in [message for message in history if message.strip()][-_REMEMBERED_MESSAGES:]:
            list(self.reply(message, conversation, "quote"))
        return conversation

    def reply(
        self, message: str, conversation: Conversation, answerer: str | None = None, attachments: tuple[Path, ...] = ()
    ) -> Iterator[Event]:
        """Events as they happen, ending with a `Reply`."""
        started = time.perf_counter()
        answerer = answerer or self.settings.answerer
        check_answerer(answerer)
        message = checked(message)
        turn = Turn(message, attachments, conversation, conversation.stop, self.settings, self.models, self.load)
        taken = (skill.respond(turn) for skill in self.skills)
        seconds: dict[str, float] = {}
        for event in next(filter(None, taken), None) or self._answer(turn, answerer):
            if isinstance(event, Reply):
                event = self._finish(turn, event)
            elapsed = round(time.perf_counter() - started, 4)
            if isinstance(event, Found | Reply):
                seconds.setdefault("first", elapsed)
            yield replace(event, seconds={**seconds, "total": elapsed}) if isinstance(event, Reply) else event

    def _answer(self, turn: Turn, answerer: str) -> Iterator[Event]:
        searcher, conversation = self.searcher, turn.conversation
        if conversation.topic and not searcher.index.section_rows(conversation.topic.passage):
            conversation.topic = None  # its document has been removed
        abilities = [line for skill in self.skills for line in skill.abilities]
        if reply := about_contents(turn.message, searcher.index, conversation.topic, abilities):
            if reply.cited:
                conversation.topic = Topic.of(reply.cited[0].passage)
        else:
            search = searcher.search(turn.message, conversation.topic, source=conversation.source)
            reply = yield from answer_question(search, searcher, self.answerers[answerer], turn.stop)
            if conversation.source:
                reply = replace(reply, notice=f"Only {conversation.source} was searched. {reply.notice}".strip())
            if not reply.declined:
                conversation.topic = search.query.next_topic(reply.cited[0].passage, reply.cited[0].support)
            elif not search.query.topic:
                conversation.topic = None
        yield reply

    def _finish(self, turn: Turn, reply: Reply) -> Reply:
        for skill in self.skills:
            reply = skill.amend(turn, reply)
        turn.conversation.last_reply = reply
        return reply


def checked(message: str) -> str:
    if len(message) > MAX_MESSAGE_CHARACTERS:
        raise TutorError(
            f"That message is too long: {len(message):,} characters, and the limit is {MAX_MESSAGE_CHARACTERS:,}."
        )
    message = message.encode(errors="replace").decode().strip()
    if not message:
        raise TutorError("The message is empty. Type a question, such as “explain KV cache”.")
    return message
