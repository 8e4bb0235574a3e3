from hypothesis import given
from hypothesis import strategies as st

from tutor.evaluation.journal import Journal


@given(st.dictionaries(st.text(), st.text(), min_size=1, max_size=5), st.integers(0, 40))
def test_a_kill_at_any_byte_loses_only_what_was_cut(tmp_path_factory, values, lost):
    path = tmp_path_factory.mktemp("journal") / "saved.jsonl"
    journal = Journal(path)
    for key in values:
        journal.recall(key, lambda key=key: values[key])
    path.write_bytes(path.read_bytes()[: -lost or None])

    made = []
    resumed = Journal(path)
    assert {key: resumed.recall(key, lambda key=key: made.append(key) or values[key]) for key in values} == values
    assert bool(made) == bool(lost) and len(made) <= 2
    assert {key: Journal(path).recall(key, list) for key in values} == values


def test_a_shipped_file_is_read_and_left_alone(tmp_path):
    Journal(tmp_path / "shipped").recall("old", lambda: 1)
    before = (tmp_path / "shipped").read_bytes()
    journal = Journal(tmp_path / "own", tmp_path / "shipped")
    assert [journal.recall(key, lambda: 2) for key in ("old", "new")] == [1, 2]
    assert (tmp_path / "shipped").read_bytes() == before
