"""Fits the four small scorers on the tuning questions, and builds the shipped index.

Run `make index` after changing the corpus, the cards or a feature.
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.linear_model import LogisticRegression

from tutor.answering.coverage import coverage_features
from tutor.answering.evidence import Piece, pieces_of, quotes, weigh
from tutor.answering.quote import choose
from tutor.config import CORPUS, INDEXES, Settings
from tutor.conversation import Tutor
from tutor.evaluation.questions import Question, read_questions
from tutor.ingest.book import load_book
from tutor.models.loader import Models
from tutor.retrieval.index import book_texts
from tutor.retrieval.query import Topic
from tutor.retrieval.scorers import WEIGHTS_FILE, Features, Scorers, scorer_name
from tutor.retrieval.search import RERANKED, Searcher
from tutor.retrieval.vectors import cached_vectors, index_name

Examples = Iterator[tuple[Features, bool]]
Case = tuple[Question, Topic | None]
_REGULARISATION = 0.3
_ADDED_WEIGHT = 8  # the scorers without cards serve added material above all
_FOLLOW_UP_WEIGHT = 6  # they are few in the set, but common in a chat


class _Untrained(Scorers):
    """Leaves the order to the cross-encoder until each decision has been fitted."""

    def __init__(self) -> None:
        self.weights = {}

    def chance(self, decision: str, features: Features) -> float:
        if scorer_name(decision, features) in self.weights:
            return super().chance(decision, features)
        return 0.75 + features.get("cross-encoder", 0) / 50


def right_passage(cases: list[Case], searcher: Searcher) -> Examples:
    """Uncovered questions count too, so that chances with and without cards can be compared."""
    for question, topic in cases:
        for hit in searcher.search(question.question, topic, RERANKED).hits:
            yield hit.features, question.is_right_passage(hit.passage.text)


def follows_up(cases: list[Case], searcher: Searcher) -> Examples:
    """Real follow-ups, and ordinary questions asked after an unrelated topic."""
    chance = random.Random(0)
    topics = [topic for _, topic in cases if topic]
    for question, given in cases if topics else []:
        topic = given or chance.choice(topics)
        section = " ".join(p.text for p in searcher.index.passages if p.headings == topic.passage.headings)
        same_topic = question.is_right_passage(section)
        features = searcher.reader.follow_up_features(searcher.reader.read(question.question), topic)
        if given and question.answerable:
            is_lost_alone = not question.is_right_passage(searcher.search(question.question).hits[0].passage.text)
            yield from [(features, same_topic or is_lost_alone)] * _FOLLOW_UP_WEIGHT
        elif not same_topic and (not given or question.kind == "off_topic"):
            yield features, False


def answers_it(cases: list[Case], searcher: Searcher) -> Examples:
    for question, topic in cases:
        if question.answerable:
            for item in weigh(searcher.search(question.question, topic), searcher):
                yield item.features, _answers(item.piece, question)


def _answers(piece: Piece, question: Question) -> bool:
    """It is quoted as evidence, or has a fact that the evidence lacks."""
    quoted = [p for p in pieces_of(piece.passage) if any(quotes(quote, p) for quote in question.evidence)]
    said = " ".join(p.text for p in quoted).lower()
    lacking = [fact for group in question.facts if not any(fact in said for fact in group) for fact in group]
    return piece in quoted or (bool(quoted) and any(fact in piece.text.lower() for fact in lacking))


def covered(cases: list[Case], searcher: Searcher) -> Examples:
    for question, topic in cases:
        search = searcher.search(question.question, topic)
        yield coverage_features(search, weigh(search, searcher), searcher.index), bool(question.answerable)


def fit(examples: list[tuple[Features, bool]]) -> dict[str, float]:
    names = list(examples[0][0])
    values = np.array([[features[name] for name in names] for features, _ in examples])
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    model = LogisticRegression(C=_REGULARISATION, max_iter=1000)
    model.fit((values - mean) / spread, [label for _, label in examples])
    weights = model.coef_[0] / spread
    fitted = {"bias": model.intercept_[0] - weights @ mean, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 4) for name, weight in fitted.items()}


def tuning_questions(folder: str = "") -> list[Question]:
    return [
        question for path in sorted((CORPUS / "tuning" / folder).glob("*.jsonl")) for question in read_questions(path)
    ]


def fit_scorers(models: Models, material: Path | None) -> Scorers:
    """`material` is a TUTOR_HOME that holds what `tuning/added/` asks about. Without it, only the scorers
    with cards are fitted again."""
    with TemporaryDirectory() as empty:
        uncovered = [question for question in tuning_questions("added") if not question.answerable]
        sets = [(Settings(home=Path(empty)), tuning_questions() + uncovered, 1)]
        if material:
            sets.append((Settings(home=Path(empty), use_cards=False), tuning_questions(), 1))
            sets.append((Settings(home=material), tuning_questions("added"), _ADDED_WEIGHT))
        searchers = [Tutor(settings, models=models).searcher for settings, _, _ in sets]
    scorers = _Untrained()
    stages: list[tuple[str, Callable[[list[Case], Searcher], Examples], bool]] = [
        ("right passage", right_passage, False),  # first passes, so that topics can be found
        ("answers it", answers_it, False),
        ("follows up", follows_up, True),
        ("right passage", right_passage, True),
        ("answers it", answers_it, True),
        ("covered", covered, True),
    ]
    for decision, examples_for, with_history in stages:
        models.report(f"Fitting “{decision}”")
        examples: dict[str, list[tuple[Features, bool]]] = defaultdict(list)
        for loaded, (_, questions, weight) in zip(searchers, sets, strict=True):
            searcher = Searcher(loaded.index, loaded.embedder, loaded.reranker, scorers)
            cases = [(q, _topic(q.history, searcher)) for q in questions if with_history or not q.history]
            for features, label in examples_for(cases, searcher):
                # Cards are judged on the book alone: added material may answer what the book cannot.
                if "card" not in features or not searcher.index.has_added:
                    examples[scorer_name(decision, features)] += [(features, label)] * weight
        scorers.weights |= {name: fit(own) for name, own in examples.items() if material or name != decision}
    return scorers


def _topic(history: list[str], searcher: Searcher) -> Topic | None:
    topic = None
    for message in history:
        search = searcher.search(message, topic)
        said = tuple(piece.text for piece in choose(search, weigh(search, searcher)))
        topic = search.query.next_topic(search.hits[0].passage, said)
    return topic


def build_index(models: Models) -> None:
    texts = book_texts(load_book())
    cached_vectors(texts, models.embedder(), INDEXES, models.report)
    for stale in set(INDEXES.glob("*.npz")) - {INDEXES / index_name(texts)}:
        stale.unlink()


if __name__ == "__main__":
    shared = Models(Settings(), print)
    build_index(shared)
    # Each stage of the fit repeats the searches before it.
    for encoder in (shared.embedder(), shared.reranker()):
        encoder.network.remember()
    weights = Scorers().weights | fit_scorers(shared, Path(sys.argv[1]) if sys.argv[1:] else None).weights
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
