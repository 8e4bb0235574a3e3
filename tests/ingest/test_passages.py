import ast

from hypothesis import given
from hypothesis import strategies as st

from tutor.config import CORPUS
from tutor.ingest.blocks import parse_blocks, sentences
from tutor.ingest.book import DOCUMENTS, bare, load_book
from tutor.ingest.passages import split_document

words = st.lists(
    st.sampled_from(["loss", "falls", "Then", "rises.", "`a. B`", "(x. Y)", "0.5"]), min_size=1, max_size=400
)


def test_most_passages_are_short_and_all_have_headings():
    passages = load_book().passages
    assert sum(len(passage.text.split()) < 150 for passage in passages) > 0.75 * len(passages)
    assert all(passage.headings for passage in passages)


def test_no_block_of_the_book_is_lost_or_cut():
    text = "\n".join(passage.text for passage in load_book().passages)
    for name in DOCUMENTS.values():
        for block in parse_blocks((CORPUS / name).read_text(encoding="utf-8")):
            whole = [block.body] if block.kind == "code" else block.pieces
            assert block.kind == "heading" or all(part in text for part in whole)


def test_a_long_table_is_cut_between_rows_and_keeps_its_header():
    rows = [f"| row {n} | {'word ' * 20}|" for n in range(30)]
    passages = split_document("d", "# T\n\n| a | b |\n|---|---|\n" + "\n".join(rows))
    assert len(passages) > 1
    assert all(passage.text.startswith("| a | b |\n|---|---|\n") for passage in passages)
    assert [line for passage in passages for line in passage.text.split("\n")[2:]] == rows


def test_a_long_listing_is_cut_between_functions():
    code = "\n\n".join(f"def f{n}(x):\n    y = x + 1\n\n    return {'y + ' * 20}y" for n in range(12))
    passages = split_document("d", f"```python\n{code}\n```")
    functions = [node for p in passages for block in parse_blocks(p.text) for node in ast.parse(block.body).body]
    assert len(passages) > 1
    assert [len(function.body) for function in functions] == [2] * 12


def test_sentences_do_not_end_inside_code_brackets_or_abbreviations():
    first = "Use `a. B` (see p. 4. Or 5), e.g. This one."
    assert sentences(f"{first} Next comes $x. Y$ here.") == [first, "Next comes $x. Y$ here."]


@given(st.lists(words.map(" ".join), min_size=1, max_size=4))
def test_splitting_keeps_every_word_in_order(paragraphs):
    passages = split_document("d", "# Title\n\n" + "\n\n".join(paragraphs))
    assert bare("".join(passage.text for passage in passages)) == bare("".join(paragraphs))
