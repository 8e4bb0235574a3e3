"""Weighs each sentence, row and line of the best passages as an answer to the question."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tutor.ingest.blocks import Block, passage_blocks
from tutor.ingest.book import EDITORS_NOTE, bare
from tutor.records import Passage
from tutor.retrieval.query import Query
from tutor.retrieval.scorers import Features
from tutor.retrieval.search import Hit, Search, Searcher
from tutor.retrieval.terms import terms

_PASSAGES = 3
_MIN_SHARE_OF_BEST = 0.08
_READ_CLOSELY = 14
_CODE_WORDS = re.compile(r"\b(code|snippet|listing|lines?|syntax|implement\w*|pytorch|call|command)s?\b", re.I)
_CODE_TEXT = re.compile(r"\w_\w|[a-z]\.[a-z]{2}|\w[(\[]|[=@`]|[a-z][A-Z][a-z]|\b[a-zA-Z]{1,2}\d\b")


@dataclass(frozen=True)
class Piece:
    """A sentence, table row, statement or heading, and its place in a passage."""

    passage: Passage
    block: Block
    place: tuple[int, int]
    text: str

    @property
    def is_solution(self) -> bool:
        return self.passage.holds_solution and self.block.kind == "code"

    @property
    def standalone(self) -> str:
        """With the label or the column names that give it meaning."""
        if self.block.kind == "table":
            names, cells = (row.strip("| ").split("|") for row in (self.block.opener.split("\n")[0], self.text))
            return "; ".join(f"{name.strip()}: {cell.strip()}" for name, cell in zip(names, cells, strict=False))
        text = f"{self.block.label} {self.text}" if self.place[1] else self.text
        return " ".join((text if self.block.kind == "code" else text.replace("**", "")).split())


@dataclass(frozen=True)
class Evidence:
    piece: Piece
    features: Features
    chance: float


@lru_cache(maxsize=512)
def pieces_of(passage: Passage) -> tuple[Piece, ...]:
    blocks = [Block("heading", passage.heading), *passage_blocks(passage.text)]
    return tuple(
        Piece(passage, block, (number, position), text)
        for number, block in enumerate(blocks)
        for position, text in enumerate(block.pieces)
        if not text.startswith(EDITORS_NOTE)
    )


def quotes(quotation: str, piece: Piece) -> bool:
    """Whether a quotation is part of this piece, or spans it."""
    quoted, own = bare(quotation), bare(piece.text)
    return quoted in own or (len(own) > 12 and own in quoted)


def asks_for_code(question: str) -> bool:
    return bool(_CODE_WORDS.search(question) or _CODE_TEXT.search(question))


def weigh(search: Search, searcher: Searcher) -> list[Evidence]:
    """The likeliest pieces, best first."""
    query = search.query
    hits = [hit for hit in search.hits[:_PASSAGES] if hit.chance >= _MIN_SHARE_OF_BEST * search.hits[0].chance]
    candidates = [(piece, _features(piece, hit, search, searcher)) for hit in hits for piece in pieces_of(hit.passage)]
    candidates = sorted(candidates, key=lambda candidate: -_promise(candidate[1]))[:_READ_CLOSELY]
    texts = [f"{piece.passage.heading}. {piece.standalone}" for piece, _ in candidates]
    logits = searcher.reranker.score(query.text, texts)
    evidence = []
    for (piece, features), logit in zip(candidates, logits.tolist(), strict=True):
        features = {
            **features,
            "cross-encoder": logit,
            "cross-encoder behind best": logit - float(logits.max()),
        }
        evidence.append(Evidence(piece, features, searcher.scorers.chance("answers it", features)))
    return sorted(evidence, key=lambda item: -item.chance)


def _promise(features: Features) -> float:
    """A rough score, to choose the pieces that the cross-encoder reads."""
    return features["passage"] / 4 + features["terms"] + features.get("card votes", 0) + features["opens"] / 4


def _features(piece: Piece, hit: Hit, search: Search, searcher: Searcher) -> Features:
    query, keywords = search.query, searcher.index.keywords
    own, heading = set(terms(piece.standalone)), set(terms(piece.passage.heading))
    specific = [term for term in terms(query.question) if term not in heading]
    is_code, is_heading = piece.block.kind == "code", piece.block.kind == "heading"
    features = {
        "passage": math.log(hit.chance / search.hits[0].chance),
        "terms": keywords.share_found(query.terms, own),
        "specific terms": keywords.share_found(specific, own),
        "opens": float(piece.place[0] == 1),
        "opens, and the question is broad": float(piece.place[0] == 1 and not specific),
        "said before": float(query.topic is not None and piece.text in query.topic.said),
        "heading": float(is_heading),
        "code": float(is_code),
        "code, as asked": float(is_code and asks_for_code(query.question)),
        "length": math.log(1 + len(piece.text.split())),
    }
    if cards := searcher.index.cards_of.get(piece.passage):
        book_cards = searcher.index.book.cards
        cites = np.array([_cited_by(piece, tuple(book_cards[card].support)) for card in cards])
        features |= _card_features(query, cards, cites)
    return features


@lru_cache(maxsize=50_000)
def _cited_by(piece: Piece, support: tuple[str, ...]) -> float:
    """1 for a card's main quotation, a little less for its others."""
    return max((1 if position == 0 else 0.7) * quotes(quote, piece) for position, quote in enumerate(support))


def _card_features(query: Query, cards: list[int], cites: np.ndarray) -> Features:
    similarity = (query.card_similarity[cards] + query.alone.card_similarity[cards]) / 2
    words = query.card_keywords[cards] / (query.card_keywords[cards].max() + 1)
    votes = np.exp(15 * (similarity + words / 6))
    return {
        "card": float((similarity - similarity.max())[cites > 0].max(initial=-0.3)),
        "card words": float((words * cites).max()),
        "card votes": float(votes @ cites / votes.sum()),
    }
