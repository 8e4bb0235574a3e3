"""Hybrid search: BM25 and vectors, fused by RRF, re-ranked by a cross-encoder."""

import re
from dataclasses import dataclass

import numpy as np

from tutor.ingest.blocks import passage_blocks
from tutor.ingest.book import bare
from tutor.models.encoders import Embedder, Reranker
from tutor.records import Passage, Placing, Source
from tutor.retrieval.fusion import rrf
from tutor.retrieval.index import Index
from tutor.retrieval.query import Query, QueryReader, Topic
from tutor.retrieval.scope import scope_of
from tutor.retrieval.scorers import Features, Scorers
from tutor.retrieval.terms import labels, terms
from tutor.retrieval.vectors import nearest

KEEP = 5
WIDE = 50
RERANKED = 10
RERANKED_WHEN_UNSURE = 20
_CARD_FAVOURITES = 3
_MIN_CARD_SIMILARITY = 0.25
_CLOSE_CARD = 0.4
_DECISIVE_CARD = 0.6
_READ_CHARACTERS = 600
_READ_CHARACTERS_OF_ADDED = 280

Stages = dict[str, dict[int, float]]
"""Each stage's scores by row, best first."""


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
        logits = self.reranker.score(query.text, [self._extract(query, passages[row]) for row in rows])
        stages["cross_encoder"] = _best_first(dict(zip(rows, logits.tolist(), strict=True)))
        features = {row: self._features(query, row, bm25, stages) for row in rows}
        chances = {row: self.scorers.chance("right passage", features[row]) for row in rows}
        named = {row: 1.0 for row in rows if _is_named_by(query.text, passages[row])}
        stages["final"] = _best_first(chances | named)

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

    def _extract(self, query: Query, passage: Passage) -> str:
        """The part of a passage that the cross-encoder reads. Its time grows with every word."""
        pieces = [piece for block in passage_blocks(passage.text) for piece in block.pieces]
        wanted = query.terms
        match = [self.index.keywords.share_found(wanted, set(terms(piece))) for piece in pieces]
        limit = _READ_CHARACTERS if passage in self.index.cards_of else _READ_CHARACTERS_OF_ADDED
        kept, size = [], 0
        for position in sorted(range(len(pieces)), key=lambda position: -match[position]):
            if size < limit:
                kept.append(position)
                size += len(pieces[position])
        return f"{passage.heading}. " + " ".join(pieces[position] for position in sorted(kept)).replace("**", "")

    def _features(self, query: Query, row: int, bm25: np.ndarray, stages: Stages) -> Features:
        index, passage = self.index, self.index.passages[row]
        logits, cosine = stages["cross_encoder"], float(index.vectors[row] @ query.vector)
        features = {
            "cross-encoder": logits[row],
            "cross-encoder behind best": logits[row] - max(logits.values()),
            "cosine": cosine,
            "cosine behind best": cosine - max(stages["vectors"].values()),
            "bm25 share of best": bm25[row] / (max(stages["bm25"].values(), default=0) + 1),
            "terms found": index.keywords.share_found(query.terms, set(terms(passage.searchable))),
            "terms in heading": index.keywords.share_found(query.terms, set(terms(passage.heading))),
            "named": float(bool(set(labels(query.text)) & set(labels(passage.section)))),
            "on topic": float(query.topic is not None and query.topic.passage.headings == passage.headings),
        }
        if cards := index.cards_of.get(passage):
            closest = np.sort(query.card_similarity[cards])[::-1]
            features |= {
                "card": closest[0],
                "card behind best": closest[0] - query.card_similarity.max(),
                "next cards behind best": closest[:3].mean() - query.card_similarity.max(),
                "card's very words": index.cards.same_words(query.terms, cards),
                "card words": query.card_keywords[cards].max() / (query.card_keywords.max() + 1),
            }
        return features


def _is_named_by(text: str, passage: Passage) -> bool:
    """Whether the text is just this passage's label ("Step 8") or one of its identifiers (`l1_ratio`)."""
    name = text.strip(" `?")
    if re.fullmatch(r"[\w.]*_[\w.]*", name):
        return name in passage.text
    return any(labels(heading)[:1] == [bare(name)] for heading in passage.headings)


def _best_first(scores: dict[int, float]) -> dict[int, float]:
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def _placings(row: int, stages: Stages) -> dict[str, Placing]:
    return {
        name: Placing(list(ranked).index(row) + 1, round(ranked[row], 4))
        for name, ranked in stages.items()
        if row in ranked
    }
