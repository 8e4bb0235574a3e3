import pytest

from tutor.capstone.runs.book import book_code
from tutor.capstone.runs.listings import LISTINGS
from tutor.config import CORPUS

BOOKS_RESULTS = {
    "run batchnorm": "[[-1.22, -1.22], [0.0, 0.0], [1.22, 1.22]]",
    "run entropy": "= 1.000",
    "run entropy with 90/10": "= 0.469",
    "run entropy with [1.0, 0.0]": "= 0.000",
    "run bpe": "n e w est</w> | w i d est</w>",
    "run the KV cache example": "= 5,050",
    "run lora": "65,536 (0.39%)",
    "run dpo": "= 0.598",
    "run dpo with margin -2": "= 0.798",
    "run rrf": "[a, c, b, d]",
    "run S8": "w = 2.77, b = 4.21",
    "run S9": "Cat attends 64% to itself, 36% to dog.",
    "run S10": "(1, 5, 64) -> (1, 5, 64)",
}
OWN_RESULTS = {
    "entropy of 70/30": "= 0.881",
    "LoRA size at r=16": "131,072 (0.78%)",
    "KV cache for 500 tokens": "125,250",
    "DPO loss for chosen=-1 ref_chosen=-2 rejected=-5 ref_rejected=-2": "= 0.513",
    "RRF of [x, y] and [y, z]": "[y, x, z]",
    "batchnorm of 1, 1, 4": "[-0.71, -0.71, 1.41]",
    'BPE on "banana" with 2 merges': "ban an a </w>",
}


def working(reply):
    return reply.text.partition("```output")[2]


@pytest.mark.parametrize(("message", "result"), BOOKS_RESULTS.items())
def test_the_books_numbers_give_the_books_results(tutor, message, result):
    assert result in working(tutor.ask(message))


@pytest.mark.parametrize(("message", "result"), OWN_RESULTS.items())
def test_the_learners_numbers_are_computed_and_cited_outside_the_chat_too(tutor, message, result):
    reply = tutor.ask(message)
    assert result in working(reply)
    assert [source.passage.document for source in reply.cited] == ["Supplement"]


def test_a_follow_up_computes_the_topic_with_new_numbers(tutor):
    assert "262,144" in working(tutor.ask("what about r=32?", ["explain LoRA"]))


def test_impossible_numbers_are_explained(tutor):
    assert tutor.ask("entropy of 0.7/0.7").text == "Those shares add up to 1.4, not 1."


@pytest.mark.parametrize("name", "ABD")
def test_an_option_is_the_very_listing_in_the_corpus(name):
    assert f"```python\n{LISTINGS[name].code}\n```" in (CORPUS / "capstone.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["batchnorm", "s8", "s10"])
def test_an_example_runs_the_books_code_where_there_is_some(name):
    assert len(code := book_code(LISTINGS[name].heading)) > 100
    assert code in LISTINGS[name].code
