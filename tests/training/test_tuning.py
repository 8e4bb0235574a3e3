import random

import pytest
import torch
from tiny_model import save_tiny_model

from tutor.answering.prompt import prompt
from tutor.config import Settings
from tutor.conversation import Tutor
from tutor.ingest.book import load_book
from tutor.models.adapters import SHIPPED, current_adapter
from tutor.models.local import LocalWriter
from tutor.records import silent
from tutor.training import examples, tuning
from tutor.training.scorers import tuning_questions
from tutor.training.stages import tune_on_answers, tune_on_preferences
from tutor.training.trials import Score, is_mistake, rearranged

PROMPT = prompt("How many gates?", ["GRU has two gates."])
RIGHT, WRONG = "GRU has two gates.", "GRU has three layers."


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"), [passage.text for passage in load_book().passages])


def log_chance(base, adapter, answer):
    writer = LocalWriter(base, adapter)
    chat = writer.tokenizer.apply_chat_template(
        [*PROMPT, {"role": "assistant", "content": answer}], return_tensors="pt"
    )
    ids = chat["input_ids"].to(writer.device)
    start = len(writer.tokenizer.apply_chat_template(PROMPT, add_generation_prompt=True)["input_ids"])
    with torch.no_grad():
        return writer.model(ids).logits[0, start - 1 : -1].log_softmax(-1).gather(1, ids[0, start:, None]).sum().item()


def test_lora_raises_the_right_answer_and_dpo_widens_the_margin(tiny, tmp_path):
    lora, dpo = tmp_path / "lora", tmp_path / "dpo"
    tune_on_answers(tiny, [(PROMPT, RIGHT)] * 32, lora, silent)
    tune_on_preferences(tiny, lora, [(PROMPT, RIGHT, WRONG)] * 32, dpo, silent)
    assert log_chance(tiny, lora, RIGHT) > log_chance(tiny, None, RIGHT)
    before, after = (log_chance(tiny, adapter, RIGHT) - log_chance(tiny, adapter, WRONG) for adapter in (lora, dpo))
    assert after > before


def test_training_resumes_from_the_last_whole_checkpoint(tiny, tmp_path):
    rows, steps = [(PROMPT, RIGHT)] * 96, []

    def interrupt(status):
        if "step 11 " in status:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune_on_answers(tiny, rows, tmp_path / "lora", interrupt)
    assert not (tmp_path / "lora").exists()
    (tmp_path / "lora-checkpoints/checkpoint-11").mkdir()
    (tmp_path / "lora-checkpoints/checkpoint-11/trainer_state.json").write_text('{"global_st')
    tune_on_answers(tiny, rows, tmp_path / "lora", steps.append)
    assert [step.partition(",")[0] for step in steps] == ["LoRA: step 11 of 12", "LoRA: step 12 of 12"]


def test_only_an_improvement_is_installed(tiny, home, models, monkeypatch):
    tutor, recipe = Tutor(Settings(model=str(tiny)), models=models), tuning.Recipe(examples=8, trials=2, tests=1)

    def train_with(*wrong):
        scores = iter(wrong)
        monkeypatch.setattr(tuning, "score", lambda *_: Score(9, 0, 0, next(scores), 5))
        return tuning.train(tutor, recipe).installed

    assert tuning.train(tutor, recipe).installed is None  # random weights learn nothing in one step
    good = train_with(9, 5, 3)
    assert "“LoRA and DPO” row" in (good / "README.md").read_text(encoding="utf-8")
    assert train_with(9, 5, 4, 3) is None
    assert current_adapter(tutor.settings) == good


def test_the_sections_that_are_tested_are_never_trained_on(tutor):
    index = tutor.searcher.index
    trained = {piece.passage.heading for e in examples.from_cards(index, random.Random(0)) for piece in e.pieces}
    tested = {piece.passage.heading for _, e in examples.for_testing(index, tuning_questions()) for piece in e.pieces}
    assert trained
    assert tested
    assert not trained & tested


def test_a_rearranged_answer_has_the_same_words_and_is_a_mistake(tutor):
    chance = random.Random(0)
    for example in chance.sample(list(examples.from_cards(tutor.searcher.index, chance)), 100):
        assert not is_mistake(example.completion, example)
        if swapped := rearranged(example.answer, chance):
            assert sorted(swapped.split()) == sorted(example.completion.split())
            assert is_mistake(swapped, example)


def test_the_shipped_adapter_is_small_and_fits_only_its_own_model(home):
    assert current_adapter(Settings()) == SHIPPED
    assert current_adapter(Settings(model="another/model")) is None
    assert 0 < (SHIPPED / "adapter_model.safetensors").stat().st_size < 20e6
