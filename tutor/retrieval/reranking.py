"""The close look at one candidate: what the cross-encoder reads of it, and what the last scorer weighs."""

import re

import numpy as np

from tutor.ingest.blocks import passage_blocks
from tutor.ingest.book import bare
from tutor.records import Passage
from tutor.retrieval.index import Index
from tutor.retrieval.query import Query
from tutor.retrieval.scorers import Features
from tutor.retrieval.terms import labels, terms

_READ_CHARACTERS = 600
_READ_CHARACTERS_OF_ADDED = 280

Stages = dict[str, dict[int, float]]
"""Each stage's scores by row, best first."""


def extract(passage: Passage, query: Query, index: Index) -> str:
    """The part of a passage that the cross-encoder reads. Its time grows with every word."""
    pieces = [piece for block in passage_blocks(passage.text) for piece in block.pieces]
    match = [index.keywords.share_found(query.terms, set(terms(piece))) for piece in pieces]
    limit = _READ_CHARACTERS if passage in index.cards_of else _READ_CHARACTERS_OF_ADDED
    kept, size = [], 0
    for position in sorted(range(len(pieces)), key=lambda position: -match[position]):
        if size < limit:
            kept.append(position)
            size += len(pieces[position])
    return f"{passage.heading}. " + " ".join(pieces[position] for position in sorted(kept)).replace("**", "")


def passage_features(row: int, query: Query, index: Index, bm25: np.ndarray, stages: Stages) -> Features:
    passage = index.passages[row]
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


def is_named_by(text: str, passage: Passage) -> bool:
    """Whether the text is just this passage's label ("Step 8") or one of its identifiers (`l1_ratio`)."""
    name = text.strip(" `?")
    if re.fullmatch(r"[\w.]*_[\w.]*", name):
        return name in passage.text
    return any(labels(heading)[:1] == [bare(name)] for heading in passage.headings)
