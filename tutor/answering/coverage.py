"""Decides whether the material answers a question at all."""

import re

import numpy as np

from tutor.answering.evidence import Evidence
from tutor.records import Gap
from tutor.retrieval.index import Index, searchable
from tutor.retrieval.scorers import Features
from tutor.retrieval.search import Search
from tutor.retrieval.terms import terms

MIN_CHANCE = 0.5


def coverage_features(search: Search, evidence: list[Evidence], index: Index) -> Features:
    query, best = search.query, search.hits[0]
    own_terms = list(dict.fromkeys(terms(query.question)))
    in_passage = set(terms(searchable(best.passage)))
    unknown = [term for term in own_terms if term not in index.keywords]
    features = {
        "passage": best.chance,
        "cross-encoder": best.features["cross-encoder"],
        "cosine": best.features["cosine"],
        "piece": evidence[0].chance,
        "piece cross-encoder": max(item.features["cross-encoder"] for item in evidence),
        "terms in passage": index.keywords.share_found(own_terms, in_passage) if own_terms else 1.0,
        "terms in heading": best.features["terms in heading"],
        "unknown terms": len(unknown) / (len(own_terms) or 1),
        "terms": float(np.log1p(len(own_terms))),
        "follow-up": float(query.topic is not None),
    }
    if cards := index.cards_of.get(best.passage):
        gap_similarity = np.sort(index.gaps.similarity(query.vector))[::-1]
        gap_words = index.gaps.keywords.scores(query.terms).max()
        in_cards = in_passage.union(*(index.cards.terms[card] for card in cards))
        never_asked = [term for term in unknown if term not in index.cards.keywords]
        features |= {
            "card": best.features["card"],
            "best cards": float(np.sort(query.card_similarity)[-3:].mean()),
            "gap": float(gap_similarity[0]),
            "best gaps": float(gap_similarity[:3].mean()),
            "card words": float(np.log1p(query.card_keywords[cards].max())),
            "gap words": float(np.log1p(gap_words)),
            "terms in cards": index.keywords.share_found(own_terms, in_cards) if own_terms else 1.0,
            "terms in no card": len(never_asked) / (len(own_terms) or 1),
            "terms only in gaps": float(any(term in index.gaps.keywords for term in never_asked)),
            "names a gap": float(any(is_named(gap, query.question) for gap in index.book.gaps)),
        }
    return features


def is_named(gap: Gap, question: str) -> bool:
    words = f" {_plain(question)} "
    return any(f" {_plain(name)}{ending} " in words for name in gap.names for ending in ("", "s"))


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.lower()).strip()
