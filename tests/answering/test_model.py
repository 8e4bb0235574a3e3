import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import model_server

from tutor.answering.model import ModelAnswerer, whole_sentences
from tutor.answering.verify import Verifier
from tutor.config import Settings
from tutor.conversation import Conversation, Tutor
from tutor.evaluation.speed.served import free_port
from tutor.models.endpoint import EndpointWriter
from tutor.records import Found, Text

QUESTION = "what does the KV cache cost?"
TRUE = "The cache grows with sequence length. "
INVENTED = "It was invented at Google in 2017. "


def served_by(models, url, **options):
    tutor = Tutor(Settings(answerer="model"), models=models)
    writer = EndpointWriter(Settings(endpoint=url, **options))
    tutor.answerers["model"] = ModelAnswerer(lambda: writer, Verifier(models.entailer))
    return tutor


def test_the_passage_comes_first_and_an_invented_sentence_never_shows(models):
    with model_server([TRUE, INVENTED]) as server:
        events = list(served_by(models, server.url, model="m", api_key="k").reply(QUESTION, Conversation()))
    assert isinstance(events[0], Found)
    assert [event.markdown for event in events if isinstance(event, Text)] == [TRUE]
    assert (events[-1].text, events[-1].answerer) == (TRUE.strip(), "model")
    path, authorisation, body = server.requests[0]
    assert (path, authorisation, body["model"]) == ("/v1/chat/completions", "Bearer k", "m")


def test_code_stays_in_its_listing_beside_a_reworded_sentence(models):
    reworded = "BatchNorm re-centers and re-scales each feature over the mini-batch, then lets the network learn."
    formula = "Formula for one feature over a batch: `x̂ = (x − mean) / √(var + ε)`, then `y = γ·x̂ + β`."
    with model_server([f"{reworded}\n{formula}\n", "xn = (x - x.mean(0)) / np."]) as server:
        reply = served_by(models, server.url).ask("batchnorm formula")
    assert reply.text.startswith(f"{reworded}\n\n")
    assert "xn = (x - x.mean(0)) / np.sqrt(x.var(0) + 1e-5)\n```" in reply.text


def test_too_little_left_gives_the_quoted_answer(models, tutor):
    with model_server([INVENTED]) as server:
        reply = served_by(models, server.url).ask(QUESTION)
    assert (reply.text, reply.answerer) == (tutor.ask(QUESTION).text, "quote")


def test_the_model_never_reads_a_whole_solution(models):
    with model_server() as server:
        served_by(models, server.url).ask("how is dw computed in option A?")
    assert "X.T @ (p - y)" in str(server.requests)
    assert "load_breast_cancer" not in str(server.requests)


@pytest.mark.parametrize(
    ("behaviour", "cause"), [({"status": 401}, "401"), ({"then_hang": True}, "within 0.5 seconds")]
)
def test_a_bad_server_is_named_and_the_book_answers(models, behaviour, cause):
    with model_server(**behaviour) as server:
        reply = served_by(models, server.url, timeout=0.5).ask(QUESTION)
    assert cause in reply.notice
    assert "memory" in reply.text


def test_a_dead_server_is_named(models):
    assert "could not be reached" in served_by(models, f"http://127.0.0.1:{free_port()}/v1").ask(QUESTION).notice


@given(st.lists(st.integers(0, 70), max_size=12))
def test_sentences_do_not_depend_on_how_the_stream_is_cut(cuts):
    text = "Use `a. B` at 0.5 now. It helps (p. 4).\n- Third one. And an unfinis"
    edges = [0, *sorted(cuts), len(text)]
    chunks = [text[edges[i] : edges[i + 1]] for i in range(len(edges) - 1)]
    assert list(whole_sentences(chunks)) == ["Use `a. B` at 0.5 now.", "It helps (p. 4).", "Third one."]


@pytest.mark.parametrize(
    ("question", "fact"), [("how many gates has a GRU?", "two gates"), ("what is the entropy of a pure node?", "zero")]
)
def test_the_real_model_answers_with_verified_sentences(tutor, question, fact):
    reply = tutor.ask(question, answerer="model")
    assert reply.answerer == "model"
    assert all(passed for _, passed in reply.draft)
    assert fact in reply.text
