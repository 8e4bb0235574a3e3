"""Studying in the chat, with the real models."""

import pytest

from tutor.answering.contents import plain_words
from tutor.config import CORPUS, Settings
from tutor.conversation import Tutor
from tutor.errors import TutorError
from tutor.ingest.book import bare, load_book
from tutor.records import Passage
from tutor.storage import read_json_lines
from tutor.study import lookups, phrases
from tutor.study.asides import is_an_aside
from tutor.study.blanks import blank_cards
from tutor.study.cards import book_cards, label_of, section_of
from tutor.study.database import study_file
from tutor.study.deck import Deck
from tutor.study.function_names import functions_in
from tutor.study.grading.grader import grade
from tutor.study.reviews import standings
from tutor.study.state import state_of
from tutor.turns import Conversation


@pytest.fixture
def say(home, tutor, models):
    own, conversation = Tutor(Settings(), models=models), Conversation(interactive=True)
    own.load = tutor.load

    def say(message):
        *_, reply = own.reply(message, conversation)
        return reply

    say.card = lambda: book_cards()[(quiz := state_of(conversation).quiz).cards[quiz.position]]
    say.tutor = own
    return say


def test_a_quiz_with_a_hint_an_aside_a_skip_and_an_overrule(say, home):
    assert "Question 1 of 3" in say("quiz me on S5 and S6, 3 questions").question
    first = say.card()
    assert first.key not in say("hint").text
    aside = say("what is QLoRA?")
    assert "4-bit" in aside.text and first.question in aside.question and not standings(home)
    wrong = say("I don't know")
    assert wrong.text.startswith("**Wrong") and first.points[0].text in wrong.text and wrong.cited
    assert standings(home)[first.id].missed
    say(wrong.suggestions[0])
    assert not standings(home)[first.id].missed
    say("skip")
    assert "2 of 2 right" in say(say.card().key).question
    assert len(standings(home)) == 2


def test_the_next_quiz_starts_with_what_was_missed(say):
    say("quiz me on LoRA")
    missed = say.card()
    say("bananas")
    say("stop")
    assert bare(missed.question) in bare(say("my log").text.partition("What I still find hard")[2])
    assert missed.question in say("quiz me").question


def test_step_5_keys_are_labelled(say):
    say("quiz me on Step 5 from memory")
    assert "not from the book" in say("(64, 1, 28, 28)").text


@pytest.mark.parametrize(
    ("topic", "sections"),
    [("S5 and S6", {"S5", "S6"}), ("s1-s3", {"S1", "S2", "S3"}), ("steps 2, 9", {"Step 2", "Step 9"}), ("DPO", {"S7"})],
)
def test_topics_are_spread_over_their_sections(tutor, topic, sections):
    cards = Deck(tutor.load, {}, seed=1).on_topic(topic, 3)
    assert {label_of(section_of(card.passage)) for card in cards} == sections
    assert cards == Deck(tutor.load, {}, seed=1).on_topic(topic, 3)


@pytest.mark.parametrize("topic", ["S99", "the World Cup", "my notes"])
def test_an_unknown_topic_is_named(tutor, topic):
    with pytest.raises(TutorError, match=topic):
        Deck(tutor.load, {}).on_topic(topic, 3)


def test_the_solution_is_asked_only_for_a_named_option(tutor):
    def revealed(topic):
        return {card.passage.heading[:8] for card in Deck(tutor.load, {}).on_topic(topic, 999) if card.reveals_solution}

    assert revealed("") == revealed("Step 6") == revealed("the capstone") == set()
    assert revealed("option B") == {"Option B"}


def test_each_follow_up_is_new_and_offered_once(say):
    replies = [say("explain ElasticNet")]
    assert {"simpler", "an example", "quiz me on this"} <= set(replies[0].suggestions)
    replies += [say("simpler please"), say("an example")]
    assert "tutor's wording" in replies[1].text and "2.88" in replies[2].text
    assert not {"simpler", "an example"} & set(replies[2].suggestions)
    say("quiz me on this")
    assert say.card().passage.heading == "ElasticNet"


@pytest.mark.parametrize(
    ("message", "asks"),
    [
        ("Sorry, can you say that more simply?", True),
        ("hmm I'm still confused, explain it in plain English", True),
        ("that went over my head", True),
        ("a simpler version please", True),
        ("which is simpler?", False),
        ("is it simpler?", False),
        ("explain LoRA in simple terms", False),
    ],
)
def test_simpler_is_asked_for_in_any_words(message, asks):
    assert bool(phrases.DEEPER["simpler"].fullmatch(plain_words(message))) == asks


def test_no_code_is_offered_or_invented_where_there_is_none(say):
    assert "show the code" not in say("explain KV cache").suggestions
    assert say("show the code").declined
    say("what should I check when option B fails?")
    assert "dz1" not in say("show the code").text


def test_functions_are_logged_only_during_the_capstone(say, home):
    say("what does unsqueeze do?")
    assert not lookups.entries(home)
    assert "np.triu" in say("in option D, what does np.triu do?").notice
    say("add torch.stack to my log")
    say("remove np.triu from my log")
    assert lookups.entries(home) == ["torch.stack"]


@pytest.mark.parametrize(
    ("message", "found"),
    [
        ("what do model.eval() and `argmax` do?", ["model.eval", "argmax"]),
        ("how do I use train_test_split", ["train_test_split"]),
        ("what goes in train.py, e.g. for PyTorch?", []),
        ("why does np.dot fail?\n    a = np.zeros(3)\nValueError: shapes", ["np.dot"]),
    ],
)
def test_which_words_are_functions(message, found):
    assert functions_in(message) == found


def test_a_batch_records_nothing(say, home):
    say.tutor.ask("in option D, what does np.triu do?", history=["quiz me", "add x to my log"])
    assert not study_file(home).exists()


def test_no_ordinary_question_is_captured():
    rows = [row for path in (CORPUS / "tuning").glob("*.jsonl") for _, row in read_json_lines(path)]
    asked = [row["question"] for row in rows if not row.get("history")]
    for question in [*asked, *(ask for card in load_book().cards for ask in (card.question, *card.asks))]:
        patterns = (phrases.REVIEW, phrases.PROGRESS, phrases.SHOW_LOG, *phrases.DEEPER.values())
        assert not any(pattern.fullmatch(plain_words(question)) for pattern in patterns), question
        assert not phrases.START.fullmatch(question) and not phrases.EDIT_LOG.fullmatch(question), question


def test_no_right_answer_is_taken_for_an_aside():
    assert [text for card in book_cards().values() for text in card.wordings if is_an_aside(text, card)] == []


@pytest.mark.parametrize(
    "message", ["what is RAGAS?", "is context precision the same as recall?", "explain the KV cache", "run option B"]
)
def test_an_ordinary_message_is_an_aside_even_where_the_key_is_a_question(message):
    assert is_an_aside(message, book_cards()["s7-ragas-recall"])


def test_added_material_gives_blanks(tutor, models):
    text = "The **Zorblax optimizer** halves its step after every plateau. It is slow."
    text += "\n\nWarm-up lasts for 750 steps in all runs."
    named, counted = blank_cards(Passage("notes.md", ("Notes",), text), tutor.searcher.index.keywords)
    assert (named.key, counted.key) == ("Zorblax optimizer", "750") and "Zorblax" not in named.question
    answers = {"the zorblax optimiser": "right", "zorblax": "partly", "not the Zorblax optimizer": "wrong"}
    answers |= {"Adam, Zorblax optimizer, SGD": "wrong", named.question: "wrong"}
    assert {answer: grade(answer, named, models).verdict for answer in answers} == answers
    assert grade("Warm-up lasts for 750 steps in all runs.", counted, models).verdict == "right"
    assert [grade(answer, counted, models).verdict for answer in ("750 steps", "570")] == ["right", "wrong"]
