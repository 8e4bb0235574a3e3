"""Makes a typed answer ready for grading: without chatter, typos or shorthand."""

import re
import unicodedata
from functools import cache

from tutor.ingest.book import load_book
from tutor.retrieval.spelling import Speller

_UNSURE = (
    r"(?:i(?:'?m| am)? )?(?:really |honestly |just )?(?:not (?:\w+ |100% )?(?:sure|certain)|unsure|dunno|idk|"
    r"(?:do ?n[o']?t|can ?n?[o']?t) (?:really |quite )?(?:know|remember|recall)|(?:have )?no (?:idea|clue)|"
    r"have ?n[o']?t (?:read|learn[te]d?)|(?:have )?forg[eo]t(?:ten)?(?= it\b| this| that|\W*$)|give up)"
)
GIVES_UP = re.compile(rf"(?<!you )(?<!it )\b{_UNSURE}\b|^\W*(pass|skip|beats me)\W*$", re.I)
# Doubt beside an attempt is only a hedge.
_HEDGE = re.compile(
    rf"\b{_UNSURE}\W+(?:but|maybe|perhaps)\b|\bnot (?:\w+ |100% )?sure[,.:]|(?<=\w)[,.(]* (?:but |though )?"
    r"(?:i'?m )?not (?:\w+ |100% )?sure(?: though| tho)?\W*$|\b(?:i (?:could|might|may) be wrong|don'?t quote me)\b",
    re.I,
)
_CHATTER = re.compile(
    r"\b(?:i (?:think|believe|guess|reckon|suppose|remember|recall)(?: that)?|i(?:'d| would) say|"
    r"(?:i'?m )?(?:pretty|fairly|quite) (?:sure|certain)(?: that)?|if i (?:remember|recall)(?: right| correctly)?|"
    r"if i'?m not (?:wrong|mistaken)|from (?:what i remember|memory)|(?:my|the) (?:answer|guess) is|"
    r"let me (?:think|see)|or something(?: like that)?|"
    r"i know this(?: one)?|the book says|off the top of my head|hope that'?s right|is that right|"
    r"iirc|afaik|imo|tbh|lol|haha|u+m+|u+h+|h+m+|erm|o+h+|ah|ok|okay|yeah|yep|basically|honestly|maybe|probably|thanks)\b"
    r"|^\W*(?:(?:so|well|right|easy|but)\b[,!]|so\b(?= ?,))|\b(?:right|no)\?+\s*$|\s[:;]-?[)D](?!\S)",
    re.I,
)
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
    "dont": "don't",
    "doesnt": "doesn't",
    "isnt": "isn't",
    "cant": "can't",
    "wont": "won't",
}
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "·": "*", "`": "", "√": " square root of ", "≈": " about "})


def tidy(answer: str, correct_spelling: bool = True) -> str:
    text = _CHATTER.sub(" ", _HEDGE.sub(" ", plain(answer)))
    text = re.sub(r"(?:\s*[,.!?])*([,.!?])(?=\s|$)", r"\1", _speller().correct(text) if correct_spelling else text)
    return " ".join(text.split()).lstrip(",.!?:; ").rstrip(",!?:; ")


def plain(text: str) -> str:
    """One spelling for signs and shorthand. Keys get it too, so that both sides match."""
    text = " ".join(unicodedata.normalize("NFKC", text.replace("Σ", " sum ")).translate(_SIGNS).split())
    return re.sub(
        r"(?<![\w.])(?:w/o|w/(?= )|&(?= )|\w+(?![\w(]|\.\w))",
        lambda word: _SHORTHAND.get(word[0].lower(), word[0]),
        text,
    )


@cache
def _speller() -> Speller:
    book = load_book()
    return Speller(["idk dunno", *(passage.text for passage in book.passages), *(card.answer for card in book.cards)])
