import pytest

from tutor.answering.typos import mended


def test_the_words_of_commands_are_mended():
    assert mended("quizz me, then run optoin A with lr=5") == "quiz me, then run option A with lr=5"


@pytest.mark.parametrize("message", ["explain rnn", "quit", "it is slow", "check ~/capstoen", "run stpe.py"])
def test_real_words_and_names_of_files_are_left(message):
    assert mended(message) == message
