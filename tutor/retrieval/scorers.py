"""The small logistic models that weigh evidence. `tutor.training.scorers` fits them."""

import json
from collections.abc import Mapping

import numpy as np

from tutor.config import CORPUS

WEIGHTS_FILE = CORPUS / "tuning" / "weights.json"
Features = Mapping[str, float]


def scorer_name(decision: str, features: Features) -> str:
    """Material with study cards has more features, and so has weights of its own."""
    return f"{decision}, with cards" if "card" in features else decision


class Scorers:
    def __init__(self) -> None:
        self.weights: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))

    def chance(self, decision: str, features: Features) -> float:
        weights = self.weights[scorer_name(decision, features)]
        logit = weights["bias"] + sum(weights[name] * value for name, value in features.items())
        return float(1 / (1 + np.exp(-np.clip(logit, -30, 30))))
