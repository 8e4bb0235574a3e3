import json
import math

import pytest

from tutor.cli import evaluating
from tutor.cli.main import main
from tutor.config import EVAL
from tutor.evaluation import answers, provenance
from tutor.evaluation.questions import Question
from tutor.models.loader import Models
from tutor.retrieval.search import Searcher

HOSTILE = "<img src=x onerror=alert(1)> who won the World Cup?"


def write(path, *rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return str(path)


def test_a_teachers_set_needs_only_questions(home, tmp_path, capsys):
    file = write(tmp_path / "q.jsonl", {"question": "explain KV cache"}, {"question": HOSTILE, "answerable": True})
    assert main(["eval", "--questions", file, "--no-judge", "--json"]) == 0
    [line] = capsys.readouterr().out.splitlines()
    assert json.loads(line)["wrongly_declined"] == 1
    page = (home / "reports" / "report.html").read_text(encoding="utf-8")
    assert "&lt;img src=x" in page
    assert not any(outside in page for outside in ("<img", "<script", "<link", "url("))


def test_a_bad_line_is_named_by_its_number(tmp_path, capsys):
    assert main(["eval", "--questions", write(tmp_path / "q.jsonl", {"question": "Why?"}, {"ask": "How?"})]) == 2
    assert "line 2" in capsys.readouterr().err


def test_blank_labels_and_empty_cells_count_for_nothing(home, tmp_path, capsys):
    blank = {"id": math.nan, "question": "explain LoRA", "evidence": [""], "facts": [[" "], []], "reference": math.nan}
    file = write(tmp_path / "q.jsonl", blank | {"answerable": False})
    assert main(["eval", "--questions", file, "--no-judge", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["rightly_declined"] == 0
    assert not {"hit_at_1", "right"} & set(figures)


@pytest.mark.parametrize("asked", ["what does the KV cache store?", "summarise S7"])
def test_each_stage_is_ranked_from_one_search(tutor, monkeypatch, asked):
    rankings = tutor.search(asked).rankings
    question, searched, search = Question(1, asked, evidence=[rankings["bm25"][1].text]), [], Searcher.search
    monkeypatch.setattr(Searcher, "search", lambda *given, **named: searched.append(1) or search(*given, **named))
    ranks = answers._ask(tutor, "quote", question).ranks
    assert (len(searched), ranks["bm25"], list(ranks)) == (1, 2, [*rankings, "shown"])


def test_an_interrupted_run_resumes_until_the_tutor_changes(tutor, tmp_path, monkeypatch):
    monkeypatch.setattr(provenance, "current_adapter", lambda settings: tmp_path / "adapter")
    (tmp_path / "adapter").mkdir()
    (tmp_path / "adapter" / "weights").write_text(str(tmp_path))
    questions = [Question(number, f"explain {topic}") for number, topic in enumerate(["LoRA", "dropout"])]
    asked, ask = [], answers._ask

    def interrupted_once(tutor, answerer, question):
        asked.append(question.id)
        if asked == [0, 1]:
            raise KeyboardInterrupt
        return ask(tutor, answerer, question)

    monkeypatch.setattr(answers, "_ask", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        answers.tutor_answers(tutor, "quote", questions, iter)
    resumed = answers.tutor_answers(tutor, "quote", questions, iter)
    assert asked == [0, 1, 1]
    assert resumed[0].shown == tutor.ask("explain LoRA").markdown
    (tmp_path / "adapter" / "weights").write_text(f"{tmp_path}, trained again")
    answers.tutor_answers(tutor, "quote", questions, iter)
    assert asked == [0, 1, 1, 0, 1]


def test_a_full_run_compares_every_system_and_hides_the_held_out_cases(home, tmp_path, monkeypatch, tutor):
    copied = "\n".join(tutor.ask("explain KV cache").sources[0].support).replace("**", "")

    class Writer:
        def write(self, messages, stop):
            yield f"{copied}\nPenguins invented the cache in 1987."

    monkeypatch.setattr(Models, "writer", lambda self: Writer())
    monkeypatch.setattr(evaluating, "EVAL", tmp_path)
    (tmp_path / "grading.json").write_bytes((EVAL / "grading.json").read_bytes())
    (tmp_path / "dev.jsonl").write_text((EVAL / "dev.jsonl").read_text(encoding="utf-8").split("\n")[0])
    write(tmp_path / "heldout.jsonl", {"question": "who won the secret cup?", "answerable": True})
    assert main(["eval", "--full"]) == 0

    report = json.loads((home / "reports" / "report.json").read_text())
    systems = report["systems"]
    assert list(systems) == ["quote", "model", "model_draft", "no_cards", "stock"]
    assert report["headline"]["faithfulness"] == "model"
    assert 0 < systems["model_draft"]["ragas"]["faithfulness"]["mean"]["value"] < report["ragas"]["faithfulness"] == 1
    assert systems["model_draft"]["worst"]["cases"][0]["unsupported"] == ["Penguins invented the cache in 1987."]
    assert "cards" in systems["quote"]["stages"] and "cards" not in systems["no_cards"]["stages"]
    assert report["heldout"]["figures"]["wrongly_declined"]["value"] == 1
    page = (home / "reports" / "report.html").read_text(encoding="utf-8")
    assert "Before verification" in page
    assert "secret cup" not in page + json.dumps(report)


def test_the_page_shows_the_shipped_report(chat):
    chat.page.get_by_role("tab", name="Report").click()
    report = chat.page.frame_locator("#report iframe")
    shipped = json.loads((EVAL / "report.json").read_text())
    assert f"{shipped['ragas']['context_recall']:.2f}" in report.locator(".tiles > div").last.inner_text()
