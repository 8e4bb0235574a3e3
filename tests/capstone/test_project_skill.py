import zipfile

import pytest

from tutor.capstone.checking.requests import asks_for_project, read_check
from tutor.capstone.runs.book import book_code
from tutor.config import CORPUS
from tutor.ingest.book import load_book
from tutor.records import Text
from tutor.storage import read_json_lines
from tutor.turns import Conversation


def test_no_ordinary_question_is_taken():
    questions = [row["question"] for file in (CORPUS / "tuning").glob("*.jsonl") for _, row in read_json_lines(file)]
    questions += [ask for card in load_book().cards for ask in (card.question, *card.asks)]
    questions += ["how do I check my project?", "check my understanding of LoRA", "check the gradient", "start with a"]
    assert [one for one in questions if asks_for_project(one) or read_check(one)] == []


@pytest.mark.parametrize(
    "message",
    [
        "start a project for option B",
        "start option b",
        "new project",
        "can u set up my capstone",
        "download the starter files for C",
    ],
)
def test_ways_to_ask_for_a_project(message):
    assert asks_for_project(message)


@pytest.mark.parametrize(
    ("message", "path", "option"),
    [
        ("check /no/where", "/no/where", None),
        ("can you check my project in '/my work/capstone' please?", "/my work/capstone", None),
        ("grade my option B at /x/train.py", "/x/train.py", "B"),
        ("check my capstone: /x as option d", "/x", "D"),
        ("check a.py", "a.py", None),
    ],
)
def test_ways_to_name_a_path(message, path, option):
    request = read_check(message)
    assert (request.path.as_posix(), request.option) == (path, option)


def test_it_asks_where_then_says_what_it_will_run(tutor, tmp_path):
    (tmp_path / "mine.py").write_text(book_code("Option D"))
    conversation = Conversation(interactive=True)
    assert "Where is it" in list(tutor.reply("check my project", conversation))[-1].text
    events = list(tutor.reply(str(tmp_path), conversation))
    assert "about to run mine.py" in next(event.markdown for event in events if isinstance(event, Text))
    assert "Correctness: **pass**" in events[-1].text


@pytest.mark.parametrize("form", ["check this:\n{}", "check my code\n```python\n{}\n```", "{}\ncheck this please"])
def test_pasted_code_gets_a_hint_and_no_solution(tutor, form):
    message = form.format(book_code("Option D").replace(" / np.sqrt(K.shape[-1])", ""))
    reply = list(tutor.reply(message, Conversation(interactive=True)))[-1]
    assert "not scaled" in reply.text
    assert "np.sqrt" not in reply.text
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
    chat.page.screenshot(path=tmp_path / "checked.png")
    assert "Correctness: pass" in report
    assert "Documentation: FAIL" in report
