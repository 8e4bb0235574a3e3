"""Search over the learner's own material, with the real models."""

import numpy as np
import pytest

from tutor.conversation import Tutor
from tutor.errors import TutorError
from tutor.ingest.book import load_book
from tutor.library.store import Library
from tutor.records import Passage
from tutor.turns import Conversation

PCA = "PCA computes the principal components as the eigenvectors of the covariance matrix of the centred data."
CACHE = "In our lab the KV cache is limited to 512 tokens on the shared server."


@pytest.fixture
def add(home, models):
    def add_file(name, heading, text, page=None):
        passage = Passage("", (heading,), text, page)
        vectors = list(np.asarray(models.embedder().embed([passage.searchable])))
        by_text = {passage.searchable: vectors[0]}
        Library(home).put([(home.parent / name, text, [passage])], by_text, models.embedder().name)

    return add_file


@pytest.fixture
def own_tutor(home, models):
    return Tutor(models=models)


def test_what_the_book_only_names_becomes_an_answer_with_a_page(own_tutor, add, home):
    question, conversation = "how does PCA find its components?", Conversation()
    assert own_tutor.ask(question).declined
    add("main.pdf", "Dimensionality reduction", PCA, page=380)
    *_, reply = own_tutor.reply(question, conversation)
    assert reply.markdown.endswith(f"{PCA}\n\nSource: main.pdf › Dimensionality reduction, p. 380")
    assert PCA in own_tutor.ask("what is on page 380?").text
    Library(home).remove(["main.pdf"])
    *_, reply = own_tutor.reply("and what are they?", conversation)
    assert all(source.passage in load_book().passages for source in reply.sources)


def test_a_question_can_be_limited_to_one_source(own_tutor, add):
    add("lab.md", "Servers", CACHE)
    for reply in (
        own_tutor.ask("how big is the KV cache?", source="lab.md"),
        own_tutor.ask("in lab.md, how big is the KV cache?"),
    ):
        assert [source.passage.document for source in reply.sources] == ["lab.md"]
        assert "512" in reply.text
    assert "512" not in own_tutor.ask("how big is the KV cache?", source="supplement").text


def test_an_unknown_or_ambiguous_source_is_named(own_tutor, add):
    add("a/lab.md", "Servers", CACHE)
    add("b/lab.md", "Maths", PCA)
    with pytest.raises(TutorError, match=r"a/lab\.md, b/lab\.md"):
        own_tutor.ask("what is PCA?", source="lab.md")
    with pytest.raises(TutorError, match="no source called"):
        own_tutor.ask("what is PCA?", source="other.md")


def test_no_word_of_a_removed_file_stays_on_disk(own_tutor, add, home):
    def files_holding_it():
        return [path.name for path in home.rglob("*") if path.is_file() and b"zorblax" in path.read_bytes()]

    add("notes.md", "Secrets", "The zorblax is kept in the second drawer.")
    own_tutor.load()
    assert len(files_holding_it()) == 2  # the library, and its keyword index
    Library(home).remove(["notes.md"])
    assert not files_holding_it()
