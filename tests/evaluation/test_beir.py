import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from tutor.cli.main import main
from tutor.config import EVAL
from tutor.evaluation.beir import ndcg

DOCUMENTS = {"a": "Penguins live in Antarctica.", "b": "Aspirin thins the blood.", "c": "Volcanoes erupt lava."}


@pytest.fixture
def folder(tmp_path):
    corpus = "\n".join(json.dumps({"_id": name, "title": "", "text": text}) for name, text in DOCUMENTS.items())
    (tmp_path / "tiny" / "qrels").mkdir(parents=True)
    (tmp_path / "tiny" / "corpus.jsonl.gz").write_bytes(gzip.compress(corpus.encode()))
    (tmp_path / "tiny" / "queries.jsonl").write_text('{"_id": "1", "text": "penguins"}\n{"_id": "2", "text": "lava"}')
    (tmp_path / "tiny" / "qrels" / "test.tsv").write_bytes(b"query-id\tcorpus-id\tscore\r\n1\ta\t1\r\n2\tb\t1\r\n")
    return tmp_path / "tiny"


@given(st.lists(st.integers(0, 3), min_size=2, max_size=30).filter(any))
def test_ndcg_is_scikit_learns(grades):
    relevance = {str(position): grade for position, grade in enumerate(grades)}
    expected = ndcg_score([grades], [list(range(len(grades), 0, -1))], k=10)
    assert ndcg(list(relevance), relevance) == pytest.approx(expected)


def test_each_stage_is_measured(folder, tmp_path):
    assert main(["eval", "--beir", str(folder), "--out", str(tmp_path)]) == 0
    stages = json.loads((tmp_path / "beir-tiny-test.json").read_text())["ndcg_at_10"]
    # The second query shares no word with its document.
    assert stages["bm25"]["value"] == stages["Plain BM25"]["value"] == 0.5
    assert all(0.5 < stages[stage]["value"] < 1 for stage in ("vectors", "rrf", "cross_encoder", "final"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("qrels/test.tsv", b"1\ta\t1\n9\ta\t1", "test.tsv, line 2"),
        ("queries.jsonl", b'{"_id": "1", "text": "x"}\n{"_id": "2"}', 'line 2: "text"'),
        ("corpus.jsonl.gz", b"not gzip", "not a whole gzip file"),
    ],
)
def test_a_bad_file_is_named(folder, capsys, name, content, cause):
    (folder / name).write_bytes(content)
    assert main(["eval", "--beir", str(folder)]) == 2
    assert cause in capsys.readouterr().err


def test_the_shipped_bm25_figure_reproduces_the_published_one():
    shipped = json.loads((EVAL / "beir-scifact-test.json").read_text())
    assert shipped["ndcg_at_10"]["Plain BM25"]["value"] == pytest.approx(0.665, abs=0.02)
