"""Copies what the learner handed in, and works out its option, its scripts and its Python."""

import ast
import json
import os
import re
import shutil
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tutor.errors import TutorError
from tutor.sandbox.archive import MAX_BYTES, MAX_ENTRIES, extract_zip
from tutor.sandbox.limits import MB

_LEFT_OUT = {"__pycache__", "__MACOSX", "node_modules", "site-packages"}
_MAX_SOURCE = 2 * MB
_MAGIC = re.compile(
    r"^([ \t]*)(?:%(?:time|timeit) +(?=\w.*[(=])|(?:[%!][A-Za-z%].*|\??[\w.]+\?+|pip install .*)$)", re.M
)
_SIGNS = {
    "D": r"attention|\bW_?[qk]\b|causal",
    "C": r"Conv2d|conv2d|^\s*(import|from) torch\b",
    "B": r"\bW_?2\b|hidden|relu|tanh|make_moons|\bmlp\b",
    "A": r"sigmoid|logistic|expit|breast_cancer|exp\(-",
}


@dataclass(frozen=True)
class Submission:
    folder: Path
    """The copy."""

    @cached_property
    def sources(self) -> dict[str, str]:
        files = sorted(self.folder.rglob("*.py"), key=lambda path: (len(path.parts), path))
        return {path.relative_to(self.folder).as_posix(): read_text(path) for path in files if path.is_file()}

    @cached_property
    def program(self) -> list[str]:
        return [name for name in self.sources if not re.search(r"(^|/)(tests?/|test_|conftest|setup\.py)", name)]

    def text_of(self, pattern: str) -> str | None:
        found = [path for path in sorted(self.folder.iterdir()) if re.fullmatch(pattern, path.name, re.I)]
        return next((read_text(path) for path in found if path.is_file()), None)

    @cached_property
    def readme(self) -> str | None:
        return self.text_of(r"readme(\.(md|markdown|txt))?")

    @cached_property
    def scripts(self) -> list[str]:
        """Step 8's `train.py` and `evaluate.py`; failing those, each file that no other imports."""
        stems = {Path(name).stem: name for name in self.program[::-1]}
        imported = set().union(*(imports_of(self.sources[name], every_part=True) for name in self.program))
        evaluation = [stems[stem] for stem in ("evaluate", "eval") if stem in stems][:1]
        starts = [stems[stem] for stem in ("main", "train", "run") if stem in stems]
        starts.sort(key=lambda name: Path(name).stem in imported and "__main__" not in self.sources[name])
        others = [name for name in self.program if Path(name).stem not in {*imported, "__init__"}]
        return list(dict.fromkeys([name for name in starts[:1] or others[:4] if name not in evaluation] + evaluation))

    def named_option(self) -> str | None:
        first = (self.readme or "").strip().partition("\n")[0]
        found = re.search(r"\boption\W{0,4}([ABCD])\b", first, re.I) or re.match(r"\W*([ABCD])(?:$|\s*[-—–:.)])", first)
        return found[1].upper() if found else None

    def guessed_option(self) -> str | None:
        code = re.sub(r"#.*", "", "\n".join(self.sources[name] for name in self.program))
        return next((option for option, signs in _SIGNS.items() if re.search(signs, code, re.I | re.M)), None)


def read_text(path: Path) -> str:
    if path.stat().st_size > _MAX_SOURCE:
        raise TutorError(f"{path.name} is larger than {_MAX_SOURCE // MB} MB.")
    data = path.read_bytes()
    # PowerShell writes `pip freeze > requirements.txt` as UTF-16.
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    return re.sub(r"\r\n?", "\n", text)


def imports_of(source: str, every_part: bool = False) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (every_part or not node.level):
            names += [f"{node.module or ''}.{alias.name}" if not node.module else node.module for alias in node.names]
    return {part for name in names for part in name.split(".")[: None if every_part else 1]}


def copy_submission(path: Path, folder: Path) -> Submission:
    if path.is_dir():
        _copy_folder(path, folder)
    elif not path.is_file():
        raise TutorError(f"There is no file or folder at {path}.")
    elif path.suffix.lower() == ".zip":
        unpacked = folder.with_name("unpacked")
        extract_zip(path, unpacked)
        while len(inside := _kept(unpacked)) == 1 and inside[0].is_dir():
            unpacked = inside[0]
        _copy_folder(unpacked, folder)
        shutil.rmtree(folder.with_name("unpacked"))
    elif path.suffix.lower() in (".py", ".ipynb"):
        folder.mkdir()
        shutil.copyfile(path, folder / path.with_suffix(path.suffix.lower()).name)
        if (data := path.parent / "data").is_dir() and re.search(rb"""["'](\./)?data\b""", path.read_bytes()):
            _copy_folder(data, folder / "data")
    else:
        raise TutorError(f"{path.name} is not something I can check. Give a folder, or a .py, .ipynb or .zip file.")
    for notebook in list(folder.rglob("*.ipynb")):
        if not notebook.with_suffix(".py").exists():
            notebook.with_suffix(".py").write_text(_script_of(notebook), encoding="utf-8")
    if not (submission := Submission(folder)).program:
        raise TutorError(f"{path} holds no Python file or notebook.")
    return submission


def find_python(path: Path) -> Path | None:
    """The interpreter of an environment in the project's folder."""
    folder = path if path.is_dir() else path.parent
    places = [folder, *sorted(folder.iterdir())] if path.suffix.lower() != ".zip" else []
    programs = (
        place / name
        for place in places
        if _is_environment(place)
        for name in ("bin/python", "Scripts/python.exe", "python.exe")
    )
    return next((program.absolute() for program in programs if program.is_file()), None)


def _is_environment(folder: Path) -> bool:
    return os.access(folder / "pyvenv.cfg", os.F_OK) or os.access(folder / "conda-meta", os.F_OK)


def _kept(folder: Path) -> list[Path]:
    left_out = _LEFT_OUT | ({"bin", "lib", "lib64", "include", "Lib", "Scripts"} if _is_environment(folder) else set())
    paths = [path for path in sorted(folder.iterdir()) if path.name[0] != "." and path.name not in left_out]
    return [path for path in paths if not path.is_symlink() and not _is_environment(path)]


def _copy_folder(source: Path, target: Path) -> None:
    """Without hidden files, environments or links: they could hold secrets, or lead outside the project."""
    waiting, files, size, entries = [source], [], 0, 0
    while waiting:
        for path in _kept(waiting.pop()):
            entries += 1
            if path.is_dir():
                waiting.append(path)
                (target / path.relative_to(source)).mkdir(parents=True)
            elif path.is_file():
                files.append(path)
                size += path.stat().st_size
            if size > MAX_BYTES or entries > MAX_ENTRIES:
                raise TutorError(
                    f"{source} holds over {MAX_BYTES // MB} MB or {MAX_ENTRIES:,} files. Give the project's own folder."
                )
    target.mkdir(exist_ok=True)
    for path in files:
        shutil.copyfile(path, target / path.relative_to(source))


def _script_of(notebook: Path) -> str:
    """The code cells in order, as Restart and Run All would run them, without IPython's commands."""
    try:
        cells = [
            "".join(cell["source"])
            for cell in json.loads(notebook.read_bytes())["cells"]
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise TutorError(f"{notebook.name} is not a Jupyter notebook, or is damaged.") from error
    python = [cell for cell in cells if not re.match(r"\s*%%(?!time|capture)", cell)]
    script = _MAGIC.sub(
        lambda magic: magic[1] + ("" if magic[0].endswith(" ") and "time" in magic[0] else "pass"), "\n\n".join(python)
    )
    return script + "\n"
