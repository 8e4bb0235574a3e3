import shutil
from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_model import save_tiny_model

from tutor.answering.prompt import prompt
from tutor.config import CHAT_MODEL, Settings
from tutor.errors import ModelError
from tutor.ingest.book import load_book
from tutor.models.adapters import SHIPPED, adapter_digest
from tutor.models.convert import chat_model
from tutor.models.download import model_folder
from tutor.models.loader import Models
from tutor.models.local import LocalWriter
from tutor.models.speculative import SpeculativeWriter, guess
from tutor.models.writers import USE_ORIGINAL
from tutor.records import silent


def written(writer, messages):
    return "".join(writer.write(messages, Event()))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"), [passage.text for passage in load_book().passages])


def converted(source, folder):
    (target := folder / "copy").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tutor.models.local.best_device", lambda: "cpu")
        chat_model.convert(target, source, None)
    return target


def test_a_guess_follows_the_longest_match():
    assert guess([9, 3, 7, 1, 2, 3, 4, 5, 1, 2, 3])[:2] == [4, 5]
    assert guess([1, 2, 3]) == []


def test_guessing_never_changes_what_is_written(tiny, tmp_path, monkeypatch):
    writer = SpeculativeWriter(converted(tiny, tmp_path))
    monkeypatch.setattr("tutor.models.speculative.MAX_NEW_TOKENS", 30)

    @settings(max_examples=15)
    @given(st.lists(st.sampled_from(["the", "loss", "goes", "down", "\n", "μ"]), max_size=20))
    def check(words):
        messages = [{"role": "user", "content": " ".join(words)}]
        with monkeypatch.context() as patch:
            patch.setattr("tutor.models.speculative.guess", lambda tokens: [])
            plain = written(writer, messages)
        assert written(writer, messages) == plain

    check()


def test_a_copy_that_disagrees_is_not_used(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(SpeculativeWriter, "write", lambda *_: iter(["gibberish"]))
    assert "disagrees" in (converted(tiny, tmp_path) / USE_ORIGINAL).read_text()


def test_the_default_model_writes_what_transformers_writes(models):
    original = LocalWriter(model_folder(CHAT_MODEL, silent), SHIPPED)
    assert isinstance(models.writer(), SpeculativeWriter if original.device == "cpu" else LocalWriter)
    for passage in load_book().passages[10:40:10]:
        messages = prompt(f"what is {passage.heading}?", passage.text[:500].split("\n"))
        assert written(models.writer(), messages) == written(original, messages) != ""


def test_an_endless_prompt_is_refused(tiny, tmp_path):
    with pytest.raises(ModelError, match="too long"):
        written(SpeculativeWriter(converted(tiny, tmp_path)), [{"role": "user", "content": "§¶" * 5000}])


def test_a_changed_adapter_needs_a_new_copy(tmp_path):
    adapter = shutil.copytree(SHIPPED, tmp_path / "adapter")
    assert adapter_digest(adapter) == adapter_digest(SHIPPED)
    with (adapter / "adapter_model.safetensors").open("ab") as weights:
        weights.write(b"0")
    assert adapter_digest(adapter) != adapter_digest(SHIPPED)


def test_a_missing_adapter_is_named(tmp_path):
    with pytest.raises(ModelError, match="nowhere"):
        Models(Settings(adapter=str(tmp_path / "nowhere"))).writer()
