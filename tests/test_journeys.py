"""A learner's week in the chat, in their own words and in other words, with the real models and real runs."""

import re
import zipfile

import pytest

from tutor.capstone.runs.book import book_code
from tutor.config import Settings
from tutor.conversation import Tutor
from tutor.ingest.book import bare
from tutor.library.adding import add
from tutor.library.finding import find_files
from tutor.library.store import Library
from tutor.study.cards import book_cards
from tutor.study.state import state_of
from tutor.turns import Conversation

SHAPE_ERROR = """my option B crashes:
Traceback (most recent call last):
  File "b.py", line 31, in <module>
    dW2 = dz2 @ a1.T
ValueError: matmul: Input operand 1 has a mismatch in its core dimension 0 (size 8 is different from 1)"""


class Learner:
    """One sitting. A second one is a restart: it shares only what is on disk."""

    def __init__(self, loaded):
        self.tutor, self.conversation = Tutor(Settings(), models=loaded.models), Conversation(interactive=True)
        self.tutor.load = loaded.load

    def __call__(self, message):
        *self.events, reply = self.tutor.reply(message, self.conversation)
        return reply

    @property
    def card(self):
        quiz = state_of(self.conversation).quiz
        return book_cards()[quiz.cards[quiz.position]]


@pytest.fixture
def say(home, tutor):
    return Learner(tutor)


@pytest.mark.parametrize("message", ["explain KV cache", "whats a kv cahce"])
def test_1_first_question(say, message):
    reply = say(message)
    assert "5,050" in reply.text
    assert "5,050" in reply.cited[0].passage.text


def test_2_keep_asking(say):
    say("explain LoRA")
    why = say("why does B start at zero?")
    assert "identical to the original" in why.text
    simpler = say("simpler please")
    assert simpler.cited and simpler.text != why.text
    assert say("tell me more").cited[0].passage.text in say.conversation.last_reply.text
    last = say("how long is the Feynman test?")
    assert "5 minutes" in last.text and "LoRA" not in last.markdown


def test_3_describe_a_symptom(say):
    reply = say("my loss went up after i added rotatoins, did i break it")
    assert not reply.declined
    assert "Data Augmentation" in reply.markdown


def test_4_reach_the_edge(say):
    for message, said in [("what is GELU?", "is empty"), ("what is on page 380?", "main book")]:
        reply = say(message)
        assert reply.declined and said in reply.text and reply.suggestions
        assert not say(reply.suggestions[0]).declined
    assert say("show the reference for option C").declined
    assert "freezes the pretrained weight" in say("LoRA trains all the weights, right?").text


def test_5_take_code_and_redo_the_numbers(say):
    for message in ("show me TinyAttention", "copy the TinyAttention class"):
        assert book_code("S10.") in say(message).text
    assert "`torch.nn.utils.clip_grad_norm_`" in say("give me the clipping call").text
    sums = {"entropy of 70/30": "0.881", "entorpy of 60-40": "0.971", "LoRA's size at r=16": "131,072"}
    for message, result in sums.items():
        assert result in say(message).text


@pytest.mark.parametrize(
    "message",
    ["I have two hours and shaky backprop: which option?", "which opton should I pick", "the options table"],
)
def test_6_the_options_table_is_whole(say, message):
    rows = [line for line in say(message).text.split("\n") if line.startswith("|")]
    assert [row.split("|")[1].strip() for row in rows[2:]] == list("ABCD")


def test_6_choose_and_start(say):
    started = say(say("which option should I pick?").suggestions[1])
    assert say("I'll go with B").text == started.text
    assert "# 8. save the model" in started.text and "0:00–0:15" in started.text
    with zipfile.ZipFile(started.files[0]) as project:
        everything = "".join(project.read(name).decode() for name in project.namelist())
    assert "## What I still find hard" in everything
    assert "a1.T @ dz2" not in everything + say("show option B").text
    assert "## Looked-up log" in say("what are the README headings?").text


def test_7_run_the_options(say):
    assert "checks pass" in say("run optoin D").text
    changed = say("run B with lr 5")
    assert "`lr = 5.0` (instead of 0.5)" in changed.text and "| Pass line | Measured |" in changed.text
    assert "minutes" in say("how long will option C take?").notice
    assert "no option E" in say("run E").text


def test_7_option_c_says_whose_code_it_is_and_can_be_stopped(say):
    events = say.tutor.reply("run option C", say.conversation)
    next(events)
    assert "not the book's" in next(events).markdown
    say.conversation.stop.set()
    *_, reply = events
    assert "stopped" in reply.text.lower() and "checks pass" not in reply.text


def test_8_get_unstuck(say):
    hint = say(SHAPE_ERROR)
    assert "dW2 = dz2 @ a1.T" in hint.text and "Hint" in hint.text
    assert "a1.T @ dz2" not in hint.text + say("another hint please").text
    assert "np.outer" in say("what does np.outer do?").notice
    line = say("ok just show me the line").text
    assert "dW2 = a1.T @ dz2" in line and "make_moons(" not in line
    assert "- np.outer" in say("my log").text


def test_9_have_my_capstone_checked(say, tmp_path):
    with zipfile.ZipFile(say("start a project for option D").files[0]) as project:
        project.extractall(tmp_path / "mine")
    reply = say(f"is my project in {tmp_path / 'mine' / 'capstone'} good enough?")
    rows = dict(re.findall(r"^\d\. (\w+): \W*(\w+)", reply.text, re.M))
    assert "Running your code" in say.events[0].text
    assert len(rows) == 7
    assert rows["Documentation"].lower() == rows["Correctness"].lower() == "fail"
    assert rows["Evaluation"].lower() != "fail"  # option D has no test accuracy


def test_10_revise(say, tutor):
    assert "Question 1 of 10" in say("quizz me on s5 & s6").question
    assert say(say.card.key).text.startswith("**Right.")
    missed = say.card
    assert missed.question in say("what is a KV cache?").question
    assert missed.key in say("just tell me the answer").text
    assert "1 of 2 right" in say("that's enough for today").text
    assert "Step 5" in say("let me do step 5 from memory").question

    tomorrow = Learner(tutor)
    assert missed.question in tomorrow("quiz me").question
    assert bare(missed.question) in bare(tomorrow("export what I still find hard").text)


def test_help_names_every_ability(say):
    text = say("hi, what can you do?").text
    assert all(line in text for skill in say.tutor.skills for line in skill.abilities)
    assert "Sources tab" in text and "show the reference" in text


@pytest.mark.parametrize(
    ("message", "first", "last"),
    [
        ("summarize s5 and s6", "S5.", "S6."),
        ("sumarise S1-S3", "S1.", "S3."),
        ("can you summarise section seven", "S7.", "S7."),
        ("Show me S5. Classical ML Gaps (Days 5–6)", "S5.", "S5."),
    ],
)
def test_sections_are_found_however_they_are_named(say, message, first, last):
    cited = [source.passage.headings[0] for source in say(message).cited]
    assert cited[0].startswith(first) and cited[-1].startswith(last)


def test_reading_on(say):
    say("explain KV cache")
    assert say("next section").text.startswith("**Fine-tuning and LoRA")
    assert say("summarise it").text.startswith("**Fine-tuning and LoRA")


def test_an_added_file_is_summarised_by_its_name_or_as_mine(home, models, tmp_path):
    notes = tmp_path / "zorblax.md"
    notes.write_text("# Idea\n\nZorblax halves its step after a plateau.\n\n# Cost\n\nIt stores two copies.\n")
    list(add(Library(home), find_files([str(notes)]), models.embedder))
    own = Tutor(Settings(), models=models)
    for message in ("summarise zorblax.md", "what is the file I added about?"):
        text = own.ask(message).text
        assert "halves its step" in text and "two copies" in text
