from tutor.config import EVAL
from tutor.evaluation.answers import stock_answers
from tutor.evaluation.questions import read_questions
from tutor.evaluation.stock import StockStack


def test_every_development_answer_is_shipped(models, monkeypatch):
    monkeypatch.delattr(StockStack, "search")
    answers = stock_answers(StockStack(), models.settings, read_questions(EVAL / "dev.jsonl"), iter)
    assert all(answer.text and len(answer.passages) == 5 and not answer.seconds for answer in answers)


def test_the_real_stack_searches_and_streams():
    question, stock = "What does the KV cache store?", StockStack()
    stock.settings |= {"reranked": 4, "kept": 1, "max_new_tokens": 10}  # a whole answer is too slow for a test
    rankings = stock.search(question)
    assert list(rankings) == ["bm25", "vectors", "rrf", "cross_encoder"]
    assert "cache" in stock.context(rankings)[0]
    pieces = list(stock.answer(question, rankings))
    assert len(pieces) > 3
    assert "cache" in "".join(pieces)
