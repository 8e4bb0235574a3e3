"""Finding a model's files: in a folder, in the Hugging Face cache, or else by downloading them."""

import io
import sys
from pathlib import Path
from typing import Any

from tutor.config import switch_off_telemetry
from tutor.errors import ModelError
from tutor.models.child import run_in_child
from tutor.records import Report

_SIDE_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS = ["*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*"]


def model_folder(name: str, report: Report) -> Path:
    """A cached model is found without touching the network."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    if not _is_usable(_cached(name)):
        report(f"Downloading {name}")
        try:
            run_in_child(__name__, name, report=report)
        except ChildProcessError as error:
            raise ModelError(
                f"The model {name} is not on this computer and could not be downloaded "
                f"({error}). Check its name and your network connection: it is downloaded only once."
            ) from error
    return _cached(name)


def _snapshot(name: str, files: list[str], **options: Any) -> Path:
    switch_off_telemetry()
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=files, ignore_patterns=_OTHER_RUNTIMES, **options))


def _cached(name: str) -> Path:
    try:
        return _snapshot(name, _SIDE_FILES + _WEIGHTS, local_files_only=True)
    except (OSError, ValueError) as error:
        # Another program may have cached the model without the side files that we would fetch.
        return Path(getattr(error, "snapshot_path", name))


def _is_usable(folder: Path) -> bool:
    shards = list(folder.glob("model*.safetensors"))
    return (
        all((folder / name).exists() for name in ("config.json", "tokenizer.json", "tokenizer_config.json"))
        and bool(shards)
        and len(shards) >= int(shards[0].stem.partition("-of-")[2] or 1)
    )


def _download(name: str) -> None:
    """The weights come last, so that a download that is killed never looks usable."""
    _snapshot(name, _SIDE_FILES)
    folder = _snapshot(name, _WEIGHTS, tqdm_class=_progress_bar(name))
    for piece in (folder.parents[1] / "blobs").glob("*.incomplete"):  # the Hub client never resumes or removes them
        if piece.with_name(piece.name.partition(".")[0]).exists():
            piece.unlink(missing_ok=True)


def _progress_bar(name: str) -> type:
    from tqdm import tqdm

    class Bar(tqdm):
        shown = -1  # shared, because the client keeps two bars for the same bytes

        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **{**options, "file": io.StringIO(), "mininterval": 0.5, "disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            if self.unit == "B" and self.total and self.n > Bar.shown:
                Bar.shown = self.n
                print(f"Downloading {name}: {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB")

    return Bar


if __name__ == "__main__":
    try:
        _download(sys.argv[1])
    except Exception as error:  # the Hub client raises its transport's errors as well as its own
        sys.exit(type(error).__name__)
