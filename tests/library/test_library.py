import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from documents import SENTENCE, FakeEmbedder
from hypothesis import given
from hypothesis import strategies as st

from tutor.errors import TutorError
from tutor.library import finding
from tutor.library.adding import Outcome, add
from tutor.library.finding import Candidate, find_files
from tutor.library.names import matches, shown_names
from tutor.library.store import Library

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's file names and limits")


@pytest.fixture
def library(home):
    return Library(home)


@pytest.fixture
def write(tmp_path):
    def write(name, text=SENTENCE):
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


def added(library, *places, embedder=FakeEmbedder):
    files = [place for place in places if isinstance(place, Candidate)] or find_files(map(str, places))
    return [event for event in add(library, files, embedder) if isinstance(event, Outcome)]


def texts(library):
    return [(passage.document, passage.text) for passage in library.entries(FakeEmbedder())[0]]


def run_sql(library, script):
    with closing(sqlite3.connect(library.file)) as database:
        database.executescript(script)


def test_looking_creates_nothing(library, home):
    assert (library.revision(), library.documents(), texts(library)) == ("", [], [])
    assert not home.exists()


def test_an_unchanged_file_costs_nothing_and_a_changed_one_replaces_its_text(library, write):
    path = write("a.md", "# A\n\nKept.\n\n# B\n\nOld.")
    added(library, path)
    revision, embedder = library.revision(), FakeEmbedder()
    assert [one.status for one in added(library, path, embedder=pytest.fail)] == ["unchanged"]
    assert library.revision() == revision
    write("a.md", "# A\n\nKept.\n\n# B\n\nNew.")
    assert [one.status for one in added(library, path, embedder=lambda: embedder)] == ["updated"]
    assert texts(library) == [("a.md", "Kept."), ("a.md", "New.")]
    assert embedder.embedded == ["B\nNew."]
    assert library.revision() != revision


def test_many_small_files_are_embedded_in_batches_and_each_gets_its_own_vector(library, write):
    paths = [write(f"{number:02}.md", f"Note {number}.") for number in range(35)]
    embedder = FakeEmbedder()
    events = list(add(library, find_files(map(str, paths)), lambda: embedder))
    assert sum("Indexing" in str(event) for event in events) == 2
    passages, vectors = library.entries(embedder)
    assert len(embedder.embedded) == 35
    assert np.array_equal(vectors, embedder.embed([passage.searchable for passage in passages]))


def test_a_file_that_turns_bad_keeps_its_earlier_text(library, write):
    added(library, write("a.md"))
    [outcome] = added(library, write("a.md", " \n"))
    assert "empty" in outcome.detail and "earlier text is kept" in outcome.detail
    assert texts(library) == [("a.md", SENTENCE)]


def test_two_files_with_one_name_are_both_kept_and_removal_is_never_a_guess(library, write):
    added(library, write("x/one/a.md", "First."), write("x/two/a.md", "Second."), write("b.md", "Third."))
    with pytest.raises(TutorError, match=r"one/a\.md\n  two/a\.md"):
        library.remove(["b.md", "a.md"])
    assert texts(library) == [("b.md", "Third."), ("one/a.md", "First."), ("two/a.md", "Second.")]
    library.remove(["one/a.md"])
    assert texts(library) == [("b.md", "Third."), ("a.md", "Second.")]
    assert b"First." not in library.file.read_bytes()


def test_a_folder_can_be_removed_but_not_the_book_or_a_blank(library, write, monkeypatch):
    folder = write("x/a.md").parent
    added(library, folder, write("b.md"))
    monkeypatch.chdir(folder)
    for name in ("Supplement", "", "c.md"):
        with pytest.raises(TutorError):
            library.remove([name])
    assert [document.name for document in library.remove([str(folder)])] == ["a.md"]


def test_uploads_with_one_name_are_both_kept(library, write):
    uploads = [Candidate(write(f"{at}/a.md", text), is_upload=True) for at, text in enumerate(["One.", "Two.", "One."])]
    assert sorted(one.status for one in added(library, *uploads)) == ["added", "added", "unchanged"]
    assert sorted(texts(library)) == [("a (2).md", "Two."), ("a.md", "One.")]


@given(st.sets(st.lists(st.sampled_from(["a", "b", "Capstone"]), min_size=1, max_size=3).map(tuple), max_size=8))
def test_each_shown_name_stands_for_its_own_file(all_parts):
    paths = [Path("/", *parts) for parts in all_parts]
    assert all(matches(name, paths) == [path] for path, name in shown_names(paths).items())


def test_bad_files_are_named_and_the_others_are_still_added(library, write, monkeypatch):
    monkeypatch.setattr(finding, "MAX_MEGABYTES", 0.001)
    for name, text in {
        "big.md": "x" * 2000,
        "bad.pdf": "%PDF",
        "a.png": "x",
        "ok.md": "Fine.",
        ".git/x.md": "x",
    }.items():
        folder = write(name, text).parent.parent
    outcomes = {one.path.name: one for one in added(library, folder, write("../b.png"), folder / "gone.md")}
    causes = {"big.md": "too large", "bad.pdf": "damaged", "b.png": "unsupported", "gone.md": "no such file"}
    assert all(cause in str(outcomes[name]) and outcomes[name].status == "failed" for name, cause in causes.items())
    assert outcomes["a.png"].status == "skipped"
    assert texts(library) == [("ok.md", "Fine.")]


def test_too_many_files_are_refused_before_any_is_read(write, monkeypatch):
    monkeypatch.setattr(finding, "MAX_FILES", 1)
    with pytest.raises(TutorError, match="more than 1 files"):
        find_files([str(write("a.md")), str(write("b.md"))])


@posix_only
def test_odd_names_links_and_pipes(library, write):
    for name in ["-x 'q' [1].md", "cafe\u0301.md", "two\nlines.md", os.fsdecode(b"caf\xe9.md")]:
        folder = write(name).parent
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.md")
    statuses = [one.status for one in added(library, folder, folder / "loop")]
    assert sorted(statuses) == [*["added"] * 4, "failed"]
    library.remove(["-x 'q' [1].md", "café.md", "two\\nlines.md", "caf\\udce9.md"])
    assert not library.documents()


@pytest.mark.parametrize("damage", ["vector = NULL", "vector = x'00'", "vector = zeroblob(32)", "checksum = NULL"])
def test_vectors_are_rebuilt_once_without_the_original_file(library, write, damage):
    path = write("a.md")
    added(library, path)
    path.unlink()
    _, vectors = library.entries(embedder := FakeEmbedder())
    run_sql(library, f"UPDATE passages SET {damage}")
    assert all(np.array_equal(library.entries(embedder)[1], vectors) for _ in range(2))
    assert len(embedder.embedded) == 1
    assert np.array_equal(library.entries(other := FakeEmbedder("other"))[1], other.embed([f"\n{SENTENCE}"]))


def test_format_1_opens_and_a_later_or_damaged_one_is_left_alone(library, home, write):
    home.mkdir()
    run_sql(
        library,
        """CREATE TABLE revision (token); INSERT INTO revision VALUES ('r');
        CREATE TABLE files (path, digest, passages, pages);
        INSERT INTO files VALUES (CAST('/a.pdf' AS BLOB), 'd', 1, 3);
        CREATE TABLE passages (path, position, headings, text, page, vector, checksum);
        INSERT INTO passages VALUES (CAST('/a.pdf' AS BLOB), 0, '["A"]', 'Text.', 3, NULL, NULL);
        PRAGMA user_version = 1""",
    )
    assert library.entries(FakeEmbedder())[0][0].citation == "a.pdf › A, p. 3"
    run_sql(library, "PRAGMA user_version = 2")
    for content, cause in [(library.file.read_bytes(), "newer release"), (b"junk" * 500, "damaged")]:
        library.file.write_bytes(content)
        with pytest.raises(TutorError, match=cause):
            added(library, write("a.md"))
        assert library.file.read_bytes() == content


def test_adds_at_once_all_arrive(library, write):
    shared = write("shared.md")
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda n: added(library, write(f"{n}.md"), shared), range(6)))
    assert [name for name, _ in texts(library)] == [*(f"{n}.md" for n in range(6)), "shared.md"]


_BIG_CHANGE = """
import os, resource, signal, sys, uuid, pathlib, numpy
from tutor.library.store import Library, Passage
{}
passages = [Passage("", (), "new " * 500)] * 2000
vectors = dict.fromkeys([passages[0].searchable], numpy.ones(8))
Library(pathlib.Path(sys.argv[1])).put([(pathlib.Path(sys.argv[2]), "new", passages)], vectors, "fake")
"""


@posix_only
@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        ("uuid.uuid4 = lambda: os.kill(os.getpid(), signal.SIGKILL)", ""),  # just before the commit
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))", "What it held is unchanged"),
    ],
    ids=["killed", "full disk"],
)
def test_a_mishap_while_writing_loses_nothing(library, home, write, mishap, message):
    [outcome] = added(library, write("a.md"))
    command = [sys.executable, "-c", _BIG_CHANGE.format(mishap), home, outcome.path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert message in result.stderr if message else result.returncode == -9
    assert texts(library) == [("a.md", SENTENCE)]
    assert [one.status for one in added(library, write("b.md"))] == ["added"]
