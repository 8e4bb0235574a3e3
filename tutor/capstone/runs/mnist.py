"""Puts real MNIST in a run's folder. Every file is checked, so that nothing else is ever called MNIST."""

import gzip
import hashlib
import io
import os
import zlib
from collections.abc import Generator
from pathlib import Path
from threading import Event as Flag

from tutor.errors import TutorError
from tutor.storage import replacing

CHECKSUMS = {  # SHA-256 of the unpacked files
    "train-images-idx3-ubyte": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
    "train-labels-idx1-ubyte": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
    "t10k-images-idx3-ubyte": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
    "t10k-labels-idx1-ubyte": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
}
MIRRORS = ("https://ossci-datasets.s3.amazonaws.com/mnist", "https://storage.googleapis.com/cvdf-datasets/mnist")
_MAX_BYTES = 48_000_000
_PATIENCE_SECONDS = 5


def place_mnist(target: Path, given: Path | None, home: Path, stop: Flag) -> Generator[str, None, bool]:
    """Yields progress. False if no folder was given and MNIST cannot be downloaded."""
    if not given and (named := os.environ.get("TUTOR_MNIST", "").strip()):
        given = Path(named)
    files = {}
    for name in CHECKSUMS:
        data = _from_folder(given.expanduser(), name) if given else (yield from _kept(home / "mnist", name, stop))
        if not data:
            return False
        files[name] = data
    target.mkdir()
    for name, data in files.items():
        (target / name).write_bytes(data)
    return True


def _verified(name: str, data: bytes) -> bytes:
    """The unpacked file, or nothing if it is not MNIST's."""
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_MAX_BYTES) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error):
        return b""
    return data if hashlib.sha256(data).hexdigest() == CHECKSUMS[name] else b""


def _from_folder(folder: Path, name: str) -> bytes:
    if not folder.is_dir():
        raise TutorError(f"The MNIST folder {folder} does not exist, or is not a folder.")
    pattern = name.replace("-idx", "[-.]idx") + "*"
    places = ("", "raw/", "MNIST/raw/", f"{name}/")  # as downloaded by hand, by torchvision and from Kaggle
    paths = [path for place in places for path in sorted(folder.glob(place + pattern)) if path.is_file()]
    if not paths:
        raise TutorError(f"{folder} has no {name} or {name}.gz. It must hold MNIST's four files.")
    for path in paths:
        with path.open("rb") as file:
            if data := _verified(name, file.read(_MAX_BYTES)):
                return data
    raise TutorError(f"{paths[0]} does not have MNIST's checksum: it is damaged, or from another data set.")


def _kept(folder: Path, name: str, stop: Flag) -> Generator[str, None, bytes]:
    """Downloads the file unless a sound copy is already there."""
    path = folder / f"{name}.gz"
    if path.is_file() and (data := _verified(name, path.read_bytes())):
        return data
    for mirror in os.environ.get("TUTOR_MNIST_URL", "").split() or MIRRORS:
        if stop.is_set():
            break
        yield f"downloading {path.name} from {mirror}\n"
        packed, problem = _download(f"{mirror.rstrip('/')}/{path.name}", stop)
        if data := _verified(name, packed):
            with replacing(path) as partial:
                partial.write_bytes(packed)
            return data
        yield f"  failed: {problem or 'wrong checksum'}\n"
    return b""


def _download(address: str, stop: Flag) -> tuple[bytes, str]:
    """The file, and what went wrong."""
    import httpx

    data = bytearray()
    try:
        with httpx.stream("GET", address, timeout=_PATIENCE_SECONDS, follow_redirects=True) as response:
            if response.is_error:
                return b"", f"HTTP {response.status_code}"
            for chunk in response.iter_raw():
                data += chunk
                if stop.is_set() or len(data) > _MAX_BYTES:
                    return b"", "stopped" if stop.is_set() else "too large"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return b"", str(error) or type(error).__name__
    return bytes(data), ""
