"""The OpenAI-compatible judge, against a real HTTP server on loopback."""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tutor.cli.main import main

REPLIES = {
    "StatementGeneratorOutput": {"statements": ["It stores keys.", "It is blue."]},
    "NLIStatementOutput": {
        "statements": [
            {"statement": "It stores keys.", "reason": "", "verdict": 1},
            {"statement": "It is blue.", "reason": "", "verdict": 0},
        ]
    },
    "AnswerRelevanceOutput": {"question": "explain KV cache", "noncommittal": 0},
    "ContextPrecisionOutput": {"reason": "", "verdict": 1},
    "ContextRecallOutput": {
        "classifications": [{"statement": "", "reason": "", "attributed": n} for n in (1, 0, 0, 0)]
    },
}


@contextmanager
def judge_server(replies, status=200):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = self.rfile.read(int(self.headers["Content-Length"])).decode()
            server.keys.append(self.headers["Authorization"])
            content = next((json.dumps(reply) for step, reply in replies.items() if step in request), "No idea.")
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.keys = []
        server.url = f"http://127.0.0.1:{server.server_port}/{uuid.uuid4()}"  # so that no saved verdict matches
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def evaluate(tmp_path):
    (tmp_path / "one.jsonl").write_text('{"question": "explain KV cache", "reference": "It stores keys."}')

    def run(server):
        files = ["--questions", str(tmp_path / "one.jsonl"), "--out", str(tmp_path)]
        status = main(["eval", *files, "--judge-endpoint", server.url, "--judge-model", "big"])
        return status or json.loads((tmp_path / "report.json").read_text())

    return run


def test_the_server_decides_the_figures_and_is_asked_once(evaluate, tmp_path, monkeypatch):
    monkeypatch.setenv("TUTOR_JUDGE_API_KEY", "judge-secret")
    with judge_server(REPLIES) as server:
        report = evaluate(server)
        asked = len(server.keys)
        assert evaluate(server)["ragas"] == report["ragas"]
    assert report["ragas"] == {
        "faithfulness": 0.5,
        "answer_relevancy": 1,
        "context_precision": 1,
        "context_recall": 0.25,
    }
    assert server.keys == ["Bearer judge-secret"] * asked
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<mark>It is blue.</mark>" in page
    assert "The agreement of big with people has not been measured" in page
    assert "judge-secret" not in page + json.dumps(report)


def test_unusable_replies_are_counted_as_unscored(evaluate, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-server")
    one_verdict_short = {"statements": REPLIES["NLIStatementOutput"]["statements"][:1]}
    replies = {"StatementGeneratorOutput": REPLIES["StatementGeneratorOutput"], "NLIStatementOutput": one_verdict_short}
    with judge_server(replies) as server:
        report = evaluate(server)
    assert set(report["ragas"].values()) == {None}
    assert [result["left_out"] for result in report["systems"]["quote"]["ragas"].values()] == [{"unscored": 1}] * 4
    assert set(server.keys) == {"Bearer none"}


def test_a_refusal_ends_the_run_and_names_the_cause(evaluate, capsys):
    with judge_server(REPLIES, status=401) as server:
        assert evaluate(server) == 2
    assert "answered 401" in capsys.readouterr().err
