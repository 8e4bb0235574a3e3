"""Finding a model's files: in a folder, in the Hugging Face cache, or else by downloading them."""

import io
from pathlib import Path
from typing import Any

from tutor.config import switch_off_telemetry
from tutor.errors import ModelError
from tutor.records import Report

_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*"]


def model_folder(name: str, report: Report) -> Path:
    """A cached model is found without touching the network."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    switch_off_telemetry()
    from huggingface_hub import snapshot_download

    def snapshot(**options: Any) -> Path:
        return Path(snapshot_download(name, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES, **options))

    try:
        folder = snapshot(local_files_only=True)
    except (OSError, ValueError) as error:
        # Another program may have cached the model without the side files that we would fetch.
        folder = Path(getattr(error, "snapshot_path", name))
    if _is_usable(folder):
        return folder
    report(f"Downloading {name}")
    try:
        return snapshot(tqdm_class=_progress_bar(name, report))
    except Exception as error:  # the Hub client raises its transport's errors as well as its own
        raise ModelError(
            f"The model {name} is not on this computer and could not be downloaded "
            f"({type(error).__name__}). Check its name and your network connection: it is downloaded only once."
        ) from error


def _is_usable(folder: Path) -> bool:
    shards = list(folder.glob("model*.safetensors"))
    return (
        all((folder / name).exists() for name in ("config.json", "tokenizer.json", "tokenizer_config.json"))
        and bool(shards)
        and len(shards) >= int(shards[0].stem.partition("-of-")[2] or 1)
    )


def _progress_bar(name: str, report: Report) -> type:
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **{**options, "file": io.StringIO(), "mininterval": 0.5, "disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            if self.unit == "B" and self.n and self.total:
                report(f"Downloading {name}: {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB")

    return Bar
