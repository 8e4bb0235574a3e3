"""An excerpt must mean what it means in the book."""

from tutor.answering.context import with_context
from tutor.answering.evidence import pieces_of
from tutor.answering.excerpt import excerpt
from tutor.records import Passage


def pieces(text):
    return pieces_of(Passage("notes", ("Topic",), text))[1:]


def test_a_back_reference_brings_its_antecedent():
    _, antecedent, reference = pieces("Cats sleep. Dogs bark and bite. Training fixes both problems.")
    assert with_context(reference) == [antecedent, reference]


def test_a_checklist_is_quoted_whole():
    items = pieces("- [ ] Train it.\n- [ ] Test it.\n- [ ] Write it up.")
    assert with_context(items[1]) == list(items)


def test_output_is_not_left_under_an_unrelated_sentence():
    claim, lead_in, output = pieces("A guess scores 0.1.\n\nA real model gives:\n\n```output\n0.9\n```")
    assert "worked example" in excerpt([claim, output])
    assert "worked example" not in excerpt([lead_in, output])
