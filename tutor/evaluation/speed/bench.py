"""Times the tutor beside a baseline, one process at a time."""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tutor.capstone.runs.listings import find_listing
from tutor.config import EVAL
from tutor.evaluation.questions import read_questions
from tutor.evaluation.speed.measuring import run_python, timed
from tutor.evaluation.speed.served import ChatClient, seconds_on_the_page, serving
from tutor.evaluation.speed.workers import Asked, Samples
from tutor.records import Report

_SEARCHES_PER_ANSWER = 3
_MOST_ON_PAGE = 25
_BOOKS_OPTIONS = ("A", "B", "D")  # the book has no script for C


@dataclass(frozen=True)
class Row:
    name: str
    tutor: list[float]
    baseline: list[float]
    unit: str = "s"

    def as_json(self) -> dict[str, Any]:
        both = self.tutor and self.baseline
        ratio = round(float(np.median(self.baseline) / np.median(self.tutor)), 2) if both else None
        sides = {"tutor": _summary(self.tutor), "baseline": _summary(self.baseline)}
        return {"name": self.name, "unit": self.unit, **sides, "ratio": ratio}


def _summary(samples: list[float]) -> dict[str, float] | None:
    if not samples:
        return None
    median, p95 = np.percentile(samples, [50, 95]).round(4).tolist()
    return {"median": median, "p95": p95, "samples": len(samples)}


class Bench:
    """It works in a scratch home, so the learner's own material neither slows it nor is changed."""

    def __init__(self, answers: int, starts: int, report: Report) -> None:
        self._starts, self._report = range(starts), report
        questions = [question for question in read_questions(EVAL / "heldout.jsonl") if question.answerable]
        random.Random(0).shuffle(questions)
        self._searched: Asked = [(q.question, q.history) for q in questions[: answers * _SEARCHES_PER_ANSWER]]
        self._answered = self._searched[:answers]
        self._scratch = tempfile.TemporaryDirectory(prefix="tutor-bench-")
        self._home = {"TUTOR_HOME": self._scratch.name, "TUTOR_ANSWERER": "quote"}

    def against_stock(self) -> Iterator[Row]:
        ours, theirs = (self._work(name, self._searched) for name in ("tutor_search", "stock_search"))
        yield Row("Search, re-ranking included", ours["search"], theirs["search"])
        ours, theirs = (self._work(name, self._answered) for name in ("tutor_answers", "stock_answers"))
        yield Row("A whole model-written, verified answer", ours["answer"], theirs["answer"])
        yield Row("Peak memory with the model loaded", ours["memory"], theirs["memory"], "MB")
        self._report("Timing the page")
        with serving(**self._home) as address:
            ChatClient(address).ask("hi")
            on_page = seconds_on_the_page(address, [question for question, _ in self._searched[:_MOST_ON_PAGE]])
        yield Row("First thing from the book on the page, against the first word", on_page, theirs["first word"])
        asks = [self._time_tutor("ask", self._searched[n][0]) for n in self._starts]
        yield Row("`tutor ask` as a new process", asks, [self._until_done("stock_search") for _ in self._starts])
        ready = [self._until_chat_answers() for _ in self._starts]
        yield Row("Chat ready to answer", ready, [self._until_done("stock_chat") for _ in self._starts])

    def against_plain_scripts(self) -> Iterator[Row]:
        for option in _BOOKS_OPTIONS:
            runs = [self._time_tutor("run", option, "--no-plot") for _ in self._starts]
            script = partial(run_python, ["-c", find_listing(option).code], self._home)
            yield Row(f"`tutor run {option}`, against the plain script", runs, [timed(script) for _ in self._starts])

    def with_material(self, material: Path) -> Iterator[Row]:
        before = self._work("tutor_search", self._searched)
        yield Row(f"Adding {material.name}", [self._time_tutor("add", str(material.absolute()))], [])
        after = self._work("tutor_search", self._searched)
        yield Row(f"Search with {material.name}, against the book alone", after["search"], before["search"])
        yield Row(f"Peak memory of search with {material.name}", after["memory"], before["memory"], "MB")

    def _time_tutor(self, command: str, *arguments: str) -> float:
        self._report(f"Timing tutor {command}")
        return timed(partial(run_python, ["-m", "tutor", command, *arguments], self._home))

    def _work(self, name: str, asked: Asked) -> Samples:
        self._report(f"Timing {name.replace('_', ' ')}")
        return json.loads(run_python(["-m", "tutor.evaluation.speed.workers", name], self._home, json.dumps(asked)))

    def _until_done(self, name: str) -> float:
        """From starting the process to its result. Its shutdown is not held against it."""
        started = time.time()
        return self._work(name, [])["finished"][0] - started

    def _until_chat_answers(self) -> float:
        self._report("Timing the chat's start")
        started = time.perf_counter()
        with serving(**self._home) as address:
            ChatClient(address).ask(self._searched[0][0])
            return time.perf_counter() - started
