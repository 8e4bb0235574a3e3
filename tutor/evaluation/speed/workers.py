"""What is timed, each in a process of its own, so that start-up and memory are its own too.

Usage: python -m tutor.evaluation.speed.workers NAME < questions.json
"""

import json
import sys
import time
from functools import partial

from tutor.config import switch_off_telemetry
from tutor.evaluation.speed.measuring import peak_megabytes, timed

Asked = list[tuple[str, list[str]]]
Samples = dict[str, list[float]]
_WARM_UP = "what is this book about, in a nutshel?"  # the typo loads the dictionary


def tutor_search(asked: Asked) -> Samples:
    from tutor.conversation import Tutor

    tutor = Tutor()
    tutor.search(_WARM_UP)
    seconds = [timed(partial(tutor.search, question, tutor.resume(history))) for question, history in asked]
    return {"search": seconds, "memory": [peak_megabytes()]}


def tutor_answers(asked: Asked) -> Samples:
    """Only answers that the model had to write are timed: declining is far quicker."""
    from tutor.conversation import Tutor

    tutor = Tutor()
    # Most answers never need the verifier's model. Its weights count as memory only once they have been read.
    tutor.models.entailer().judge([("A GRU has two gates.", "A GRU has gates.")])
    tutor.ask("what is a GRU?", answerer="model")
    replies = [tutor.ask(question, history, "model") for question, history in asked]
    return {"answer": [reply.seconds["total"] for reply in replies if reply.draft], "memory": [peak_megabytes()]}


def stock_search(asked: Asked) -> Samples:
    from tutor.evaluation.stock import StockStack

    stock = StockStack()
    stock.search(_WARM_UP)
    return {"search": [timed(partial(stock.search, question)) for question, _ in asked]}


def stock_answers(asked: Asked) -> Samples:
    from tutor.evaluation.stock import StockStack

    stock, first_words, answers = StockStack(), [], []
    for question in [_WARM_UP, *(question for question, _ in asked)]:
        started = time.perf_counter()
        arrivals = [time.perf_counter() - started for text in stock.answer(question) if text.strip()]
        first_words.append(arrivals[0])
        answers.append(arrivals[-1])
    return {"first word": first_words[1:], "answer": answers[1:], "memory": [peak_megabytes()]}


def stock_chat(asked: Asked) -> Samples:
    """Returns as soon as a plain Gradio chat could answer."""
    import gradio as gr

    from tutor.evaluation.stock import StockStack

    stock = StockStack()
    stock.load()
    chat = gr.ChatInterface(lambda message, _: "".join(stock.answer(message)))
    chat.launch(server_name="127.0.0.1", share=False, quiet=True, prevent_thread_lock=True)
    return {}


if __name__ == "__main__":
    switch_off_telemetry()
    workers = (tutor_search, tutor_answers, stock_search, stock_answers, stock_chat)
    chosen = next(worker for worker in workers if worker.__name__ == sys.argv[1])
    samples = chosen(json.load(sys.stdin))
    print(json.dumps(samples | {"finished": [time.time()]}), flush=True)
