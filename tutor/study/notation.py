"""One spelling for signs and shorthand. Answers and keys both get it, so that they match."""

import re
import unicodedata
from functools import lru_cache

_SHORTHAND = {
    "lr": "learning rate",
    "val": "validation",
    "params": "parameters",
    "param": "parameter",
    "dim": "dimension",
    "dims": "dimensions",
    "init": "initialization",
    "stats": "statistics",
    "info": "information",
    "mins": "minutes",
    "hrs": "hours",
    "probs": "probabilities",
    "avg": "average",
    "grad": "gradient",
    "grads": "gradients",
    "sqrt": "square root",
    "mse": "mean squared error",
    "sft": "supervised fine-tuning",
    "rrf": "Reciprocal Rank Fusion",
    "rl": "reinforcement learning",
    "bn": "BatchNorm",
    "ln": "LayerNorm",
    "ft": "fine-tuning",
    "seq": "sequence",
    "acc": "accuracy",
    "int": "integer",
    "ints": "integers",
    "sklearn": "scikit-learn",
    "u": "you",
    "ur": "your",
    "bc": "because",
    "cuz": "because",
    "coz": "because",
    "w/": "with",
    "w/o": "without",
    "&": "and",
    "γ": "gamma",
    "β": "beta",
    "α": "alpha",
    "ρ": "rho",
    "ε": "epsilon",
}
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "·": "*", "`": "", "√": " square root of ", "≈": " about "})
_WORD_OUTSIDE_CODE = re.compile(r"(?<![\w.])(?:w/o|w/(?= )|&(?= )|\w+(?![\w(]|\.\w))")
_LACKS_APOSTROPHE = re.compile(r"\b(do|does|did|is|are|was|were|has|have|ca|wo|could|would|should)nt\b", re.I)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text.replace("Σ", " sum ")).translate(_SIGNS).split())
    text = _WORD_OUTSIDE_CODE.sub(lambda word: _SHORTHAND.get(word[0].lower(), word[0]), text)
    return _LACKS_APOSTROPHE.sub(r"\1n't", text)
