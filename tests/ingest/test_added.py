import pytest
from documents import SENTENCE, passages_of
from hypothesis import given
from hypothesis import strategies as st

from tutor.ingest.added import split_blocks
from tutor.ingest.blocks import Block

LONGEST = 4000
ODD = {
    "one word": "x" * 50_000,
    "no full stop": " ".join(f"w{n}" for n in range(9000)),
    "no spaces": "".join(f"机器学习{n}。" for n in range(5000)),
    "one function": "```python\ndef f():\n" + "".join(f"    x = {n}\n" for n in range(4000)) + "```",
    "wide table": "|" + "head|" * 900 + "\n|" + "-|" * 900 + "\n|" + "cell|" * 900,
    "long heading": "# " + "word " * 5000,
    "quotation": "".join(f"> line {n}\n" for n in range(5000)),
    "formula": "$$" + "x+" * 9000 + "$$",
    "lead-ins": "".join(f"n{n}:\n\n" for n in range(3000)),
}


@pytest.mark.parametrize("kind", ODD)
def test_no_passage_is_very_long(kind):
    assert 0 < max(len(passage.searchable) for passage in passages_of("a.md", ODD[kind])) < LONGEST


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["paragraph", "item", "code", "table", "quote"]),
            st.sampled_from([" ", ". ", "\n", "\n\n", "", ":"]),
            st.integers(1, 900),
            st.integers(1, 3),
        ),
        max_size=6,
    )
)
def test_each_word_is_kept_in_order_on_its_own_page(shapes):
    blocks = [
        Block(kind, glue.join(f"B{at}w{n}" for n in range(count)), page=page)
        for at, (kind, glue, count, page) in enumerate(shapes)
    ]
    passages = split_blocks("a", blocks)
    found = [(letter, one.page) for one in passages for letter in one.text if letter.isalnum()]
    assert found == [(letter, block.page) for block in blocks for letter in block.body if letter.isalnum()]
    assert all(len(one.text) < LONGEST for one in passages)


def test_a_repeat_is_dropped_within_a_section_only():
    passages = passages_of("a.md", f"# A\n\n{SENTENCE}\n\n{SENTENCE}\n\n# B\n\n{SENTENCE}")
    assert [(one.section, one.text) for one in passages] == [("A", SENTENCE), ("B", SENTENCE)]
