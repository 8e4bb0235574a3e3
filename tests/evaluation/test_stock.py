from tutor.config import EVAL, Settings
from tutor.evaluation.answers import stock_answers
from tutor.evaluation.questions import read_questions
from tutor.evaluation.stock import StockStack


def test_every_development_answer_is_shipped(tmp_path, monkeypatch):
    monkeypatch.delattr(StockStack, "search")
    answers = stock_answers(StockStack(), Settings(cache=tmp_path), read_questions(EVAL / "dev.jsonl"), iter)
    assert all(answer.text and len(answer.passages) == 5 and not answer.seconds for answer in answers)


def test_no_chunk_cuts_through_the_evidence():
    """Or the baseline would miss questions that a tutorial's stack finds."""
    chunks, questions = StockStack().chunks, read_questions(EVAL / "dev.jsonl")
    assert max(map(len, chunks)) <= 800
    assert all(any(map(question.is_right_passage, chunks)) for question in questions if question.evidence)


def test_the_real_stack_searches_and_streams():
    question, stock = "What does the KV cache store?", StockStack()
    stock.settings |= {"reranked": 4, "kept": 1, "max_new_tokens": 10}  # a whole answer is too slow for a test
    rankings = stock.search(question)
    assert list(rankings) == ["bm25", "vectors", "rrf", "cross_encoder"]
    assert "cache" in stock.context(rankings)[0]
    pieces = list(stock.answer(question, rankings))
    assert len(pieces) > 3
    assert "cache" in "".join(pieces)
