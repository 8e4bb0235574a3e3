"""`tutor bench --tasks`: checking, grading, adding and evaluating, through each interface that offers them."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any

from tutor.capstone.runs.listings import find_listing
from tutor.capstone.runs.replies import CONFIRM
from tutor.config import CORPUS, EVAL
from tutor.errors import TutorError
from tutor.evaluation.judging.local import LocalJudge
from tutor.evaluation.report import default_folder
from tutor.evaluation.speed.interfaces import Interfaces, warm_interfaces
from tutor.ingest.book import bare
from tutor.records import Report
from tutor.sandbox.process import isolation_available
from tutor.storage import read_json_lines, write_json_lines
from tutor.study.cards import book_cards, is_fair

INTERFACES = ("page", "terminal", "python")


@dataclass(frozen=True)
class Task:
    name: str
    size: str
    ways: dict[str, Callable[[], str]]
    """For each interface that offers it: does the task, and returns what the learner is shown."""
    proof: list[str]
    """What is shown only if the work was done."""
    is_small: bool = True


def time_tasks(runs: int, report: Report) -> Iterator[dict[str, Any]]:
    """A small task is the median of several runs, and warms the page and Python for the large one, which runs once."""
    with warm_interfaces(report) as via:
        for task in every_task(via):
            report(f"Timing {task.name.lower()}: {task.size}")
            seconds = _seconds(task, via, runs if task.is_small else 1)
            yield {"task": task.name, "size": task.size, "seconds": seconds}


def every_task(via: Interfaces) -> list[Task]:
    """Adding comes after the chat's tasks, which would otherwise pay for rebuilding the index."""
    large = partial(replace, is_small=False)
    return [
        _checking(via, "D", as_project=False),
        large(_checking(via, "C", as_project=True)),
        _grading(via, 1),
        large(_grading(via, 9)),
        _adding(via, 1),
        large(_adding(via, 60)),
        _evaluating(via, 10, judged=False),
        large(_evaluating(via, 130, judged=False)),
        large(_evaluating(via, 130, judged=True)),
    ]


def _seconds(task: Task, via: Interfaces, runs: int) -> dict[str, float | None]:
    """None for an interface that does not offer the task."""

    def once(interface: str) -> float:
        via.forget_results()
        started = perf_counter()
        shown = task.ways[interface]()
        seconds, letters = perf_counter() - started, bare(shown)
        if missing := [text for text in task.proof if bare(text) not in letters]:
            doing = f"{task.name} {task.size} ({interface})"
            raise TutorError(f"{doing} did not show “{missing[0]}”, so it was not timed. It ended:\n{shown[-1000:]}")
        return seconds

    medians = {name: round(statistics.median(once(name) for _ in range(runs)), 3) for name in task.ways}
    return {name: medians.get(name) for name in INTERFACES}


def _checking(via: Interfaces, option: str, as_project: bool) -> Task:
    """A project has requirements, so it is run a second time to see whether its results repeat."""
    script = via.write(f"option-{option}/train.py", find_listing(option).code)
    path, size, proof = script, f"option {option}, one file", ["Correctness: pass"]
    if as_project:
        via.write(f"option-{option}/requirements.txt", "numpy\nscikit-learn\ntorch\n")
        path, size, proof = script.parent, f"option {option}, a project", [*proof, "Reproducibility: pass"]
    messages = [f"check {path} as option {option}"] + ([] if isolation_available() else [CONFIRM])
    # With no README a row fails, and so the exit status is 1.
    terminal = partial(via.terminal, "check", str(path), "--option", option, "--yes", statuses=(1,))
    return Task("Checking", size, _with_chats(via, messages, terminal), proof)


def _grading(via: Interfaces, count: int) -> Task:
    """Step 5's prompts always come in one order. The answers are reworded, since a key is right without a model."""
    cards = [card for card in book_cards().values() if not card.from_book and is_fair(card)][:count]
    answers = [" ".join(point.wordings[0] for point in card.points) for card in cards]
    messages = [f"quiz me on Step 5 with {count} questions", *answers]
    terminal = partial(via.terminal, "quiz", "Step 5", "--count", str(count), typed="\n".join(answers))
    proof = [*(card.question for card in cards), f"{count} of {count} right"]
    return Task("Grading", f"a quiz of {count}", _with_chats(via, messages, terminal), proof)


def _adding(via: Interfaces, copies: int) -> Task:
    """Each copy has its own headings, so that no vector can be reused."""
    text = (CORPUS / "supplement.md").read_text(encoding="utf-8")
    files = [via.write(f"notes-{copies}/{n}.md", text.replace("## ", f"## {n}: ")) for n in range(copies)]
    folder, kilobytes = str(files[0].parent), sum(file.stat().st_size for file in files) / 1000
    ways: dict[str, Callable[[], str]] = {
        "page": partial(via.add_on_page, folder),
        "terminal": partial(via.terminal, "add", folder),
        "python": lambda: "\n".join(map(str, via.tutor.add(folder))),
    }
    return Task("Adding", f"{kilobytes:,.0f} kB of Markdown", ways, [f"Added {file}" for file in files])


def _evaluating(via: Interfaces, count: int, judged: bool) -> Task:
    """Only the terminal offers it: the page just shows the report."""
    file = via.folder / f"questions-{count}.jsonl"
    write_json_lines(file, [row for _, row in read_json_lines(EVAL / "dev.jsonl")][:count])

    def terminal() -> str:
        printed = via.terminal("eval", "--questions", str(file), *([] if judged else ["--no-judge"]))
        return (default_folder(via.tutor.settings) / "report.html").read_text(encoding="utf-8") + printed

    size = f"{count} questions, {'judged' if judged else 'no judge'}"
    proof = [f"{count} questions from {file.name}", f"The judge is {LocalJudge.name}" if judged else "used no judge"]
    return Task("Evaluating", size, {"terminal": terminal}, proof)


def _with_chats(via: Interfaces, messages: list[str], terminal: Callable[[], str]) -> dict[str, Callable[[], str]]:
    return {"page": partial(via.chat_on_page, messages), "terminal": terminal, "python": partial(via.chat, messages)}
