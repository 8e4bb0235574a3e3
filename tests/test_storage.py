import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutor.errors import TutorError
from tutor.storage import read_json_lines, write_json_lines

ZIPPED = gzip.compress(b'{"text": "one"}\n' * 100)


@given(st.lists(st.dictionaries(st.text(), st.text() | st.integers(), max_size=3), max_size=4))
def test_rows_come_back_as_written_gzipped_or_not(tmp_path_factory, rows):
    plain = tmp_path_factory.mktemp("rows") / "rows.jsonl"
    write_json_lines(plain, rows)
    plain.with_suffix(".gz").write_bytes(gzip.compress(plain.read_bytes()))
    for path in (plain, plain.with_suffix(".gz")):
        assert list(read_json_lines(path)) == list(enumerate(rows, start=1))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.gz", ZIPPED[:-12], "not a whole gzip file"),
        ("damaged.gz", ZIPPED[:10] + b"\xff" * 30, "not a whole gzip file"),
        ("wide.jsonl", '{"text": "one"}'.encode("utf-16"), "not UTF-8"),
        ("typed.jsonl", b'{"text": "one"}\n\n{"text": 2}', 'line 3: "text"'),
    ],
    ids=["cut short", "damaged", "UTF-16", "wrong type"],
)
def test_a_bad_file_names_its_fault(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TutorError, match=cause):
        list(read_json_lines(tmp_path / name, text=str))
