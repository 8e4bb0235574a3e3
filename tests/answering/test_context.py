"""An excerpt must mean what it means in the book."""

from tutor.answering.context import completed, with_context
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


def test_a_lead_in_brings_its_whole_list():
    lead_in, *items, _ = pieces("Two ways:\n\n- Walk.\n- Run.\n\nBoth are fine.")
    assert with_context(lead_in) == [lead_in, *items]


def test_a_pointer_brings_what_it_points_at():
    pointer, _, *lines = pieces("Run these commands. They are quick.\n\n```bash\nmake\nmake test\n```")
    assert with_context(pointer) == [pointer, *lines]


def test_a_short_function_is_quoted_whole_and_ends_where_it_ends():
    padding = "\n".join(f"x{number} = {number}" for number in range(20))
    lines = pieces(f"```python\ndef half(x):\n    return x / 2\n{padding}\nfor x in xs:\n    a = 1\n    b = 2\n```")
    assert with_context(lines[0]) == with_context(lines[1]) == list(lines[:2])
    assert "    return x / 2\n# …\n    b = 2" in excerpt([*lines[:2], lines[-1]])


def test_most_of_a_table_becomes_all_of_it():
    rows = list(pieces("| Name |\n|---|\n| A |\n| B |\n| C |\n| D |"))
    assert set(completed(rows[1:])) == set(rows)
    assert completed(rows[:2]) == rows[:2]
