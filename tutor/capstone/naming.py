"""Finds the option and the path that a learner's sentence names, and tells what words are left."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tutor.answering.contents import plain_words
from tutor.capstone.runs.listings import OPTIONS

# Before most words, "a" is the article.
_LETTER = re.compile(r"\boption ([abcd])\b|\b([bcd])\b|\b(a)(?=$| (?:then|it is|sounds|for|as|again|please|thanks)\b)")
_CONTRACTION = re.compile(r"\b(i|let|it|that|here) (?:ll|d|m|ve|s)\b")  # so that "I'd" does not name option D
_ASKS_FOR_ADVICE = re.compile(
    r"\b(?:do|can|could|would|will) (?:i|we)\b(?! get| see| have (?!to))|\bis it (?:ok|okay|good|right) (?:to|if)\b"
)
_SMALL_WORDS = """a actually all alright am an and as at can cool could for great have hey hi i id ill im in is it its
ive just let lets like me my now of ok okay on one option please pls right so thanks the then think this to tutor u want
we well will with would yeah yes you"""

_PATH_START = re.compile(r"(?<![^\s:(\"'`“])(?:file://)?(?:/[\w.]|(?:~|\.\.?|[A-Za-z]:)[/\\])")  # /a, ~/a, ./a, C:\a
_QUOTED = re.compile(r"(?<!\w)[\"'`“]([^\"'`”\n]+)[\"'`”](?!\w)")
_FILE_NAME = re.compile(r"[^\s\"'`“(:]+\.(?:py|ipynb|zip)\b")
_PUNCTUATION = ".,:;!?)\"'`”"
LONGEST_SENTENCE = 500


@dataclass(frozen=True)
class Sentence:
    """A request is known by having no other words than a request needs, in whatever order they come."""

    words: frozenset[str]
    """All but the option's name."""
    option: str | None
    has_letter: bool
    """The option is named by its letter. A model's name, such as "attention", may be a topic."""
    is_question: bool
    asks_for_advice: bool
    """As in "can I look at my code?" and "do I pick B?"."""

    @classmethod
    def of(cls, text: str) -> "Sentence":
        words = _CONTRACTION.sub(r"\1", plain_words(text))
        letters = {"".join(groups).upper() for groups in _LETTER.findall(words)}
        named, rest = set(letters), _LETTER.sub(" ", words)
        for option in OPTIONS:
            rest, count = re.subn(rf"\b(?:{option.called})\b", " ", rest)
            if count:
                named.add(option.name)
        if len(named) > 1:  # a comparison: the names stay, as words that no request has
            named, rest = set(), words
        return cls(
            words=frozenset(rest.split()),
            option=min(named, default=None),
            has_letter=bool(letters),
            is_question="?" in text or words.startswith("is "),
            asks_for_advice=bool(_ASKS_FOR_ADVICE.search(words)),
        )

    def has(self, *vocabularies: str) -> bool:
        return not self.words.isdisjoint(" ".join(vocabularies).split())

    def has_only(self, *vocabularies: str) -> bool:
        return not self.asks_for_advice and self.words.issubset(" ".join([_SMALL_WORDS, *vocabularies]).split())


def take_path(text: str) -> tuple[Path | None, str]:
    """A path as people type it or drag it in, and the sentence without it."""
    if len(text) > LONGEST_SENTENCE or "\n" in text or "\0" in text:
        return None, text
    for quoted in _QUOTED.finditer(text):
        if _PATH_START.match(quoted[1]) or _FILE_NAME.search(quoted[1]):
            return _as_path(quoted[1]), text.replace(quoted[0], " ")
    if start := _PATH_START.search(text):
        typed = _longest_path(text[start.start() :])
    elif name := _FILE_NAME.search(text):
        typed = name[0]
    else:
        return None, text
    return _as_path(typed), text.replace(typed, " ", 1)


def take_folder_name(text: str) -> tuple[Path | None, str]:
    """A last word with no slash is a path too, if there is such a folder. In "my tests" it is only a word."""
    before, _, word = text.strip(" ?!.").rpartition(" ")
    folder = Path(word.strip(_PUNCTUATION + "“"))
    is_a_path = folder.name and exists(folder) and folder.is_dir() and not re.search(r"\b(my|the)$", before, re.I)
    return (folder, before) if is_a_path else (None, text)


def _longest_path(text: str) -> str:
    """A path may have spaces, so only the disk can tell where it ends."""
    ends = [space.start() for space in re.finditer(r"(?<!\\) |$", text)]
    candidates = [form for end in ends for form in (text[:end].rstrip(_PUNCTUATION), text[:end])]
    last_slash = max(text.rfind("/"), text.rfind("\\"))
    candidates = [typed for typed in candidates if len(typed) > last_slash] or [text]
    return next((typed for typed in reversed(candidates) if exists(_as_path(typed))), candidates[0])


def _as_path(typed: str) -> Path:
    return Path(os.path.expanduser(typed.replace("\\ ", " ").removeprefix("file://")))  # noqa: PTH111 - never raises


def exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - `Path.exists` raises if a name is too long
