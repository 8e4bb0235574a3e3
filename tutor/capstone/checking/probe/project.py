"""Tells the learner's own code from the libraries that it uses."""

import sys
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any


def project_folder() -> Path:
    """The probe and the copy of the project are put side by side."""
    return Path(__file__).parents[1] / "project"


@cache
def is_learners(file: str | None) -> bool:
    return file is not None and Path(file).is_relative_to(project_folder())


def short_name(file: str | Path) -> str:
    return Path(file).relative_to(project_folder()).as_posix()


def is_own_object(value: Any) -> bool:
    module = value if isinstance(value, ModuleType) else sys.modules.get(type(value).__module__)
    return isinstance(value, SimpleNamespace) or is_learners(getattr(module, "__file__", None))
