import os
import shutil
import subprocess
import sys
from threading import Event

import numpy as np
from sentence_transformers import SentenceTransformer

from tutor.models.copies import WEIGHTS
from tutor.models.download import model_folder
from tutor.models.encoders import Embedder, Reranker
from tutor.records import silent

NO_NETWORK = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("NETWORK", file=sys.stderr)
        raise OSError("no network")
sys.addaudithook(refuse)
from tutor.cli.main import main
sys.exit(main(sys.argv[1:]))
"""


def offline(*arguments, **environment):
    command = [sys.executable, "-c", NO_NETWORK, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_cached_models_need_no_network(tutor):
    tutor.ask("what is a GRU?", answerer="model")
    result = offline("ask", "what is a GRU?", "--answerer", "model")
    assert "gates" in result.stdout
    assert "NETWORK" not in result.stderr


def test_a_missing_model_with_no_network_is_explained(tmp_path):
    result = offline("ask", "explain LoRA", TUTOR_CACHE=str(tmp_path), HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")
    assert result.returncode == 2
    assert "could not be downloaded" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_converted_embedder_agrees_with_sentence_transformers(models):
    texts = ["my loss went up", "def forward(self, x): return self.W_o(x)"]
    original = SentenceTransformer(str(model_folder(Embedder.name, silent)), device="cpu").encode(texts)
    assert np.all((original * models.embedder().embed(texts)).sum(axis=1) > 0.98)


def test_a_damaged_or_half_made_conversion_is_redone(models, tmp_path):
    models.reranker()
    (made,) = models.settings.cache.glob("ms-marco-*")
    shutil.copytree(made, tmp_path / made.name)
    os.truncate(tmp_path / made.name / WEIGHTS, 1_000_000)
    (tmp_path / ".partial-killed").mkdir()
    related, unrelated = Reranker(tmp_path).score("what do cats eat?", ["Cats eat fish.", "Oslo is cold."])
    assert related > unrelated
    assert not list(tmp_path.glob(".partial-*"))


def test_stop_ends_the_local_model(models):
    stop, messages = Event(), [{"role": "user", "content": "Write a very long story about a dragon."}]
    written = []
    for chunk in models.writer().write(messages, stop):
        written.append(chunk)
        stop.set()
    assert 0 < len("".join(written).split()) < 30
