"""Settings, and where the tutor's files are."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from tutor.errors import TutorError

ANSWERERS = ("quote", "model")
MAX_MESSAGE_CHARACTERS = 20_000

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
VERIFIER = "cross-encoder/nli-deberta-v3-small"
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

# A wheel holds the data folders inside the package; a clone holds them beside it.
_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "corpus").is_dir() else _PACKAGE.parent
CORPUS = _ROOT / "corpus"
INDEXES = _ROOT / "indexes"
EVAL = _ROOT / "eval"


def _variable(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def _folder(name: str, default: str) -> Path:
    return Path(_variable(name, default)).expanduser().absolute()


def _seconds(name: str, default: str) -> float:
    value = _variable(name, default)
    if not value.replace(".", "", 1).isdecimal() or float(value) == 0:
        raise TutorError(f"{name} must be a number of seconds above zero, not {value!r}.")
    return float(value)


@dataclass(frozen=True)
class Settings:
    """Each default comes from the environment variable beside it."""

    home: Path = field(default_factory=lambda: _folder("TUTOR_HOME", platformdirs.user_data_dir("ml-book-tutor")))
    cache: Path = field(default_factory=lambda: _folder("TUTOR_CACHE", platformdirs.user_cache_dir("ml-book-tutor")))
    answerer: str = field(default_factory=lambda: _variable("TUTOR_ANSWERER", "quote"))
    model: str = field(default_factory=lambda: _variable("TUTOR_MODEL", CHAT_MODEL))
    adapter: str = field(default_factory=lambda: _variable("TUTOR_ADAPTER"))
    endpoint: str = field(default_factory=lambda: _variable("TUTOR_ENDPOINT"))
    api_key: str = field(default_factory=lambda: _variable("TUTOR_API_KEY"), repr=False)
    timeout: float = field(default_factory=lambda: _seconds("TUTOR_TIMEOUT", "60"))
    use_cards: bool = True

    def __post_init__(self) -> None:
        check_answerer(self.answerer)
        if self.endpoint and not self.endpoint.startswith(("http://", "https://")):
            raise TutorError("TUTOR_ENDPOINT must be an address such as http://localhost:11434/v1.")


def check_answerer(name: str) -> None:
    if name not in ANSWERERS:
        raise TutorError(f"The answerer must be {' or '.join(ANSWERERS)}, not {name!r}.")


def switch_off_telemetry() -> None:
    """Call before importing a library that reports home: each reads its switch as it loads."""
    os.environ.update(
        GRADIO_ANALYTICS_ENABLED="False",
        HF_HUB_DISABLE_TELEMETRY="1",
        ORT_DISABLE_TELEMETRY="1",
        RAGAS_DO_NOT_TRACK="true",
    )
