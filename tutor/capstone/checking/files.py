"""Lists the files that the learner handed in, and finds their project's own Python."""

import os
import re
from pathlib import Path

from tutor.errors import TutorError
from tutor.sandbox.archive import MAX_BYTES, MAX_ENTRIES, extract_zip
from tutor.sandbox.limits import MB

Files = dict[str, str]
"""Where each file is, by its name in the project. A folder's name ends in a slash."""

_LEFT_OUT = {"__pycache__", "__MACOSX", "node_modules", "site-packages"}
_PARTS_OF_AN_ENVIRONMENT = {"bin", "lib", "lib64", "include", "Lib", "Scripts"}
_PYTHONS = ("bin/python", "Scripts/python.exe", "python.exe")
_READS_DATA_FOLDER = re.compile(rb"""["'](\./)?data\b""")


def files_at(path: Path, scratch: Path) -> Files:
    """A zip is unpacked into `scratch`."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return _files_in(path)
    if not path.is_file():
        raise TutorError(f"There is no file or folder at {path}.")
    if suffix == ".zip":
        extract_zip(path, scratch)
        while len(inside := _kept(scratch)) == 1 and inside[0].is_dir():
            scratch = Path(inside[0])
        return _files_in(scratch)
    if suffix not in (".py", ".ipynb"):
        raise TutorError(f"{path.name} is not something I can check. Give a folder, or a .py, .ipynb or .zip file.")
    files, data = {path.stem + suffix: str(path)}, path.parent / "data"
    if data.is_dir() and _READS_DATA_FOLDER.search(path.read_bytes()):
        files |= {"data/": str(data), **_files_in(data, "data/")}
    return files


def find_python(path: Path) -> Path | None:
    """The interpreter of an environment in the project's folder."""
    if path.suffix.lower() == ".zip":
        return None
    folder = path if path.is_dir() else path.parent
    environments = filter(_is_environment, [folder, *sorted(folder.iterdir())])
    programs = (environment / name for environment in environments for name in _PYTHONS)
    return next((program.absolute() for program in programs if program.is_file()), None)


def _is_environment(folder: Path) -> bool:
    return os.access(folder / "pyvenv.cfg", os.F_OK) or os.access(folder / "conda-meta", os.F_OK)


def _kept(folder: Path) -> list[os.DirEntry[str]]:
    """Without hidden files, environments or links: they could hold secrets, or lead outside the project."""
    left_out = _LEFT_OUT | (_PARTS_OF_AN_ENVIRONMENT if _is_environment(folder) else set())
    with os.scandir(folder) as listing:
        entries = [one for one in listing if one.name[0] != "." and one.name not in left_out and not one.is_symlink()]
    return [one for one in entries if one.is_file() or (one.is_dir() and not _is_environment(Path(one)))]


def _files_in(folder: Path, prefix: str = "") -> Files:
    waiting, files, size = [(folder, prefix)], {}, 0
    for parent, name in waiting:
        for entry in _kept(parent):
            if entry.is_dir():
                files[f"{name}{entry.name}/"] = entry.path
                waiting.append((Path(entry), f"{name}{entry.name}/"))
            else:
                files[name + entry.name] = entry.path
                size += entry.stat().st_size
            if size > MAX_BYTES or len(files) > MAX_ENTRIES:
                raise TutorError(
                    f"{folder} holds over {MAX_BYTES // MB} MB or {MAX_ENTRIES:,} files. Give the project's own folder."
                )
    return files
