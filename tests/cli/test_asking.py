import json
import socket
import subprocess
import sys

import pytest

from tutor.cli.main import main
from tutor.cli.output import printable


def run(capsys, *arguments):
    status = main(arguments)
    return status, *capsys.readouterr()


def test_ask_prints_one_json_line(capsys):
    status, out, _ = run(capsys, "ask", "explain KV cache", "--json")
    reply = json.loads(out)
    assert (status, reply["declined"], reply["answerer"]) == (0, False, "quote")
    assert reply["sources"][0]["section"] == "S7. GenAI Gaps > KV cache"
    assert 0 < reply["seconds"]["first"] <= reply["seconds"]["total"]


@pytest.mark.parametrize(("command", "field"), [("ask", "sources"), ("search", "passages")])
def test_a_batch_saved_on_windows(capsys, tmp_path, command, field):
    lines = [
        '{"id": "a", "question": "what does it cost?", "history": ["explain KV cache"]}',
        "",
        '{"question": "QLoRA"}',
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    _, out, _ = run(capsys, command, "--batch", str(tmp_path / "q.jsonl"), "--json")
    first, second = map(json.loads, out.splitlines())
    assert (first["id"], second["id"]) == ("a", 3)
    assert "KV cache" in first[field][0]["section"]
    assert "LoRA" in second[field][0]["section"]


@pytest.mark.parametrize("bad", ["{", "[]", '{"id": 2}', '{"question": "x", "history": "y"}'])
def test_a_bad_line_is_named_before_any_answer(capsys, tmp_path, bad):
    (tmp_path / "q.jsonl").write_text('{"question": "explain LoRA"}\n' + bad)
    status, out, err = run(capsys, "ask", "--batch", str(tmp_path / "q.jsonl"))
    assert (status, out) == (2, "")
    assert "line 2" in err


def test_search_shows_the_stages_and_folds_solutions(capsys):
    _, out, _ = run(capsys, "search", "load_breast_cancer", "--top", "1")
    assert "BM25 #1" in out
    assert "def gradients" not in out


def test_an_empty_question_and_a_busy_port_exit_with_2(capsys):
    assert run(capsys, "ask", "")[0] == 2
    with socket.create_server(("127.0.0.1", 0)) as busy:
        status, _, err = run(capsys, "serve", "--port", str(busy.getsockname()[1]))
    assert status == 2
    assert "already in use" in err


def test_serving_on_another_address_is_refused(capsys):
    status, _, err = run(capsys, "serve", "--host", "127.0.0.2")
    assert status == 2
    assert "only this computer" in err


def test_text_cannot_drive_the_terminal():
    assert printable("a\x1b]0;title\x07\tb\n") == "a]0;title\tb\n"


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy", "onnxruntime", "tokenizers"}), (["ask", "LoRA"], {"torch", "gradio"})],
)
def test_commands_load_only_what_they_need(tutor, arguments, unwanted):
    tutor.load()
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tutor", *arguments], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert not unwanted & {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
