"""`tutor train`: builds the data, tunes with LoRA and then DPO, scores each, and keeps only an improvement."""

import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from tutor.answering.verify import Verifier
from tutor.conversation import Tutor
from tutor.errors import TutorError
from tutor.models.adapters import current_adapter, install_adapter
from tutor.models.download import model_folder
from tutor.models.local import LocalWriter
from tutor.models.writers import Messages
from tutor.retrieval.index import Index
from tutor.storage import fingerprint
from tutor.training import examples as data
from tutor.training.model_card import model_card
from tutor.training.scorers import tuning_questions
from tutor.training.stages import tune_on_answers, tune_on_preferences
from tutor.training.trials import Score, answers_of, is_mistake, rearranged, score

_SHARE_FROM_SQUAD = 0.3
_SHARE_FROM_ADDED = 0.2
_MADE_UP_EVERY = 4


@dataclass(frozen=True)
class Recipe:
    examples: int
    """For LoRA."""
    trials: int
    """Further questions that the LoRA model answers, so that DPO can learn from its mistakes."""
    tests: int
    squad: Path | None = None

    @property
    def command(self) -> str:
        squad = f" --squad {self.squad.name}" if self.squad else ""
        return f"tutor train --examples {self.examples} --trials {self.trials} --tests {self.tests}{squad}"


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, Score]
    installed: Path | None


def train(tutor: Tutor, recipe: Recipe) -> Outcome:
    folder = tutor.settings.home / "training"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            return _train(tutor, recipe, folder)
    except Timeout as error:
        raise TutorError("Another `tutor train` is running. Wait for it, or stop it first.") from error


def _train(tutor: Tutor, recipe: Recipe, folder: Path) -> Outcome:
    settings, report, index = tutor.settings, tutor.models.report, tutor.searcher.index
    lessons, trials = _examples(index, recipe)
    cases = data.for_testing(index, tuning_questions())[: recipe.tests]
    base = model_folder(settings.model, report)

    # Each result is named by all that went into it, so a repeated command finds what is already done.
    def answers(name: str, adapter: Path | None, asked: list[data.Example]) -> list[str]:
        log = folder / fingerprint(base, adapter, [example.messages for example in asked]) / f"{name}.jsonl"
        return answers_of(partial(LocalWriter, base, adapter), asked, log, report)

    rows = [(example.messages, example.completion) for example in lessons]
    lora = folder / fingerprint(base, rows) / "lora"
    if not lora.exists():
        tune_on_answers(base, rows, lora, report)
    pairs = _preferences(trials, answers("Looking for mistakes", lora, trials))
    dpo = folder / fingerprint(lora, pairs) / "dpo"
    if not dpo.exists():
        tune_on_preferences(base, lora, pairs, dpo, report)

    candidates = {"Untuned": None, "LoRA": lora, "LoRA and DPO": dpo}
    if in_use := current_adapter(settings):
        candidates["In use"] = in_use
    verifier, asked = Verifier(tutor.models.entailer), [example for _, example in cases]
    scores = {name: score(cases, answers(name, path, asked), verifier) for name, path in candidates.items()}
    best = min(["LoRA and DPO", "LoRA"], key=lambda name: scores[name].wrong)
    if scores[best].wrong >= scores.get("In use", scores["Untuned"]).wrong:
        return Outcome(scores, None)
    card = model_card(settings.model, best, scores, len(rows), len(pairs), recipe.command)
    return Outcome(scores, install_adapter(lora if best == "LoRA" else dpo, card, settings))


def _examples(index: Index, recipe: Recipe) -> tuple[list[data.Example], list[data.Example]]:
    chance, total = random.Random(0), recipe.examples + recipe.trials
    squad = data.from_squad(recipe.squad, chance) if recipe.squad else []
    cards = list(data.from_cards(index, chance))
    mixed = chance.sample(squad, min(len(squad), int(total * _SHARE_FROM_SQUAD)))
    mixed += data.from_added(index, chance, int(total * _SHARE_FROM_ADDED))
    mixed += chance.sample(cards, min(len(cards), total - len(mixed)))
    chance.shuffle(mixed)
    return mixed[recipe.trials :], mixed[: recipe.trials]


def _preferences(trials: list[data.Example], answers: list[str]) -> list[tuple[Messages, str, str]]:
    """The model's own mistakes, and some that rearrange the passage's words."""
    chance, pairs = random.Random(0), []
    for number, (example, answer) in enumerate(zip(trials, answers, strict=True)):
        if is_mistake(answer, example):
            pairs.append((example.messages, example.completion, answer))
        elif number % _MADE_UP_EVERY == 0:
            made_up = chance.choice([example.mistake, ""]) or rearranged(example.answer, chance)
            pairs.append((example.messages, example.completion, made_up))
    return pairs
