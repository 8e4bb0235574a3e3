"""Reads a chat message that asks for a check of the learner's own work. A question about checking is not one."""

import re
from dataclasses import dataclass
from pathlib import Path

from tutor.capstone.naming import LONGEST_SENTENCE, Sentence, exists, take_folder_name, take_path
from tutor.capstone.runs.pasted import find_paste

_CHECKING = "check recheck grade mark review"
_LOOKING = "look test assess evaluate verify feedback over through"
_VERDICT = "good enough ready pass passes meet meets correct right ok okay done finished complete acceptable"
_WORK = "capstone project folder work code file notebook script program solution submission implementation zip"
_OTHER_WORDS = """acceptance again against any criteria get give go here heres if need out own quick re see some submit
take tell that under whether yet"""
_ONLY_WITH_A_PATH = "what whats s do does of about how wrong"
_AGAIN = "again try retry how what about re"
_FEW_WORDS = 12
_CLAUSE_END = re.compile(r"[,.;:!?] +| - | (?=(?:can|could|would) (?:you|u)\b)", re.I)


@dataclass(frozen=True)
class CheckRequest:
    option: str | None = None
    path: Path | None = None
    code: str = ""

    @property
    def names_work(self) -> bool:
        return bool(self.path or self.code)


def read_check(message: str, just_checked: bool = False) -> CheckRequest | None:
    text, code = _take_code(message.replace("\r\n", "\n"))
    if "\n" in text or len(text) > LONGEST_SENTENCE:
        return None
    path, text = (None, text) if code else take_path(text)
    if not (path or code) and Sentence.of(text).has(_CHECKING):
        path, text = take_folder_name(text)
    # A request often ends a remark: "I finished my capstone, can you check it?"
    whole, ending = Sentence.of(text), Sentence.of(_CLAUSE_END.split(text.strip(" ?!.,:"))[-1])
    if path:
        asks = _asks_about(path, whole) or _asks_about(path, ending)
    else:
        is_own_work = _is_own_work(whole) or ending.has("again recheck")
        asks = _asks_for_check(whole) or (is_own_work and _asks_for_check(ending))
        asks = asks or (just_checked and _asks_for_the_same_again(ending))
    return CheckRequest(whole.option, path, code) if asks else None


def read_answer_to_where(message: str) -> CheckRequest | None:
    """Some code, or a path with at most a few words such as "it's in"."""
    if (paste := find_paste(message)) and not paste.has_words:
        return CheckRequest(code=paste.code)
    path, text = take_path(message)
    path, text = (path, text) if path else take_folder_name(text)
    said = Sentence.of(text)
    return CheckRequest(said.option, path) if path and said.has_only(_WORK, _OTHER_WORDS) else None


def check_to_offer(message: str) -> str | None:
    """For a message that only comes near to asking, such as "is my project good enough?", one that does ask."""
    path, text = take_path(message)
    if path and path.is_absolute() and exists(path) and (path.is_dir() or path.suffix in (".py", ".ipynb", ".zip")):
        return f'check "{path}"'
    said = Sentence.of(text[:LONGEST_SENTENCE])
    is_capstone = said.has("my") and (said.has("capstone project") or said.has_letter)
    is_short = len(said.words) <= _FEW_WORDS
    return "check my project" if is_capstone and is_short and said.has(_VERDICT, _CHECKING) else None


def is_only_a_path(message: str) -> bool:
    path, text = take_path(message)
    return bool(path) and Sentence.of(text).has_only(_WORK, "here heres")


def _asks_for_check(said: Sentence) -> bool:
    if not said.has_only(_CHECKING, _LOOKING, _VERDICT, _WORK, _OTHER_WORDS):
        return False
    if said.has(_CHECKING):
        is_one_word = len(said.words) == 1 and not said.option
        return is_one_word or said.has("my it this again", _WORK)
    return said.has(_LOOKING) and _is_own_work(said)


def _asks_about(path: Path, said: Sentence) -> bool:
    if not (said.has(_CHECKING) or path.is_absolute() or exists(path)):
        return False  # "is train.py enough?" may be about the book's layout
    asking = (_CHECKING, _LOOKING, _VERDICT, "run think")
    return said.has(*asking) and said.has_only(*asking, _WORK, _OTHER_WORDS, _ONLY_WITH_A_PATH)


def _asks_for_the_same_again(said: Sentence) -> bool:
    says_again = said.has("again retry") or said.words >= {"about", "now"}
    return says_again and not said.option and said.has_only(_AGAIN, "look run")


def _is_own_work(said: Sentence) -> bool:
    return said.has("my") and (said.has(_WORK) or bool(said.option))


def _take_code(message: str) -> tuple[str, str]:
    """The learner's words, from around a fence or from the first or last line, and the code that came with them."""
    if "```" in message and (paste := find_paste(message)):
        around = message.partition("```")[0] + " " + message.rpartition("```")[2] * (message.count("```") > 1)
        return " ".join(around.split()), paste.code
    first, _, after_first = message.partition("\n")
    before_last, _, last = message.rpartition("\n")
    for line, rest in ((first, after_first), (last, before_last)):
        looks_like_code = re.search(r"[#=(]", line)
        if rest and not looks_like_code and Sentence.of(line).has(_CHECKING, _LOOKING):
            paste = find_paste(f"run this:\n{rest}")
            return (line, paste.code) if paste else (f"{line} {rest.strip()}", "")  # a path on a line of its own
    return message, ""
