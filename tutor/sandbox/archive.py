"""Unpacks a zip that nobody has vouched for."""

import stat
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from tutor.errors import TutorError
from tutor.sandbox.limits import MB

MAX_BYTES = 500 * MB
MAX_ENTRIES = 20_000
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks the other kinds in memory, whatever their size


def extract_zip(zip: Path, folder: Path) -> None:
    """Checks every entry before writing any. Links are left out, and no existing file is replaced."""
    try:
        with zipfile.ZipFile(zip) as archive:
            entries = archive.infolist()
            # zipfile never returns more than the size that an entry declares.
            if len(entries) > MAX_ENTRIES or sum(entry.file_size for entry in entries) > MAX_BYTES:
                raise TutorError(
                    f"{zip.name} unpacks to more than {MAX_BYTES // MB} MB or {MAX_ENTRIES:,} files. "
                    "Zip the project without its virtual environment."
                )
            for entry in entries:
                _check(entry, zip, folder)
            folder.mkdir(parents=True, exist_ok=True)
            for entry in entries:
                if not stat.S_ISLNK(entry.external_attr >> 16):
                    archive.extract(entry, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise TutorError(f"{zip.name} is not a zip file, or is damaged ({error}).") from error
    except OSError as error:
        raise TutorError(f"{zip.name} could not be unpacked: {error.strerror}.") from error


def _check(entry: zipfile.ZipInfo, zip: Path, folder: Path) -> None:
    entry.filename = entry.filename.replace("\\", "/")  # as some Windows tools write it
    name, target = PureWindowsPath(entry.filename), folder / entry.filename
    if name.anchor or ".." in name.parts or not target.resolve().is_relative_to(folder.resolve()):
        raise TutorError(f"{zip.name} would write outside its folder: {entry.filename!r}.")
    if target.is_file():
        raise TutorError(f"{zip.name} would replace {entry.filename!r}.")
    if entry.flag_bits & 1:
        raise TutorError(f"{zip.name} has a password. Zip it again without one.")
    if entry.compress_type not in _BOUNDED:
        raise TutorError(f"{zip.name} uses an unusual kind of compression. Zip it again with the default settings.")
