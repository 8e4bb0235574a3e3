"""Many learners at once, on loopback."""

from concurrent.futures import ThreadPoolExecutor

from tutor.evaluation.speed.served import ChatClient

TOPICS = ["KV cache", "LoRA", "ElasticNet", "the Feynman test"]


def test_twenty_learners_get_their_own_answers_while_one_runs_code(server):
    def learn(number):
        topic = TOPICS[number % len(TOPICS)]
        return ChatClient(server).ask(f"explain {topic}" + "?" * number)

    with ThreadPoolExecutor(21) as pool:
        run = pool.submit(ChatClient(server).ask, "run option B")
        chats = list(pool.map(learn, range(20)))
    for number, (asked, answered) in enumerate(chats):
        topic = TOPICS[number % len(TOPICS)]
        assert asked.count("?") == number
        assert f"Searched for: explain {topic}{'?' * number}<" in answered
    assert "test accuracy" in run.result()[-1].lower()
