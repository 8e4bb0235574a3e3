"""The study record: its schedule, and that nothing in it is lost or mixed."""

import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from tutor.errors import TutorError
from tutor.study import lookups, reviews
from tutor.study.database import erase, study_file
from tutor.study.history import History, Said, export
from tutor.study.progress import overview
from tutor.study.state import restored, state_of

S2 = "S2. Data Augmentation"


def answer(home, card, verdict):
    return reviews.record(home, card, S2, f"{card}?", "my answer", verdict)


def test_missed_cards_are_due_first_and_right_ones_come_back_later(home):
    for card, verdict in [("known", "right"), ("half", "partly"), ("lost", "wrong")]:
        answer(home, card, verdict)

    def due(days):
        return [one.card for one in reviews.standings(home, reviews.now() + timedelta(days)).values() if one.is_due]

    assert due(0) == due(1) == ["half", "lost"]
    assert due(30) == ["half", "lost", "known"]


def test_overruling_changes_the_schedule_and_the_section(home):
    def status():
        return next(row.status for row in overview(reviews.standings(home)).sections if row.section == S2)

    assert status() == "unseen" and not study_file(home).exists()
    review = answer(home, "card", "wrong")
    assert status() == "weak"
    reviews.overrule(home, review, "right")
    assert status() == "solid"


def test_writers_at_once_lose_nothing(home):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: answer(home, f"card {n}", "right") and reviews.standings(home), range(24)))
    assert len(reviews.standings(home)) == 24


def test_a_kill_in_mid_write_loses_only_that_write(home):
    answer(home, "kept", "wrong")
    script = (
        "import os, pathlib, sys; from tutor.study.database import transaction\n"
        "with transaction(pathlib.Path(sys.argv[1]), writes=True) as database:\n"
        "    database.execute('DELETE FROM reviews')\n"
        "    database.execute('INSERT INTO lookups VALUES (hex(randomblob(4000000)), 0)')\n"  # spills to the file
        "    os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, home]).returncode == 9
    assert study_file(home).stat().st_size > 1_000_000
    assert list(reviews.standings(home)) == ["kept"] and not lookups.entries(home)


def test_a_newer_or_damaged_file_is_named_and_left_alone(home):
    answer(home, "card", "right")
    with closing(sqlite3.connect(study_file(home))) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(TutorError, match="newer release"):
        answer(home, "card", "right")
    study_file(home).write_text("not a database " * 20)
    with pytest.raises(TutorError, match="damaged"):
        answer(home, "card", "right")
    assert study_file(home).read_text() == "not a database " * 20


def test_a_browser_reaches_only_its_own_conversations(home):
    mine, theirs = History(home, "mine"), History(home, "theirs")
    mine.append("chat", [Said("user", "my secret", "<p>my secret</p>")], {})
    theirs.reopen("chat")
    theirs.delete("chat")
    assert theirs.latest(10)[2] == theirs.titles() == []
    assert "my secret" not in export(home, "theirs")
    assert json.loads(export(home))["conversations"][0]["messages"][0]["text"] == "my secret"
    mine.begin()
    assert mine.latest(10)[2] == []
    mine.reopen("chat")
    assert mine.latest(10)[2][0].text == "my secret"


def test_erasing_leaves_no_text_in_the_file(home):
    answer(home, "secret card", "wrong")
    lookups.edit(home, add=["secret.function"])
    History(home, "mine").append("chat", [Said("user", "secret", "secret")], {})
    erase(home)
    assert b"secret" not in study_file(home).read_bytes()


def test_a_format_1_file_opens(home):
    home.mkdir()
    state = '{"quiz": {"cards": ["s8-lr"], "position": 0, "hinted": true, "verdicts": [], "last_review": 0}}'
    with closing(sqlite3.connect(study_file(home))) as database:
        database.executescript(f"""
            CREATE TABLE reviews (id INTEGER PRIMARY KEY, at, card, section, question, answer, verdict, hinted);
            CREATE TABLE lookups (entry PRIMARY KEY, at);
            CREATE TABLE chats (id PRIMARY KEY, browser, opened, title, state);
            CREATE TABLE messages (id INTEGER PRIMARY KEY, chat, at, role, text, options, html);
            INSERT INTO reviews VALUES (1, '2027-01-02T09:00:00+00:00', 's8-lr', 'S8', 'What?', 'That', 'wrong', 0);
            INSERT INTO lookups VALUES ('np.triu', '2027-01-02T09:00:00+00:00');
            INSERT INTO chats VALUES ('chat', 'mine', '2027-01-02T09:00:00+00:00', 'quiz me', '{state}');
            INSERT INTO messages VALUES (1, 'chat', '2027-01-02T09:00:00+00:00', 'user', 'quiz me', '[]', 'quiz me');
            PRAGMA user_version = 1;
        """)
    _, stored, [said] = History(home, "mine").latest(10)
    assert state_of(restored(stored)).quiz.is_open and said.text == "quiz me"
    assert reviews.standings(home)["s8-lr"].is_due and lookups.entries(home) == ["np.triu"]
