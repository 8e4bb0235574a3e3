"""A tutor that says only what the book says, shows where, and admits where the book stops."""

from importlib import import_module
from typing import Any

_PUBLIC = {"Tutor": "conversation", "Conversation": "turns", "Settings": "config", "TutorError": "errors"}
__all__ = ["Conversation", "Settings", "Tutor", "TutorError"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `tutor --help` does not wait for NumPy."""
    if name not in _PUBLIC:
        raise AttributeError(name)
    return getattr(import_module(f"tutor.{_PUBLIC[name]}"), name)
