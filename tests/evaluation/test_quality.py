"""Fails when quality on the development questions drops."""

from statistics import mean, median

from tutor.config import EVAL
from tutor.evaluation.questions import read_questions


def test_the_development_set(tutor):
    results = [
        (question, tutor.ask(question.question, question.history)) for question in read_questions(EVAL / "dev.jsonl")
    ]
    covered = [(question, reply) for question, reply in results if question.answerable]
    assert mean(question.is_right_passage(reply.sources[0].passage.text) for question, reply in covered) >= 0.9
    assert mean(not reply.declined and question.is_right_answer(reply.markdown) for question, reply in covered) >= 0.86
    assert median(len(reply.markdown.split()) for _, reply in covered) <= 90
    assert mean(reply.declined for _, reply in covered) <= 0.06
    assert mean(reply.declined for question, reply in results if not question.answerable) >= 0.8
