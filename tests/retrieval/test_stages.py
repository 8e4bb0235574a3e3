import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutor.records import silent
from tutor.retrieval.fusion import rrf
from tutor.retrieval.keywords import Bm25, KeywordIndex, term_weights
from tutor.retrieval.spelling import Speller
from tutor.retrieval.terms import terms
from tutor.retrieval.vectors import cached_vectors, nearest
from tutor.retrieval.words import index_words

documents = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=8)


def test_rrf_gives_the_books_example():
    fused = rrf([["a", "b", "c"], ["c", "a", "d"]])
    assert list(fused) == ["a", "c", "b", "d"]
    assert fused["a"] == pytest.approx(1 / 61 + 1 / 62)


@given(st.lists(documents, min_size=1, max_size=6), documents)
def test_inverted_scores_agree_with_rank_bm25(corpus, query):
    scores = KeywordIndex(term_weights(corpus)).scores(query)
    assert scores == pytest.approx(Bm25(corpus).get_scores(query))
    assert [score > 0 for score in scores] == [bool(set(query) & set(document)) for document in corpus]


@given(st.lists(st.text(), max_size=5))
def test_cached_words_equal_counted_ones(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("words")
    index_words(texts, folder)
    (cached, cached_uses), (counted, uses) = index_words(texts, folder), index_words(texts, None)
    query = terms(" ".join(texts))
    assert (cached.scores(query).tolist(), cached_uses) == (counted.scores(query).tolist(), uses)
    assert all(term in cached for term in query)


def test_identifiers_match_whole_and_by_part():
    assert {"l1_ratio", "ratio"} <= set(terms("l1_ratio"))
    assert "step8" in terms("see Step 8")
    assert terms("normalise") == terms("normalize")


def test_typos_are_corrected_but_real_words_and_names_are_not():
    speller = Speller(["vanishing gradients relu timing"])
    assert speller.correct("vanishng gradiants") == "vanishing gradients"
    assert speller.correct("tiling gelu RELO `gradiants`") == "tiling gelu RELO `gradiants`"


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_nearest_never_pads_a_small_index(platform, monkeypatch):
    monkeypatch.setattr("sys.platform", platform)
    assert list(nearest(np.eye(2, dtype="float32"), np.array([0.6, 0.8], "float32"), 50)) == [1, 0]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-40], lambda data: data[:300] + b"x" * 9 + data[309:]]
)
def test_a_damaged_index_repairs_itself(damage, models, tmp_path):
    first = cached_vectors(["a text"], models.embedder(), tmp_path, silent)
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert np.array_equal(cached_vectors(["a text"], models.embedder(), tmp_path, silent), first)
    assert np.load(path)["vectors"].shape == first.shape
