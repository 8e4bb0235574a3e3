"""Hybrid search: BM25 and vectors, fused by RRF, re-ranked by a cross-encoder."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tutor.ingest.blocks import passage_blocks
from tutor.ingest.book import bare
from tutor.models.encoders import Embedder, Reranker
from tutor.records import Passage, Placing, Source
from tutor.retrieval.fusion import rrf
from tutor.retrieval.index import Index, searchable
from tutor.retrieval.query import Query, QueryReader, Topic
from tutor.retrieval.scorers import Features, Scorers
from tutor.retrieval.terms import labels, terms
from tutor.retrieval.vectors import nearest

KEEP = 5
WIDE = 50
RERANKED = 8
_CARD_FAVOURITES = 3
_READ_CHARACTERS = 600


@dataclass(frozen=True)
class Hit:
    source: Source
    features: Features
    chance: float
    """That this passage answers the question, if any does."""

    @property
    def passage(self) -> Passage:
        return self.source.passage


@dataclass(frozen=True)
class Search:
    query: Query
    hits: list[Hit]
    rankings: dict[str, list[Passage]]
    """Each stage's own order."""

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(hit.source for hit in self.hits)

    @property
    def names_passage(self) -> bool:
        return _is_named_by(self.query.text, self.hits[0].passage)


class Searcher:
    def __init__(self, index: Index, embedder: Embedder, reranker: Reranker, scorers: Scorers) -> None:
        self.index, self.embedder, self.reranker, self.scorers = index, embedder, reranker, scorers
        self.reader = QueryReader(index, embedder, scorers)

    def search(self, question: str, topic: Topic | None = None, top: int = KEEP) -> Search:
        query = self.reader.read(question, topic)
        passages, wide = self.index.passages, max(WIDE, top)
        bm25 = self.index.keywords.scores(query.terms)
        stages = {
            "bm25": {int(row): float(bm25[row]) for row in np.argsort(-bm25)[:wide] if bm25[row] > 0},
            "vectors": nearest(self.index.vectors, query.vector, wide),
        }
        if self.index.cards_of:
            stages["cards"] = self._by_cards(query)
        stages["rrf"] = rrf(stages.values())

        rows = self._candidates(query, stages, max(RERANKED, top))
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
        return Search(query, hits, {name: [passages[row] for row in ranked] for name, ranked in stages.items()})

    def _by_cards(self, query: Query) -> dict[int, float]:
        """Passages by their closest study card: a way in for a learner who lacks the book's words."""
        cards = enumerate(self.index.cards_of.values())
        return _best_first({row: float(query.card_similarity[own].max()) for row, own in cards if own})

    def _candidates(self, query: Query, stages: Mapping[str, dict[int, float]], count: int) -> list[int]:
        """The head of the fused list, but never without a stage's own favourite or the current topic."""
        favourites = [row for ranked in stages.values() for row in list(ranked)[:1]]
        on_topic = [row for row in stages["rrf"] if query.topic and self.index.passages[row] == query.topic.passage]
        by_cards = list(stages.get("cards", {}))[:_CARD_FAVOURITES]
        return list(dict.fromkeys([*favourites, *on_topic, *by_cards, *stages["rrf"]]))[:count]

    def _extract(self, query: Query, passage: Passage) -> str:
        """The part of a passage that the cross-encoder reads. Its time grows with every word."""
        pieces = [piece for block in passage_blocks(passage.text) for piece in block.pieces]
        wanted = query.terms
        match = [self.index.keywords.share_found(wanted, set(terms(piece))) for piece in pieces]
        kept, size = [], 0
        for position in sorted(range(len(pieces)), key=lambda position: -match[position]):
            if size < _READ_CHARACTERS:
                kept.append(position)
                size += len(pieces[position])
        return f"{passage.heading}. " + " ".join(pieces[position] for position in sorted(kept)).replace("**", "")

    def _features(self, query: Query, row: int, bm25: np.ndarray, stages: Mapping[str, dict[int, float]]) -> Features:
        index, passage = self.index, self.index.passages[row]
        logits, cosine = stages["cross_encoder"], float(index.vectors[row] @ query.vector)
        features = {
            "cross-encoder": logits[row],
            "cross-encoder behind best": logits[row] - max(logits.values()),
            "cosine": cosine,
            "cosine behind best": cosine - max(stages["vectors"].values()),
            "bm25 share of best": bm25[row] / (bm25.max() + 1),
            "terms found": index.keywords.share_found(query.terms, set(terms(searchable(passage)))),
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


def _placings(row: int, stages: Mapping[str, dict[int, float]]) -> dict[str, Placing]:
    return {
        name: Placing(list(ranked).index(row) + 1, round(ranked[row], 4))
        for name, ranked in stages.items()
        if row in ranked
    }
