from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutor.capstone.run_skill import RunSkill
from tutor.capstone.runs.listings import LISTINGS
from tutor.capstone.runs.pasted import find_paste
from tutor.capstone.runs.requests import read_requests
from tutor.capstone.runs.values import defaults, read_changes, with_changes
from tutor.config import CORPUS
from tutor.errors import TutorError
from tutor.ingest.book import load_book
from tutor.storage import read_json_lines
from tutor.turns import Conversation, Turn


def understood(message, last=None):
    requests = read_requests(message, LISTINGS.get(last), just_ran=bool(last))
    return [(request.listing.name, read_changes(request.listing.code, request.typed)) for request in requests]


def is_taken(message):
    return RunSkill().respond(Turn(message, (), Conversation(interactive=True), None, None, None, None)) is not None


@pytest.mark.parametrize(
    ("message", "name", "changes"),
    [
        ("run option A", "A", {}),
        ("run a", "A", {}),
        ("can u run the moons one with lr 5", "B", {"lr": 5}),
        ("rerun option b with 32 hidden units and a learning rate of 1e-2", "B", {"hidden": 32, "lr": 0.01}),
        ("run B --set lr=5 --set epochs=10", "B", {"lr": 5, "epochs": 10}),
        ("Could you run the MNIST CNN please?", "C", {}),
        ("run D d=16", "D", {"d": 16}),
        ("run the BPE example", "bpe", {}),
        ("entropy of 70/30", "entropy", {"p": [70, 30]}),
        ("entropy with p=0.5,0.3,0.2", "entropy", {"p": [0.5, 0.3, 0.2]}),
        ("entropy of 1/4, 3/4", "entropy", {"p": [0.25, 0.75]}),
        ("entropy of 8 cats and 2 dogs", "entropy", {"p": [8, 2]}),
        ("entropy for 3 out of 10", "entropy", {"p": [3, 7]}),
        ("what is the entropy of a node with 10 samples, 7 positive and 3 negative", "entropy", {"p": [7, 3]}),
        ("LoRA size at r=16", "lora", {"r": 16}),
        ("how many weights does LoRA train with rank 4 on a 1024x1024 layer?", "lora", {"r": 4, "d": 1024}),
        ("KV cache for 1,000 tokens", "kv-cache", {"tokens": 1000}),
        ("DPO loss with β 0.5 and margin -3", "dpo", {"beta": 0.5, "margin": -3}),
        ("rrf of [a, b] and [b, c]", "rrf", {"lists": [["a", "b"], ["b", "c"]]}),
        ("RRF score for ranks 1 and 3", "rrf", {"ranks": [1, 3]}),
        ("batchnorm of 2, 4 and 6", "batchnorm", {"x": [2, 4, 6]}),
        ("BPE on hug×10 box x5 with 3 merges", "bpe", {"corpus": {"hug": 10, "box": 5}, "merges": 3}),
        ("attention for [1, 2] and [0, 1]", "s9", {"cat": [1, 2], "dog": [0, 1]}),
        ("TinyAttention with d_model=128 and 4 heads", "s10", {"d_model": 128, "num_heads": 4}),
    ],
)
def test_ordinary_words_name_a_listing_and_its_values(message, name, changes):
    assert understood(message) == [(name, changes)]


def test_one_message_can_ask_for_several():
    assert [name for name, _ in understood("run option A, then B, C and D")] == list("ABCD")
    assert understood("run all four options") == understood("run A, B, C and D")
    both = understood("the entropy of 70/30 and LoRA's size at r=16")
    assert both == [("entropy", {"p": [70, 30]}), ("lora", {"r": 16})]


def test_a_follow_up_needs_no_name():
    assert understood("now with lr 5", "B") == [("B", {"lr": 5})]
    for message in ("now C", "and the mnist one", "do c too", "ok, option C next"):
        assert (understood(message, "B"), understood(message)) == ([("C", {})], [])
    assert understood("same for A with lr 5", "B") == [("A", {"lr": 5})]
    assert understood("attention", "B") == understood("why B?", "A") == understood("B data?", "A") == []
    assert understood("again", "D") == [("D", {})]
    assert understood("is lr 5 ok?", "B") == understood("why lr 5?", "B") == understood("step 8", "entropy") == []


@pytest.mark.parametrize(
    "message",
    [
        "how do I run option A?",
        "can I run option C without a GPU?",
        "what happens if I run B with lr 5?",
        "don't run option A",
        "run option A or B?",
        "run a quiz",
        "run model.eval() before testing?",
        "entropy of 90/10",
        "LoRA size at r=8",
        "KV cache for 100 tokens",
        "is r=16 a good rank for LoRA?",
        "how much memory does the KV cache need for 4096 tokens",
        "cross-entropy of 0.7/0.3",
        "what is an entropy of 0.47",
        "entropy on day 5 and 6",
        'what does "merge" do in BPE',
        "batchnorm mean 0 and 1 std",
        "does RRF rank from 0 or 1",
        "how do I run this?\n```python\nprint(1)\n```",
        "do not run this:\n```python\nprint(1)\n```",
        "what is this?\n```python\n# run this\nprint('run this')\n```",
    ],
)
def test_a_question_runs_nothing(message):
    assert not is_taken(message)


def test_no_question_about_the_book_is_taken():
    rows = [row for path in (CORPUS / "tuning").glob("*.jsonl") for _, row in read_json_lines(path)]
    asks = [ask for card in load_book().cards for ask in (card.question, *card.asks)]
    asks += [ask for gap in load_book().gaps for ask in gap.asks] + [row.get("question", "") for row in rows]
    assert len(asks) > 1000
    assert [ask for ask in asks if is_taken(ask)] == []


@pytest.mark.parametrize(
    "message",
    [
        "run this:\n```python\nx = 2\nprint(x)\n```",
        "```\nx = 2\nprint(x)\n```\ncan you run it?",
        "Here is my try. Please run this code\nx = 2\nprint(x)",
        "run this:\r\n    x = 2\r\n    print(x)",
        "x = 2\nprint(x)\n\nrun it please",
        "run this:\n>>> x = 2\n>>> print(x)\n2",
    ],
)
def test_code_is_found_however_it_is_pasted(message):
    paste = find_paste(message)
    assert (paste.code, paste.asks_to_run) == ("x = 2\nprint(x)", True)


@given(st.sampled_from(["run B with ", "entropy of ", "rrf ", "batchnorm of ", "bpe on "]), st.text("01.,/[]-e% lr=x'"))
def test_any_typing_is_understood_or_explained(start, rest):
    with suppress(TutorError):
        for name, changes in understood(start + rest):
            assert changes.items() <= defaults(with_changes(LISTINGS[name].code, changes)).items()


@pytest.mark.parametrize("value", ["", "nan", "1e999", "1.5", "0", "__import__('os')", "[1]"])
def test_a_value_of_the_wrong_kind_is_refused(value):
    with pytest.raises(TutorError, match="hidden must be a whole number"):
        read_changes(LISTINGS["B"].code, {"hidden": value})
