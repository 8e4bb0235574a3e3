import json
import subprocess
import sys

from documents import SENTENCE, FakeEmbedder, lines, pdf

from tutor.cli.main import main
from tutor.conversation import Tutor
from tutor.library.adding import add
from tutor.library.finding import find_files
from tutor.library.store import Library

QUESTION = "where does a quokka network store each gradient?"


def rows(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_running_tutor_follows_an_add_an_edit_and_a_removal(home, tmp_path, models):
    tutor, notes = Tutor(models=models), tmp_path / "notes.md"
    assert "quokka" not in tutor.ask(QUESTION).text
    for place in ("pouch", "burrow"):
        notes.write_text(f"# Quokka networks\n\n{SENTENCE.replace('pouch', place)}")
        assert main(["add", str(notes)]) == 0
        reply = tutor.ask(QUESTION)
        assert place in reply.text and "Source: notes.md › Quokka networks" in reply.markdown
    assert [one.passage.text.count("burrow") for one in reply.sources if one.passage.document == "notes.md"] == [1]
    assert main(["remove", "notes.md"]) == 0
    assert "notes.md" not in json.dumps(tutor.ask(QUESTION).as_json())


def test_a_pdf_is_found_despite_its_ligatures_and_cited_by_page(home, tmp_path, models):
    page = [(72, 170, "Quokkas", "Serif", 16), *lines(72, 200, ["Quokka ﬁne-tuning takes nine epochs."], "Serif")]
    (tmp_path / "book.pdf").write_bytes(pdf([(72, 200, "This page says something else entirely.", "Serif")], page))
    assert main(["add", str(tmp_path / "book.pdf")]) == 0
    reply = Tutor(models=models).ask("how many epochs does quokka fine-tuning take?")
    assert "fine-tuning takes nine epochs" in reply.text and "book.pdf › Quokkas, p. 2" in reply.markdown


def test_json_lines_and_exit_statuses(home, tmp_path, capsys):
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / "a.md").write_text(SENTENCE)
    (folder / "b.png").write_text("x")
    (folder / "index.md").write_text("# Only a title")
    assert main(["add", "--json", str(folder)]) == 0
    assert sorted(row["status"] for row in rows(capsys)) == ["added", "skipped", "skipped"]
    assert main(["add", str(folder / "b.png"), str(folder / "a.md")]) == 2
    printed = capsys.readouterr()
    assert "b.png: this kind of file is unsupported" in printed.err and "Unchanged" in printed.out
    assert main(["sources", "--json"]) == 0
    assert [row["document"] for row in rows(capsys)] == ["Supplement", "Capstone", "a.md"]
    assert main(["remove", "--json", "a.md"]) == 0
    assert rows(capsys)[0]["status"] == "removed"
    assert main(["remove", "a.md"]) == 2


def test_listing_removing_and_adding_an_unchanged_file_load_no_model_library(home, tmp_path):
    (notes := tmp_path / "notes.md").write_text(SENTENCE)
    list(add(Library(home), find_files([str(notes)]), FakeEmbedder))
    commands = [["sources"], ["remove", "x"], ["add", str(notes)]]
    script = f"import sys; from tutor.cli.main import main; list(map(main, {commands})); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "Unchanged" in loaded
    assert not {"numpy", "onnxruntime", "tokenizers", "torch", "bs4"} & set(loaded)
