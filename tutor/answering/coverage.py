"""Decides whether the material answers a question at all."""

import math

import numpy as np

from tutor.answering.evidence import Evidence
from tutor.ingest.book import spaced
from tutor.records import Gap
from tutor.retrieval.index import Index
from tutor.retrieval.scorers import Features
from tutor.retrieval.search import Search, Searcher
from tutor.retrieval.terms import terms

MIN_CHANCE = 0.55  # a wrong answer costs a learner more than a needless refusal
_GAPS_CHECKED = 8
_UNRELATED = 0.4


def is_covered(search: Search, evidence: list[Evidence], searcher: Searcher) -> bool:
    if search.names_passage or _names_a_subject(search, searcher.index):
        return True
    return searcher.scorers.chance("covered", coverage_features(search, evidence, searcher.index)) >= MIN_CHANCE


def _names_a_subject(search: Search, index: Index) -> bool:
    """It is just a heading's subject, or a study card's question, and so needs no weighing."""
    query, best = search.query, search.hits[0]
    if best.features.get("card's very words") == 1:
        return True
    own_terms = set(terms(query.question))
    if not own_terms or not own_terms <= set(terms(best.passage.heading)):
        return False
    in_book = best.passage in index.book.passages
    only_named = in_book and any(gap.kind != "detail" and is_named(gap, query.question) for gap in index.book.gaps)
    return not only_named


def coverage_features(search: Search, evidence: list[Evidence], index: Index) -> Features:
    query, best = search.query, search.hits[0]
    own_terms = list(dict.fromkeys(terms(query.question)))
    in_passage = set(terms(best.passage.searchable))
    unknown = [term for term in own_terms if term not in index.keywords]
    features = {
        "passage": math.log(best.chance),
        "cross-encoder": best.features["cross-encoder"],
        "cosine": best.features["cosine"],
        "piece": evidence[0].chance,
        "piece cross-encoder": max(item.features["cross-encoder"] for item in evidence),
        "terms in passage": index.keywords.share_found(own_terms, in_passage) if own_terms else 1.0,
        "terms in heading": best.features["terms in heading"],
        "unknown terms": len(unknown) / (len(own_terms) or 1),
        "unknown name": float(any(_is_unknown(word, index) for word in query.question.split()[1:])),
        "follow-up": float(query.topic is not None),
        "follow-up with unknown terms": (query.topic is not None) * len(unknown) / (len(own_terms) or 1),
        "terms found": float(np.log1p(len(in_passage.intersection(own_terms)))),
    }
    if cards := index.cards_of.get(best.passage):
        similarity = query.gap_similarity
        closest = np.argsort(-similarity)[:_GAPS_CHECKED]
        gap_similarity = np.maximum(similarity[closest], _UNRELATED)  # being far from every gap too earns nothing
        named = max((similarity[row] for row in closest if is_named(index.book.gaps[row], query.question)), default=0)
        gap_words = index.gaps.keywords.scores(query.terms).max()
        in_cards = in_passage.union(*(index.cards.terms[card] for card in cards))
        never_asked = [term for term in own_terms if index.is_unknown(term)]
        del features["follow-up with unknown terms"]  # the cards' words tell more
        features |= {
            "card": best.features["card"],
            "best cards": float(np.sort(query.card_similarity)[-3:].mean()),
            "gap": float(gap_similarity[0]),
            "best gaps": float(gap_similarity[:3].mean()),
            "card words": float(np.log1p(query.card_keywords[cards].max())),
            "gap words": float(np.log1p(gap_words)),
            "card's very words": index.cards.same_words(query.terms, cards),
            "gap's very words": index.gaps.same_words(query.terms, closest),
            "terms in cards": index.keywords.share_found(own_terms, in_cards) if own_terms else 1.0,
            "terms in no card": len(never_asked) / (len(own_terms) or 1),
            "follow-up with terms in no card": (query.topic is not None) * len(set(own_terms) - in_cards) ** 0.5,
            "terms only in gaps": float(any(term in index.gaps.keywords for term in never_asked)),
            "named gap ahead of cards": max(0.0, named - best.features["card"] + 0.15),
            "gap ahead of cards": max(0.0, float(gap_similarity[0] - query.card_similarity.max())),
            "terms": float(np.log1p(len(own_terms))),
            "card, asked alone": float(query.alone.card_similarity[cards].max()),
            "gap, asked alone": float(query.alone.gap_similarity.max()),
            "best card, asked alone": float(query.alone.card_similarity.max()),
            "terms more like gaps": _gap_lean(own_terms, index),
        }
    return features


def _is_unknown(word: str, index: Index) -> bool:
    """A name, going by its capitals, that neither the material nor any study card has."""
    whole = [] if word.islower() else terms(word)[:1]
    return any(index.is_unknown(term) for term in whole if term.isalpha())


def _gap_lean(own_terms: list[str], index: Index) -> float:
    """The log-odds, for the term that tells most, that a question which uses it is one of the gaps'."""
    gaps, cards = index.gaps.term_counts, index.cards.term_counts
    return max((math.log((gaps[term] + 1) / (cards[term] + 1)) for term in own_terms), default=0.0)


def is_named(gap: Gap, question: str) -> bool:
    words = f" {spaced(question)} "
    return any(f" {spaced(name)}{ending} " in words for name in gap.names for ending in ("", "s"))
