"""The page, the terminal and Python, all on one scratch home. Each returns the text that a learner is shown."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup

from tutor.config import Settings
from tutor.conversation import Tutor
from tutor.evaluation.report import default_folder
from tutor.evaluation.speed.measuring import run_python
from tutor.evaluation.speed.served import ChatClient, serving
from tutor.library.store import Library
from tutor.records import Report
from tutor.study.database import erase
from tutor.study.state import StudyReply
from tutor.turns import Conversation


@dataclass(frozen=True)
class Interfaces:
    folder: Path
    environment: dict[str, str]
    tutor: Tutor
    page: ChatClient

    def terminal(self, *arguments: str, typed: str = "", statuses: Sequence[int] = (0,)) -> str:
        return run_python(["-m", "tutor", *arguments], self.environment, typed, statuses)

    def chat(self, messages: list[str]) -> str:
        conversation, shown = Conversation(interactive=True), []
        for message in messages:
            *_, reply = self.tutor.reply(message, conversation)
            shown += [str(reply), reply.question if isinstance(reply, StudyReply) else ""]
        return "\n".join(shown)

    def chat_on_page(self, messages: list[str]) -> str:
        return _text_of("".join(self.page.ask(message)[-1] for message in messages))

    def add_on_page(self, path: str) -> str:
        [outcomes] = self.page.trigger("add_path", path)
        self.page.trigger("show")  # the list of sources
        return _text_of(outcomes)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def forget_results(self) -> None:
        """So that no run can use the work of an earlier one."""
        home = self.tutor.settings.home
        self.page.trigger("start_again")
        erase(home)
        if added := Library(home).documents():
            Library(home).remove([str(document.path) for document in added])
        for saved in (default_folder(self.tutor.settings), self.folder / "cache" / "evaluation"):
            shutil.rmtree(saved, ignore_errors=True)


@contextmanager
def warm_interfaces(report: Report) -> Iterator[Interfaces]:
    with tempfile.TemporaryDirectory(prefix="tutor-bench-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        tutor = Tutor(Settings(home=folder / "home", answerer="quote"), report)
        tutor.load()
        tutor.models.entailer()  # with that, every model has been converted
        # A cache of their own gives the other processes those models, but none of the judge's saved verdicts.
        shutil.copytree(tutor.settings.cache, folder / "cache", ignore=shutil.ignore_patterns("evaluation", ".*"))
        environment = {
            "TUTOR_HOME": str(folder / "home"),
            "TUTOR_CACHE": str(folder / "cache"),
            "TUTOR_ANSWERER": "quote",
            "TUTOR_JUDGE_ENDPOINT": "",
            "TUTOR_JUDGE_MODEL": "",
        }
        with serving(**environment) as address:
            page = ChatClient(address)
            page.ask("hi")
            yield Interfaces(folder, environment, tutor, page)


def _text_of(html: str) -> str:
    return BeautifulSoup(html, "lxml").get_text(" ")
