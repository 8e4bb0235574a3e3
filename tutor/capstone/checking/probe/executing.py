"""Runs the learner's scripts as `python script.py` would, and then gathers their functions and classes."""

import _thread
import ast
import inspect
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from .rewriting import Rewriter
from .values import is_learners, project_folder
from .watching import Watcher

_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.Try)
_STARTS_WORK = re.compile(r"\b(train|fit|main|run|evaluate)(?!_test_split)\w*\(")


class OutOfTime(BaseException):
    """Not an `Exception`, so that the learner's own `except` does not swallow it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Ends the block before the sandbox ends the process, so that what was measured is kept."""

    def expire(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGINT, expire)
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Program:
    def __init__(self, watcher: Watcher, only_assignments: bool) -> None:
        self.watcher, self._only_assignments = watcher, only_assignments
        self.modules: dict[str, ModuleType] = {}
        self.crashes: list[dict[str, Any]] = []
        self._finished: set[str] = set()

    def install(self) -> None:
        """From here on, the learner's modules are rewritten as they are imported."""
        plain = SourceFileLoader.source_to_code

        def source_to_code(loader: Any, data: Any, path: Any, *more: Any, **options: Any) -> CodeType:
            if not is_learners(str(path)):
                return plain(loader, data, path, *more, **options)
            return self._compile(ast.parse(decode_source(data), path), path)

        SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment]
        self.watcher.install()

    def run(self, script: str, seconds: float) -> None:
        path = project_folder() / script
        for name in self._imported():
            del sys.modules[name]
        os.chdir(project_folder())
        sys.argv, sys.path[:0] = [script], [str(path.parent), str(project_folder())]
        module = self._module("__main__", path)
        try:
            with time_limit(seconds):
                exec(self._compile(ast.parse(path.read_bytes(), path), path), vars(module))
        except BaseException as error:
            if not isinstance(error, SystemExit) or error.code:
                self.crashes.append(describe(error) | {"script": script})
                return
        finally:
            self.modules |= {str(loaded.__file__): loaded for loaded in self._imported().values()}
        self._finished |= set(self.modules)

    def load_definitions(self, files: list[str]) -> None:
        """Defines what no finished script did, one statement at a time: a missing package must not hide the model."""
        for path in (project_folder() / file for file in files):
            if str(path) in self._finished:
                continue
            sys.path.append(str(path.parent))
            module = self.modules.setdefault(str(path), self._module(f"_defined_{path.stem}", path))
            with suppress(SyntaxError, ValueError, OutOfTime), time_limit(20):
                for statement in ast.parse(path.read_bytes(), path).body:
                    defines = isinstance(statement, ast.FunctionDef | ast.ClassDef)
                    if defines and getattr(statement, "name", "") in vars(module):
                        continue
                    if defines or (
                        isinstance(statement, _DEFINITIONS) and not _STARTS_WORK.search(ast.unparse(statement))
                    ):
                        with suppress(Exception, SystemExit):
                            exec(self._compile(ast.Module([statement], []), path), vars(module))

    def variables(self) -> list[tuple[str, Any]]:
        return [item for module in self.modules.values() for item in list(vars(module).items())]

    def functions(self) -> list[Any]:
        found = [value for _, value in self.variables() if inspect.isfunction(value)]
        return list({value.__code__: value for value in found if is_learners(value.__code__.co_filename)}.values())

    def classes(self) -> list[type]:
        names = {module.__name__ for module in self.modules.values()}
        found = [value for _, value in self.variables() if inspect.isclass(value) and value.__module__ in names]
        return list({value.__qualname__: value for value in found}.values())

    def _module(self, name: str, path: Path) -> ModuleType:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        return module

    def _imported(self) -> dict[str, ModuleType]:
        modules = [item for item in list(sys.modules.items()) if type(item[1]) is ModuleType]
        return {name: module for name, module in modules if is_learners(vars(module).get("__file__"))}

    def _compile(self, tree: ast.Module, path: Path | str) -> CodeType:
        file = Path(path).relative_to(project_folder()).as_posix()
        tree = Rewriter(self.watcher.sites, file, self._only_assignments).visit(tree)
        return compile(ast.fix_missing_locations(tree), str(path), "exec", dont_inherit=True)


def describe(error: BaseException) -> dict[str, Any]:
    """An error, with the learner's last line that led to it."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    places += [(error.filename or "", error.lineno)] if isinstance(error, SyntaxError) else []
    own = [
        f"{Path(file).relative_to(project_folder()).as_posix()}, line {n}" for file, n in places if is_learners(file)
    ]
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return {
        "kind": type(error).__name__,
        "message": " ".join(message.replace(f"{project_folder()}{os.sep}", "").split())[:300],
        "place": own[-1] if own else "",
        "from_outside": isinstance(error, ModuleNotFoundError | OSError | EOFError | OutOfTime)
        or "download" in message.lower(),
    }
