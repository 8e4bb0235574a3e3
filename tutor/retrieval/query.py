"""A learner's question, made ready for search: spelling corrected, and joined to the topic if it follows up."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tutor.ingest.book import short_title
from tutor.models.encoders import Embedder
from tutor.records import Passage
from tutor.retrieval.index import Index
from tutor.retrieval.options import OPTION, fits_any_option, spell_out_options
from tutor.retrieval.scorers import Features, Scorers
from tutor.retrieval.terms import WORD, labels, terms
from tutor.retrieval.vectors import cosines

_MAX_WORDS = 80
_MAX_TOPIC_WORDS = 6
_POINTS_BACK = re.compile(r"\b(it|its|that|this|they|them|their|those|these|mine|one|ones|there|too|else)\b", re.I)
_CARRIES_ON = re.compile(r"\W*(ok\W+)?(and|so|but|then|also|(what|how) (about|if))\b", re.I)
_AND_ANOTHER_OPTION = re.compile(rf"{_CARRIES_ON.pattern}( (for|in|with))? (?P<option>{OPTION.pattern})\W*", re.I)
_FUNCTION = re.compile(r"\b[A-Za-z]\w+(?:[._][A-Za-z]\w+)+")
_PLEASE_EXPLAIN = re.compile(
    r"^((can|could) (you|u) )?(please )?(explain|describe|define|teach me( about)?|tell me about)( to me)? "
    r"(?!how|why|what)",
    re.I,
)
_NEW_TOPIC = re.compile(
    r"^.{0,20}?\b((different|new|another|other|separate|next) (topic|question|subject)|unrelated( question)?"
    r"|(switching|changing|change of) (topics?|gears|the subject|subject)|moving on|never ?mind|forget that)\b\W*",
    re.I,
)


@dataclass(frozen=True)
class Topic:
    """What the conversation is about."""

    words: str
    passage: Passage
    said: tuple[str, ...] = ()
    """The pieces of the last answer. A follow-up usually wants something else."""

    @classmethod
    def of(cls, passage: Passage) -> "Topic":
        return cls(short_title(passage.heading), passage)


@dataclass(frozen=True)
class Query:
    question: str
    """The learner's own words, with typos corrected."""
    topic: Topic | None
    """Set only for a follow-up."""
    text: str
    """What is searched for."""
    vector: np.ndarray
    card_similarity: np.ndarray
    card_keywords: np.ndarray
    gap_similarity: np.ndarray
    unjoined: "Query | None" = None

    @property
    def alone(self) -> "Query":
        """Without the topic's words, which match all of its cards alike."""
        return self.unjoined or self

    @cached_property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(terms(self.text)))

    def next_topic(self, answered_from: Passage, said: tuple[str, ...]) -> Topic:
        """Keeps the question's words that the passage shares: those name the subject."""
        shared = set(terms(answered_from.searchable))
        words = [word for word in re.findall(r"[Oo]ption [a-dA-D]\b|[\w-]+", self.text) if shared & set(terms(word))]
        named = " ".join(list(dict.fromkeys(words))[:_MAX_TOPIC_WORDS])
        if not labels(named) and not set(terms(named)) & set(terms(answered_from.heading)):
            named = f"{Topic.of(answered_from).words} {named}"
        return Topic(named.strip(), answered_from, said)


class QueryReader:
    def __init__(self, index: Index, embedder: Embedder, scorers: Scorers) -> None:
        self._index, self._embedder, self._scorers = index, embedder, scorers

    def read(self, question: str, topic: Topic | None = None) -> Query:
        if announced := _NEW_TOPIC.match(question):
            question, topic = question[announced.end() :] or question, None
        words = question.split()
        if len(words) > _MAX_WORDS:  # a long paste has its question at one end or the other
            words = words[: _MAX_WORDS // 2] + words[-_MAX_WORDS // 2 :]
        corrected = self._index.speller.correct(" ".join(words))
        alone = self._query(spell_out_options(corrected, topic.words if topic else ""), None)
        # The topic's words would make a function that the material never uses look covered.
        names = terms(" ".join(_FUNCTION.findall(alone.question)))
        if any(name not in self._index.keywords for name in names):
            return alone
        if topic and OPTION.search(topic.words) and (other := _AND_ANOTHER_OPTION.fullmatch(alone.question)):
            return self._query(OPTION.sub(other["option"], topic.words), None)  # the last question, asked of it
        if topic and self._follows_up(alone, topic):
            return replace(self._query(alone.question, topic), unjoined=alone)
        return alone

    def _follows_up(self, alone: Query, topic: Topic) -> bool:
        if OPTION.search(topic.words) and self._index.cards_of:
            book = self._index.book
            if fits_any_option(alone.question, book.cards[int(alone.card_similarity.argmax())].section, book):
                return True
        return self._scorers.chance("follows up", self.follow_up_features(alone, topic)) > 0.5

    def _query(self, question: str, topic: Topic | None) -> Query:
        text = question
        if topic:  # "and option B?" replaces the option that the topic names
            subject = OPTION.sub("", topic.words) if OPTION.search(question) else topic.words
            text = f"{subject}: {question}".lstrip(": ")
        # "Explain" would otherwise outweigh a one-word subject, and match the section on writing explanations.
        vector = self._embedder.embed([_PLEASE_EXPLAIN.sub("what is ", text)])[0]
        cards, gaps = self._index.cards, self._index.gaps
        keywords = cards.keywords.scores(sorted(set(terms(text))))
        return Query(question, topic, text, vector, cards.similarity(vector), keywords, gaps.similarity(vector))

    def follow_up_features(self, alone: Query, topic: Topic) -> Features:
        index, keywords = self._index, self._index.keywords
        here = index.section_rows(topic.passage)
        topic_terms = {term for row in here for term in terms(index.passages[row].searchable)}
        bm25, similarity = keywords.scores(alone.terms), cosines(index.vectors, alone.vector)
        elsewhere = [keywords.rarity(term) for term in alone.terms if term in keywords and term not in topic_terms]
        short = len(WORD.findall(alone.question)) <= 12
        features = {
            "points back": float(short and bool(_POINTS_BACK.search(alone.question))),
            "carries on": float(bool(_CARRIES_ON.match(alone.question))),
            "terms": float(np.log1p(len(alone.terms))),
            "terms in topic": keywords.share_found(alone.terms, topic_terms) if alone.terms else 1.0,
            "terms from elsewhere": sum(elsewhere),
            "names another part": float(bool(set(labels(alone.question)) - topic_terms)),
            "best bm25": float(np.log1p(bm25.max())),
            "bm25 in topic": (bm25[here].max(initial=0) + 1) / (bm25.max() + 1),
            "best cosine": float(similarity.max()),
            "topic cosine": float(similarity[here].max(initial=0)),
        }
        if cards := [card for row in here for card in index.cards_of.get(index.passages[row], [])]:
            features["card"] = float(alone.card_similarity[cards].max())
            features["card's very words"] = index.cards.same_words(alone.terms, [int(alone.card_similarity.argmax())])
            features["best card"] = float(alone.card_similarity.max())
            features["card words"] = alone.card_keywords[cards].max() / (alone.card_keywords.max() + 1)
            features["best gap"] = float(alone.gap_similarity.max())
            features["unknown terms"] = sum(map(index.is_unknown, alone.terms)) / (len(alone.terms) or 1)
        return features
