"""`Tutor` routes one message and yields events. The page, the terminal and evaluation all go through it."""

import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace
from threading import Event as Flag
from threading import Lock

from tutor.answering.answerer import Answerer
from tutor.answering.contents import about_contents
from tutor.answering.model import ModelAnswerer
from tutor.answering.questions import answer_question
from tutor.answering.quote import QuoteAnswerer
from tutor.answering.verify import Verifier
from tutor.config import MAX_MESSAGE_CHARACTERS, Settings, check_answerer
from tutor.errors import TutorError
from tutor.ingest.book import load_book
from tutor.models.loader import Models
from tutor.records import Event, Found, Reply, Report, silent
from tutor.retrieval.index import Index
from tutor.retrieval.query import Topic
from tutor.retrieval.scorers import Scorers
from tutor.retrieval.search import KEEP, Search, Searcher


@dataclass
class Conversation:
    """What one learner's chat remembers. It does not grow with the number of messages."""

    topic: Topic | None = None
    stop: Flag = field(default_factory=Flag)
    """Set it, from any thread, to end the reply being made."""

    def restart(self) -> Flag:
        """Call before the next message once `stop` has been set. Work that is winding down keeps the old flag."""
        self.stop = Flag()
        return self.stop


class Tutor:
    def __init__(self, settings: Settings | None = None, report: Report = silent, models: Models | None = None) -> None:
        self.settings = settings or Settings()
        self.models = models or Models(self.settings, report)
        self.answerers: dict[str, Answerer] = {
            "quote": QuoteAnswerer(),
            "model": ModelAnswerer(self.models.writer, Verifier(self.models.entailer)),
        }
        self._searcher: Searcher | None = None
        self._loading = Lock()

    @property
    def searcher(self) -> Searcher:
        return self.load()

    def load(self) -> Searcher:
        """Gets search ready now. Otherwise the first message does."""
        with self._loading:
            if self._searcher is None:
                models, settings = self.models, self.settings
                embedder = models.embedder()
                index = Index.of_book(
                    load_book(), embedder, settings.home / "indexes", settings.use_cards, models.report
                )
                self._searcher = Searcher(index, embedder, models.reranker(), Scorers())
            return self._searcher

    def ask(self, question: str, history: Iterable[str] = (), answerer: str | None = None) -> Reply:
        """One answer, in a new conversation that began with the learner's `history` messages."""
        *_, reply = self.reply(question, self.resume(history), answerer)
        assert isinstance(reply, Reply)
        return reply

    def search(self, question: str, conversation: Conversation | None = None, top: int = KEEP) -> Search:
        question = checked(question)
        return self.searcher.search(question, conversation.topic if conversation else None, top)

    def resume(self, history: Iterable[str]) -> Conversation:
        """A conversation that has been through these messages. They set the topic and nothing else."""
        conversation = Conversation()
        for message in [message for message in history if message.strip()][-4:]:
            list(self._answer(checked(message), conversation, "quote"))
        return conversation

    def reply(self, message: str, conversation: Conversation, answerer: str | None = None) -> Iterator[Event]:
        """Events as they happen, ending with a `Reply`."""
        started = time.perf_counter()
        message, answerer = checked(message), answerer or self.settings.answerer
        check_answerer(answerer)
        seconds: dict[str, float] = {}
        for event in self._answer(message, conversation, answerer):
            elapsed = round(time.perf_counter() - started, 4)
            if isinstance(event, Found | Reply):
                seconds.setdefault("first", elapsed)
            yield replace(event, seconds={**seconds, "total": elapsed}) if isinstance(event, Reply) else event

    def _answer(self, message: str, conversation: Conversation, answerer: str) -> Generator[Event, None, None]:
        stop = conversation.stop
        searcher = self.searcher
        if reply := about_contents(message, searcher.index, conversation.topic, []):
            if reply.cited:
                passage = reply.cited[0].passage
                conversation.topic = Topic(passage.heading.partition(" (")[0], passage)
        else:
            search = searcher.search(message, conversation.topic)
            reply = yield from answer_question(search, searcher, self.answerers[answerer], stop)
            if not reply.declined:
                conversation.topic = search.query.next_topic(reply.cited[0].passage)
            elif not search.query.topic:
                conversation.topic = None
        yield reply


def checked(message: str) -> str:
    if len(message) > MAX_MESSAGE_CHARACTERS:
        raise TutorError(
            f"That message is too long: {len(message):,} characters, and the limit is {MAX_MESSAGE_CHARACTERS:,}."
        )
    message = message.encode(errors="replace").decode().strip()
    if not message:
        raise TutorError("The message is empty. Type a question, such as “explain KV cache”.")
    return message
