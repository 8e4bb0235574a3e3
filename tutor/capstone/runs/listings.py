"""What can be run by name: the four options, and the supplement's worked examples."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from tutor.capstone.runs.book import book_code
from tutor.config import CORPUS
from tutor.errors import TutorError
from tutor.ingest.book import bare

_BOOKS_PART = "# The book's listing goes here."


@dataclass(frozen=True)
class Listing:
    name: str
    title: str
    heading: str
    """How its section's heading starts."""
    key_words: str
    """They pick out the sentence that a reply cites."""
    called: str
    """A pattern for what learners call it."""
    data: str = ""
    measure: dict[str, str] = field(default_factory=dict)
    """Expressions to evaluate among the program's variables when it ends."""
    loss: str = ""
    """An expression to evaluate after each epoch."""

    @property
    def is_option(self) -> bool:
        return self.heading.startswith("Option ")

    @cached_property
    def code(self) -> str:
        """The book's listing, or the file in corpus/listings that completes it or supplies what the book lacks."""
        file = CORPUS / "listings" / f"{'option_c' if self.name == 'C' else self.name}.py"
        frame = file.read_text(encoding="utf-8") if file.exists() else _BOOKS_PART
        return frame.replace(_BOOKS_PART, book_code(self.heading))


_MAJORITY = "(y_test == np.bincount(np.ravel(y_train).tolist()).argmax()).sum().item() / len(y_test)"
OPTIONS = (
    Listing(
        "A",
        "Option A: logistic regression",
        "Option A",
        "**Expect:**",
        r"logistic(?: regression)?|log ?reg|breast[ -]cancer",
        data="scikit-learn's breast-cancer data",
        measure={"difference": "abs(numeric - analytic)", "accuracy": "mine", "sklearn": "sk", "majority": _MAJORITY},
        loss="loss_fn(w, b, X_train, y_train)",
    ),
    Listing(
        "B",
        "Option B: 2-layer network",
        "Option B",
        "**Expect:**",
        r"(?:make[_ ])?moons?|(?:(?:2|two)[ -]layer(?: neural)?|neural) ?net(?:work)?|mlp",
        data="scikit-learn's make_moons",
        measure={
            "accuracy": "acc",
            "majority": _MAJORITY,
            "points": "np.c_[X_test, y_test][:1000]",
            "grid": "(grid := np.stack(np.meshgrid(*np.linspace(X.min(0), X.max(0), 60).T), axis=-1))",
            "chances": "forward(grid)[2][..., 0]",
        },
        loss="loss",
    ),
    Listing(
        "C",
        "Option C: MNIST CNN",
        "Option C",
        "MNIST CNN",
        r"mnist|cnn|conv ?net|digits?",
        measure={name: name for name in ("accuracy", "output_shape", "losses", "confusion", "mistakes")}
        | {"majority": _MAJORITY},
    ),
    Listing(
        "D",
        "Option D: self-attention",
        "Option D",
        "**Expect:**",
        r"(?:self[ -]?)?attention",
        data="random vectors",
        measure={
            "row_error": "abs(np.r_[w, w_c].sum(axis=-1) - 1).max()",
            "above_diagonal": "abs(np.triu(w_c, 1)).max()",
            "weights": "w[:64, :64]",
            "causal_weights": "w_c[:64, :64]",
        },
    ),
)
EXAMPLES = (
    Listing("batchnorm", "BatchNorm", "S3.", "Formula for one", r"batch[ -]?norm(?:ali[sz](?:ation|e))?|s3"),
    Listing("entropy", "Entropy", "Entropy", "measures impurity", r"(?<!cross[ -])entropy|h(?=\()"),
    Listing("bpe", "Byte-pair encoding", "Subword", "repeatedly merges", r"bpe|byte[ -]pair(?: encoding)?"),
    Listing("kv-cache", "KV cache", "KV cache", "Without the cache", r"(?:kv|key[ -]value)(?:[ _-]?cach(?:e|ing))?"),
    Listing("lora", "LoRA size", "Fine-tuning and LoRA", "low-rank update", r"lora"),
    Listing("dpo", "DPO loss", "RLHF and DPO", "loss = −log", r"dpo"),
    Listing("rrf", "Reciprocal rank fusion", "Better retrieval", "Rank Fusion", r"rrf|(?:reciprocal )?rank fusion"),
    Listing("s8", "S8: gradient descent", "S8.", "True values", r"s8|gradient descent", measure={"losses": "losses"}),
    Listing(
        "s9",
        "S9: two-vector attention",
        "S9.",
        "scores = Q",
        r"s9|(?:(?:two|2)[ -]vector|cat.{1,5}dog) attention|attention(?=.*\[)",
    ),
    Listing("s10", "S10: TinyAttention", "S10.", "complete multi-head", r"s10|(?:tiny|multi[ -]?head) ?attention"),
)
LISTINGS = {listing.name: listing for listing in (*OPTIONS, *EXAMPLES)}


def find_listing(name: str) -> Listing:
    wanted = bare(name.lower().removesuffix(".py")).removeprefix("option")
    for listing in LISTINGS.values():
        if wanted in (bare(listing.name), bare(listing.title)) or re.fullmatch(listing.called, name, re.I):
            return listing
    raise TutorError(f"There is no listing called {name!r}. I can run {', '.join(LISTINGS)}.")
