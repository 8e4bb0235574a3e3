"""Where LoRA adapters are kept: the one that ships, and the learner's own."""

import hashlib
import json
import shutil
import uuid
from pathlib import Path

from tutor.config import CHAT_MODEL, Settings
from tutor.errors import ModelError
from tutor.storage import fingerprint, replacing

SHIPPED = Path(__file__).parent / "adapter"
_CONFIG, _WEIGHTS = "adapter_config.json", "adapter_model.safetensors"


def current_adapter(settings: Settings) -> Path | None:
    """The learner's own for this model, else the shipped one if it fits this model."""
    if settings.adapter:
        return None if settings.adapter == "none" else Path(settings.adapter).expanduser()
    pointer = _shelf(settings) / "current"
    if pointer.exists():
        return pointer.with_name(pointer.read_text(encoding="utf-8"))
    return SHIPPED if settings.model == CHAT_MODEL else None


def adapter_digest(adapter: Path | None) -> str:
    if adapter is None:
        return ""
    try:
        return hashlib.sha256((adapter / _CONFIG).read_bytes() + (adapter / _WEIGHTS).read_bytes()).hexdigest()
    except OSError as error:
        raise ModelError(f"Cannot read the adapter's {error.filename}: {error.strerror}.") from error


def install_adapter(trained: Path, card: str, settings: Settings) -> Path:
    """Copies it whole before pointing at it, so a kill leaves the old one in use."""
    folder = _shelf(settings) / uuid.uuid4().hex[:12]
    config = json.loads((trained / _CONFIG).read_text(encoding="utf-8"))
    with replacing(folder) as scratch:
        scratch.mkdir()
        shutil.copy(trained / _WEIGHTS, scratch)
        named = config | {"base_model_name_or_path": settings.model}
        (scratch / _CONFIG).write_text(json.dumps(named, indent=1) + "\n", encoding="utf-8")
        (scratch / "README.md").write_text(card, encoding="utf-8")
    with replacing(folder.with_name("current")) as pointer:
        pointer.write_text(folder.name, encoding="utf-8")
    return folder


def _shelf(settings: Settings) -> Path:
    return settings.home / "adapters" / fingerprint(settings.model)
