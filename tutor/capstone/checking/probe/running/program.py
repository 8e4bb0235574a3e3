"""Runs the learner's scripts as `python script.py` would, and then gathers their functions and classes."""

import ast
import builtins
import inspect
import os
import re
import sys
import traceback
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from ..project import is_learners, project_folder, short_name
from .limits import OutOfTime, time_limit
from .rewriting import Rewriter
from .watching import Watcher

_SETS_UP = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.Try)
_STARTS_WORK = re.compile(r"\b(train|fit|main|run|evaluate)(?!_test_split)\w*\(")
_SECONDS_TO_DEFINE = 20


class Program:
    def __init__(self, files: list[str], watch_loops: bool) -> None:
        self.files, self._watch_loops = [project_folder() / file for file in files], watch_loops
        self.watcher = Watcher()
        self.crashes: list[dict[str, Any]] = []
        self._modules: dict[Path, ModuleType] = {}
        self._finished: set[Path] = set()
        self._watch_imports()
        vars(builtins)["display"] = print  # a notebook uses it without an import

    def run(self, script: str, seconds: float) -> None:
        path = project_folder() / script
        for earlier in self._modules.values():
            sys.modules.pop(earlier.__name__, None)
        self.watcher.variables.modules.clear()
        os.chdir(project_folder())
        sys.argv, sys.path[:0] = [script], [str(path.parent), str(project_folder())]
        try:
            with time_limit(seconds):
                self._load(_new_module("__main__", path), path)
        except BaseException as error:
            if isinstance(error, SystemExit) and not error.code:
                self._finished.add(path)
            else:
                self.crashes.append(describe(error) | {"script": script})

    def load_definitions(self) -> None:
        """Defines what no finished script did, one statement at a time: a missing package must not hide the model."""
        for path in (path for path in self.files if path not in self._finished):
            sys.path.append(str(path.parent))
            module = self._modules.setdefault(path, _new_module(f"_defined_{path.stem}", path))
            sys.modules.setdefault(module.__name__, module)  # a failed import takes its module out again
            with suppress(SyntaxError, ValueError, OutOfTime), time_limit(_SECONDS_TO_DEFINE):
                for statement in ast.parse(path.read_bytes(), path).body:
                    if _is_missing_definition(statement, module):
                        with suppress(Exception, SystemExit):
                            self._execute(ast.Module([statement], []), module, path)

    def variables(self) -> list[tuple[str, Any]]:
        return [item for module in self._modules.values() for item in list(vars(module).items())]

    def functions(self) -> list[Any]:
        found = [value for _, value in self.variables() if inspect.isfunction(value)]
        return list({value.__code__: value for value in found if is_learners(value.__code__.co_filename)}.values())

    def classes(self) -> list[type]:
        names = {module.__name__ for module in self._modules.values()}
        found = [value for _, value in self.variables() if inspect.isclass(value) and value.__module__ in names]
        return list({value.__qualname__: value for value in found}.values())

    def _watch_imports(self) -> None:
        plain = SourceFileLoader.exec_module

        def exec_module(loader: Any, module: ModuleType) -> None:
            return self._load(module, Path(loader.path)) if is_learners(loader.path) else plain(loader, module)

        SourceFileLoader.exec_module = exec_module  # type: ignore[assignment]

    def _load(self, module: ModuleType, path: Path) -> None:
        self._modules[path] = module
        self.watcher.variables.modules.append(module)
        self._execute(ast.parse(path.read_bytes(), path), module, path)
        self._finished.add(path)

    def _execute(self, tree: ast.Module, module: ModuleType, path: Path) -> None:
        rewriter = Rewriter(self.watcher.sites, short_name(path), self._watch_loops)
        tree = ast.fix_missing_locations(rewriter.visit(tree))
        self.watcher.variables.used_by_functions |= rewriter.used_by_functions
        exec(compile(tree, str(path), "exec", dont_inherit=True), vars(module))


def _new_module(name: str, path: Path) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    return module


def _is_missing_definition(statement: ast.stmt, module: ModuleType) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return statement.name not in vars(module)
    return isinstance(statement, _SETS_UP) and not _STARTS_WORK.search(ast.unparse(statement))


def describe(error: BaseException) -> dict[str, Any]:
    """An error, with the learner's last line that led to it."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    places += [(error.filename or "", error.lineno)] if isinstance(error, SyntaxError) else []
    own = [f"{short_name(file)}, line {line}" for file, line in places if is_learners(file)]
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return {
        "kind": type(error).__name__,
        "message": " ".join(message.replace(f"{project_folder()}{os.sep}", "").split())[:300],
        "place": own[-1] if own else "",
        "from_outside": isinstance(error, OSError) or "download" in message.lower(),
    }
