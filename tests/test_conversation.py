"""The chat as a learner uses it, with the real models."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tutor.config import Settings
from tutor.conversation import Conversation, Tutor
from tutor.errors import TutorError
from tutor.ingest.book import load_book


def test_the_first_question(tutor):
    reply = tutor.ask("explain KV cache")
    assert "keys (K) and values (V)" in reply.text
    assert "5,050" in reply.text
    assert reply.markdown.endswith("Source: Supplement › S7. GenAI Gaps › KV cache")
    assert len(reply.markdown.split()) < 90


def test_a_follow_up_uses_the_topic(tutor):
    reply = tutor.ask("why does B start at zero?", ["explain LoRA"])
    assert "identical to the original" in reply.text
    assert "two gates" not in tutor.ask("what does it cost?", ["explain KV cache"]).text
    assert "memory" in tutor.ask("what does it cost?", ["explain KV cache"]).text


def test_a_change_of_topic_drops_it(tutor):
    reply = tutor.ask("how long is the Feynman test?", ["explain LoRA", "why does B start at zero?"])
    assert "5 minutes" in reply.text
    assert "LoRA" not in reply.markdown + reply.searched_for


def test_a_good_answer_does_not_open_the_door_to_anything(tutor):
    reply = tutor.ask("who won the World Cup?", ["explain KV cache"])
    assert reply.declined
    assert "nearest sections" in reply.text


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("what is GELU?", "“Activation functions” is empty"),
        ("activation functions", "“Activation functions” is empty"),
        ("what is on page 380?", "main book (Part IV, p. 379–380)"),
        ("what is on page 12?", "main book"),
        ("explain PCA", "names PCA but does not explain it"),
        ("summarise S14", "no S14"),
    ],
)
def test_it_says_where_the_book_stops(tutor, question, said):
    reply = tutor.ask(question)
    assert reply.declined
    assert said in reply.text


def test_asking_where_is_answered_not_declined(tutor):
    reply = tutor.ask("where can I find code for option C?")
    assert not reply.declined
    assert "Project 2, Step 7" in reply.text


def test_an_erratum_goes_with_the_faulty_passage(tutor):
    assert "Add `import torch`" in tutor.ask("show me the resnet18 transfer learning code").markdown


@pytest.mark.parametrize(
    "question", ["show me Step 6", "show me the code for option A", "how is dw computed in option A?"]
)
def test_the_solution_stays_folded(tutor, question):
    reply = tutor.ask(question)
    listing = next(p for p in load_book().passages if p.holds_solution)
    assert sum(line.strip() in reply.markdown for line in listing.text.split("\n") if " = " in line) <= 2
    assert "show the reference" in reply.text
    assert any("def gradients" in source["text"] for source in reply.as_json()["sources"])


def test_the_reference_is_shown_on_request(tutor):
    assert "def gradients" in tutor.ask("show the reference", ["how is dw computed in option A?"]).text
    assert "Which one?" in tutor.ask("show the reference").text


@pytest.mark.parametrize("message", ["hi", "Help!"])
def test_a_greeting_offers_examples_that_work(tutor, message):
    examples = tutor.ask(message).suggestions
    assert examples
    assert not any(tutor.ask(example).declined for example in examples)


@pytest.mark.parametrize("message", ["what do you cover?", "what topics do you cover?"])
def test_the_contents_are_the_real_headings(tutor, message):
    text = tutor.ask(message).text
    assert all(p.headings[0] in text for p in load_book().passages if p.headings[0].startswith(("S1", "Step")))


def test_a_summary_has_every_topic_of_the_section(tutor):
    text = tutor.ask("summarise S7").text
    assert all(p.heading in text for p in load_book().passages if p.headings[0].startswith("S7"))


def test_a_section_is_shown_whole(tutor):
    step = next(p for p in load_book().passages if p.heading.startswith("Step 8"))
    assert step.text in tutor.ask("show me Step 8").text


def test_a_long_conversation_searches_no_more_than_a_short_one(tutor):
    conversation = Conversation()
    replies = [list(tutor.reply(m, conversation))[-1] for m in ["explain LoRA", *["why does it start at zero?"] * 30]]
    assert len(replies[-1].searched_for) <= 2 * len(replies[1].searched_for)
    assert "identical to the original" in replies[-1].text


@pytest.mark.parametrize(("message", "cause"), [(" \n", "empty"), ("x" * 100_000, "too long")], ids=["empty", "huge"])
def test_bad_messages_name_the_cause(tutor, message, cause):
    with pytest.raises(TutorError, match=cause):
        tutor.ask(message)


@settings(max_examples=40)
@given(st.text(min_size=1).filter(str.strip) | st.sampled_from([ask for c in load_book().cards for ask in c.asks]))
def test_whatever_is_asked_the_support_is_in_the_book(tutor, message):
    for source in tutor.ask(message).cited:
        assert all(quote in source.passage.heading + source.passage.text for quote in source.support)


def test_a_file_added_from_python_is_answered_from(models, home, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("# Zorblax\n\nA zorblax layer keeps seven spare weights for every neuron.\n")
    tutor = Tutor(Settings(), models=models)
    assert [outcome.status for outcome in tutor.add(notes, tmp_path / "missing.md")] == ["failed", "added"]
    assert "seven spare weights" in tutor.ask("what is a zorblax layer?").text


def test_a_quote_is_not_passed_off_as_agreement(tutor):
    assert "not agreed" in tutor.ask("since a GRU has five gates, is it slower than an LSTM?").notice
    assert not tutor.ask("why is a GRU lighter than an LSTM?").notice


def test_an_empty_section_is_not_blamed_for_an_unrelated_question(tutor):
    reply = tutor.ask("my knee has hurt for three days, which tablets should I take?")
    assert reply.declined
    assert "empty" not in reply.text


def test_another_option_inherits_the_question(tutor):
    assert "90%" in tutor.ask("and for B?", ["what test accuracy does option A need?"]).text


def test_one_options_result_is_not_given_for_another(tutor):
    assert "90%" not in tutor.ask("how accurate does option C end up?").text


def test_the_option_in_hand_is_the_one_meant(tutor):
    assert "90%" in tutor.ask("what accuracy should I end up with?", ["tell me about option B"]).text


def test_a_folded_solution_still_explains_something(tutor):
    assert "L(w+e)" in tutor.ask("explain the gradient check").text
    assert "sums to 1" in tutor.ask("explain self-attention").text


def test_another_options_own_subject_leaves_the_one_in_hand(tutor):
    assert "Option D" in tutor.ask("what does the causal mask do?", ["tell me about option B"]).markdown


def test_only_a_line_about_the_subject_is_stressed(tutor):
    assert "**LoRA freezes" in tutor.ask("LoRA trains all the weights, right?").text
    assert "**Full fine-tuning" not in tutor.ask("since LoRA updates all the weights, why is it cheaper").text
