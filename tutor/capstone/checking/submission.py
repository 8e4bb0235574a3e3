"""What the learner handed in: its option, the scripts to run and the code that they use."""

import re
import shutil
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from tutor.capstone.checking.files import Files
from tutor.capstone.checking.imports import imports_of
from tutor.capstone.checking.notebooks import script_of
from tutor.errors import TutorError
from tutor.sandbox.limits import MB

_MAX_SOURCE = 2 * MB
_MOST_SCRIPTS, _MOST_UNUSED = 4, 20
_STARTS, _EVALUATES = ("main", "train", "run"), ("evaluate", "eval")
_NOT_THE_PROGRAM = re.compile(r"(^|/)(tests?/|test_|conftest|setup\.py)")
_HAS_CODE = re.compile(r"^\s*(def|class|for|while) ", re.M)
_SIGNS = {
    "D": r"attention|\bW_?[qk]\b|causal",
    "C": r"Conv2d|conv2d|^\s*(import|from) torch\b",
    "B": r"\bW_?2\b|hidden|relu|tanh|make_moons|\bmlp\b",
    "A": r"sigmoid|logistic|expit|breast_cancer|exp\(-",
}


@dataclass(frozen=True)
class Submission:
    files: Files
    _sources: dict[str, str] = field(default_factory=dict)
    _imports: dict[str, set[str]] = field(default_factory=dict)

    @cached_property
    def python_files(self) -> dict[str, Path]:
        """The shallowest first. A notebook stands in for the script of its name."""
        notebooks = {
            name.removesuffix("ipynb") + "py": at for name, at in self.files.items() if name.endswith(".ipynb")
        }
        found = notebooks | {name: at for name, at in self.files.items() if name.endswith(".py")}
        return {name: Path(found[name]) for name in sorted(found, key=lambda name: (name.count("/"), name))}

    @cached_property
    def program(self) -> list[str]:
        return [name for name in self.python_files if not _NOT_THE_PROGRAM.search(name)]

    def source(self, name: str) -> str:
        if name not in self._sources:
            path = self.python_files[name]
            self._sources[name] = script_of(path) if path.suffix.lower() == ".ipynb" else _read_text(path)
        return self._sources[name]

    def imports(self, name: str) -> set[str]:
        if name not in self._imports:
            self._imports[name] = imports_of(self.source(name))
        return self._imports[name]

    def text_of(self, pattern: str) -> str | None:
        name = min((name for name in self.files if re.fullmatch(pattern, name, re.I)), default=None)
        return name and _read_text(Path(self.files[name]))

    @cached_property
    def readme(self) -> str | None:
        return self.text_of(r"readme(\.(md|markdown|txt))?")

    @cached_property
    def scripts(self) -> list[str]:
        """Step 8's `train.py` and `evaluate.py`; failing those, files that no other imports."""
        starts, evaluation = self._called(_STARTS), self._called(_EVALUATES)[:1]
        if starts:
            imported = self._imported_by(starts + evaluation)
            starts = [min(starts, key=lambda name: name in imported and "__main__" not in self.source(name))]
        else:
            imported = self._imported_by(self.program)
            starts = [name for name in self.program if name not in imported and _stem(name) != "__init__"]
        return [name for name in starts[:_MOST_SCRIPTS] if name not in evaluation] + evaluation

    @cached_property
    def in_use(self) -> list[str]:
        """The scripts, what they import, and `model.py`. An old attempt that lies beside them is not judged."""
        used = self._with_imports(self.scripts)
        if not any(_HAS_CODE.search(self.source(name)) for name in used):  # as when `train.py` is still the skeleton
            used += self.program[:_MOST_UNUSED]
        used = self._with_imports(used + self._called(("model",))[:1])
        return [name for name in self.program if name in used]

    def named_option(self) -> str | None:
        first = (self.readme or "").strip().partition("\n")[0]
        found = re.search(r"\boption\W{0,4}([ABCD])\b", first, re.I) or re.match(r"\W*([ABCD])(?:$|\s*[-—–:.)])", first)
        return found[1].upper() if found else None

    def guessed_option(self) -> str | None:
        code = re.sub(r"#.*", "", "\n".join(map(self.source, self.in_use)))
        return next((option for option, signs in _SIGNS.items() if re.search(signs, code, re.I | re.M)), None)

    def copy_to(self, folder: Path) -> None:
        folder.mkdir()
        for name, path in self.files.items():
            if name.endswith("/"):
                (folder / name).mkdir()
            else:
                shutil.copyfile(path, f"{folder}/{name}")
        for name in self.in_use:
            if name not in self.files:
                (folder / name).write_text(self.source(name), encoding="utf-8")

    def _called(self, stems: tuple[str, ...]) -> list[str]:
        found = [name for name in self.program if _stem(name) in stems]
        return sorted(found, key=lambda name: (name.count("/"), stems.index(_stem(name))))

    def _with_imports(self, names: list[str]) -> list[str]:
        found = list(names)
        for name in found:
            found += [other for other in self._imported_by([name]) if other not in found]
        return found

    def _imported_by(self, names: list[str]) -> list[str]:
        """By name alone, since the program may change `sys.path`. Of files with one name, the shallowest counts."""
        parts = {part for name in names for module in self.imports(name) for part in module.split(".")}
        return [self._by_module[part] for part in parts & self._by_module.keys()]

    @cached_property
    def _by_module(self) -> dict[str, str]:
        paths = map(PurePosixPath, self.program[::-1])
        return {path.parent.name if path.stem == "__init__" else path.stem: str(path) for path in paths}


def _stem(name: str) -> str:
    return name.rpartition("/")[2].removesuffix(".py")


def _read_text(path: Path) -> str:
    if path.stat().st_size > _MAX_SOURCE:
        raise TutorError(f"{path.name} is larger than {_MAX_SOURCE // MB} MB.")
    data = path.read_bytes()
    # PowerShell writes `pip freeze > requirements.txt` as UTF-16.
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    return re.sub(r"\r\n?", "\n", text)
