"""Hybrid search: BM25 and vectors, fused by RRF, re-ranked by a cross-encoder."""

from dataclasses import dataclass

import numpy as np

from tutor.models.encoders import Embedder, Reranker
from tutor.records import Passage, Placing, Source
from tutor.retrieval.fusion import rrf
from tutor.retrieval.index import Index
from tutor.retrieval.options import is_about_another_option
from tutor.retrieval.query import Query, QueryReader, Topic
from tutor.retrieval.reranking import Stages, extract, is_named_by, passage_features
from tutor.retrieval.scope import scope_of
from tutor.retrieval.scorers import Features, Scorers
from tutor.retrieval.vectors import nearest

KEEP = 5
WIDE = 50
RERANKED = 10
RERANKED_WHEN_UNSURE = 20
_CARD_FAVOURITES = 3
_MIN_CARD_SIMILARITY = 0.25
_CLOSE_CARD = 0.4
_DECISIVE_CARD = 0.6


@dataclass(frozen=True)
class Hit:
    source: Source
    features: Features
    chance: float
    """That this passage answers the question."""

    @property
    def passage(self) -> Passage:
        return self.source.passage


@dataclass(frozen=True)
class Search:
    query: Query
    hits: list[Hit]
    rankings: dict[str, list[Passage]]
    """Each stage's own order."""
    names_passage: bool
    """The question is the best passage's label, identifier or page."""

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(hit.source for hit in self.hits)


class Searcher:
    def __init__(self, index: Index, embedder: Embedder, reranker: Reranker, scorers: Scorers) -> None:
        self.index, self.embedder, self.reranker, self.scorers = index, embedder, reranker, scorers
        self.reader = QueryReader(index, embedder, scorers)

    def search(self, question: str, topic: Topic | None = None, top: int = KEEP, source: str = "") -> Search:
        scope = scope_of(question, source, self.index)
        query = self.reader.read(scope.question, topic)
        passages = self.index.passages
        bm25 = self.index.keywords.scores(query.terms)
        stages = self._first_stages(query, bm25, scope.rows, max(WIDE, top))
        stages["rrf"] = rrf(stages.values())

        rows = self._candidates(query, stages, max(self._how_many(stages), top))
        logits = self.reranker.score(query.text, [extract(passages[row], query, self.index) for row in rows])
        stages["cross_encoder"] = _best_first(dict(zip(rows, logits.tolist(), strict=True)))
        features = {row: passage_features(row, query, self.index, bm25, stages) for row in rows}
        chances = {row: self.scorers.chance("right passage", features[row]) for row in rows}
        named = {row: 1.0 for row in rows if is_named_by(query.text, passages[row])}
        ruled_out = {row: chances[row] / 1000 for row in rows if is_about_another_option(query.text, passages[row])}
        stages["final"] = _best_first(chances | ruled_out | named)

        hits = [
            Hit(Source(passages[row], _placings(row, stages)), features[row], chance)
            for row, chance in list(stages["final"].items())[:top]
        ]
        rankings = {name: [passages[row] for row in ranked] for name, ranked in stages.items()}
        return Search(query, hits, rankings, bool(named) or scope.is_page)

    def _first_stages(self, query: Query, bm25: np.ndarray, rows: list[int] | None, wide: int) -> Stages:
        index = self.index
        allowed = np.arange(len(index.passages)) if rows is None else np.array(rows)
        matching = allowed[bm25[allowed] > 0]
        close = nearest(index.vectors if rows is None else index.vectors[allowed], query.vector, wide)
        stages = {
            "bm25": {int(row): float(bm25[row]) for row in matching[np.argsort(-bm25[matching])[:wide]]},
            "vectors": {int(allowed[position]): cosine for position, cosine in close.items()},
        }
        # A passage's closest study card is a way in for a learner who lacks the book's words.
        by_card = {
            row: float(query.card_similarity[cards].max())
            for row, cards in enumerate(index.cards_of.values())
            if cards and (rows is None or row in rows)
        }
        if by_card := {row: similarity for row, similarity in by_card.items() if similarity > _MIN_CARD_SIMILARITY}:
            stages["cards"] = _best_first(by_card)
        return stages

    def _how_many(self, stages: Stages) -> int:
        """Added material needs a wider net, unless a study card has all but settled the matter."""
        is_sure = not self.index.has_added or max(stages.get("cards", {}).values(), default=0) > _DECISIVE_CARD
        return RERANKED if is_sure else RERANKED_WHEN_UNSURE

    def _candidates(self, query: Query, stages: Stages, count: int) -> list[int]:
        """The head of the fused list, but never without a stage's own favourite or the current topic."""
        favourites = [row for ranked in stages.values() for row in list(ranked)[:1]]
        topic = query.topic.passage if query.topic else None
        on_topic = [row for row in stages["rrf"] if self.index.passages[row] == topic]
        by_cards = [row for row, similarity in stages.get("cards", {}).items() if similarity > _CLOSE_CARD]
        return list(dict.fromkeys([*favourites, *on_topic, *by_cards[:_CARD_FAVOURITES], *stages["rrf"]]))[:count]


def _best_first(scores: dict[int, float]) -> dict[int, float]:
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def _placings(row: int, stages: Stages) -> dict[str, Placing]:
    return {
        name: Placing(list(ranked).index(row) + 1, round(ranked[row], 4))
        for name, ranked in stages.items()
        if row in ranked
    }
