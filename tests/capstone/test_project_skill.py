import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutor.capstone.checking.requests import CheckRequest, read_check
from tutor.capstone.naming import Sentence
from tutor.capstone.runs.book import book_code
from tutor.capstone.scaffold.requests import asks_for_project
from tutor.config import CORPUS
from tutor.errors import TutorError
from tutor.ingest.book import load_book
from tutor.records import Text
from tutor.storage import read_json_lines
from tutor.turns import Conversation

NEAR_MISSES = """how do I check my project?|check my understanding of LoRA|check the gradient|should I pick B?
do I go with C?|is B good?|B or C|I'd pick A or C|why choose D|build a cnn|start with attention|give me the code for B
can I look at my code?|is it ok to check my code?|is my project graded?|what is in /tmp?|don't check /tmp
look at the code|is train.py enough?|evaluate my model|dropout is on at test time, can you check this?|try again
B|I'd like to|is my project good enough?|what does the check do?|add /tmp/notes.pdf"""


def each(messages):
    return pytest.mark.parametrize("message", re.split(r"[|\n]", messages))


def say(tutor, conversation, message):
    return list(tutor.reply(message, conversation))[-1]


def test_no_ordinary_question_is_taken():
    questions = [row["question"] for file in (CORPUS / "tuning").glob("*.jsonl") for _, row in read_json_lines(file)]
    questions += [ask for card in load_book().cards for ask in (card.question, *card.asks)]
    questions += [ask for gap in load_book().gaps for ask in gap.asks]
    assert [one for one in questions if asks_for_project(Sentence.of(one)) or read_check(one, True)] == []
    assert [
        one for one in re.split(r"[|\n]", NEAR_MISSES) if asks_for_project(Sentence.of(one)) or read_check(one)
    ] == []


@each("""start a project for option B|start option b|I'll go with B|I’d like to do option B|let's build B|B sounds good
ok I choose the moons one|I'm going with the 2-layer network|can I get the starter files for B?|set up my capstone, B
i think i'll take b|strat a projetc for B""")
def test_ways_to_choose_option_b(message):
    said = Sentence.of(message)
    assert (asks_for_project(said), said.option) == (True, "B")


@each("new project|can u set up my capstone|I'm ready to start the capstone")
def test_ways_to_ask_for_a_project_of_no_option(message):
    said = Sentence.of(message)
    assert (asks_for_project(said), said.option) == (True, None)


def test_a_name_alone_is_a_choice_after_the_options_and_a_run_after_a_run(tutor):
    conversation = Conversation(interactive=True)
    say(tutor, conversation, "which option should I pick?")
    assert not asks_for_project(Sentence.of("and for C"), just_offered=True)
    assert "empty project for option A" in say(tutor, conversation, "A it is").text
    say(tutor, conversation, "run D")
    assert "checks pass" in say(tutor, conversation, "let's do D with T=3").text


@each("""check my capstone|can you look at my capstone?|could u take a look at my code|give me feedback on my project
I finished my capstone, can you check it?|grade my option B|check if my project is good enough|chekc my project
fixed the gradient. check again please|go over my notebook""")
def test_ways_to_ask_for_a_check(message):
    assert not read_check(message).names_work


@each("""check {}|check {}.|is my project in {} good enough?|does {} pass?|what do you think of "{}"?
have a look at {} pls|here's my capstone: {} - can you mark it?
I spent all Saturday on {}, is it ready to submit?
run {}|check file://{}""")
def test_a_path_with_spaces_is_found_anywhere_in_a_request(message, tmp_path):
    (folder := tmp_path / "my work" / "take 2").mkdir(parents=True)
    assert read_check(message.format(folder)) == CheckRequest(path=folder)


@pytest.mark.parametrize(
    ("message", "path", "option"),
    [
        ("check /no/where", "/no/where", None),
        ("check /no such/folder please", "/no such/folder", None),
        ("check\n/no/where", "/no/where", None),
        ("can you check my project in '/my work/capstone' please?", "/my work/capstone", None),
        ("grade my option B at /x/train.py", "/x/train.py", "B"),
        ("check my capstone: /x as option d", "/x", "D"),
        ("check a.py", "a.py", None),
        ("check mine", "mine", None),
    ],
)
def test_ways_to_name_a_path(message, path, option, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path)
    request = read_check(message)
    assert (request.path.as_posix(), request.option) == (path, option)


@given(st.text("/~\\. '\"`\0\nab?", max_size=30), st.sampled_from([1, 300]))
def test_any_typing_after_check_is_read_and_no_path_is_invented(typed, times):
    request = read_check("check " + typed * times)
    assert not (request and request.path) or len(str(request.path).removeprefix(str(Path.home()))) <= len(typed * times)


def test_a_message_that_only_mentions_ones_project_runs_nothing_and_offers_a_check(tutor, tmp_path):
    for message in ("is my capstone good enough?", f"should my project in {tmp_path} have a README?", f"{tmp_path}"):
        reply = say(tutor, Conversation(interactive=True), message)
        assert bool(reply.searched_for) == message.endswith("?")
        assert read_check(reply.suggestions[0]).path == (tmp_path if str(tmp_path) in message else None)


def test_it_asks_where_then_says_what_it_will_run(tutor, tmp_path):
    (tmp_path / "mine.py").write_text(book_code("Option D"))
    conversation = Conversation(interactive=True)
    assert "Where is it" in say(tutor, conversation, "check my project").text
    with pytest.raises(TutorError, match="mistyped"):
        say(tutor, conversation, str(tmp_path / "mistyped"))
    events = list(tutor.reply(f"it's in {tmp_path}", conversation))
    assert "about to run mine.py" in next(event.markdown for event in events if isinstance(event, Text))
    assert "Correctness: **pass**" in events[-1].text
    (tmp_path / "mine.py").write_text(book_code("Option D").replace(" / np.sqrt(K.shape[-1])", ""))
    assert "not scaled" in say(tutor, conversation, "I changed the scaling, try again").text


@pytest.mark.parametrize("form", ["check this:\n{}", "check my code\n```python\n{}\n```", "{}\ncheck this please"])
def test_pasted_code_gets_a_hint_and_no_solution(tutor, form):
    message = form.format(book_code("Option D").replace(" / np.sqrt(K.shape[-1])", ""))
    conversation = Conversation(interactive=True)
    reply = say(tutor, conversation, message)
    assert "not scaled" in reply.text
    assert "np.sqrt" not in reply.text
    assert "Where is it" in say(tutor, conversation, "fixed it, check again").text  # the old paste would mislead
    assert "only in the chat" in tutor.ask(message).text


def test_download_a_project_and_upload_it_in_the_browser(chat, tmp_path):
    reply = chat.ask("start a project for option D")
    assert "Skeleton + imports + seed" in reply.inner_text()
    with chat.page.expect_download() as download:
        reply.locator("a.download").click()
    download.value.save_as(tmp_path / "capstone.zip")
    with zipfile.ZipFile(tmp_path / "capstone.zip", "a") as archive:
        assert "capstone/tests/test_checks.py" in archive.namelist()
        archive.writestr("capstone/attention.py", book_code("Option D"))
    with chat.page.expect_file_chooser() as chooser:
        chat.page.get_by_role("button", name="Check a file").click()
    chooser.value.set_files(tmp_path / "capstone.zip")
    report = chat.page.locator("#chat .reply").nth(1).inner_text()
    assert "Correctness: pass" in report
    assert "Documentation: FAIL" in report
