"""Decides whether a message asks for a run or a computed example. In doubt, it is an ordinary question."""

import re
from dataclasses import dataclass
from itertools import pairwise

from tutor.capstone.runs.listings import EXAMPLES, OPTIONS, Listing
from tutor.capstone.runs.phrases import Typed, other_words, take_values
from tutor.capstone.runs.sums import has_own_numbers, values_to_compute
from tutor.capstone.runs.values import defaults
from tutor.errors import TutorError

POLITE = (
    r"(?:(?:ok(?:ay)?|yes|yeah|sure|now|so|then|next|hey|hi|great|thanks|please|pls|plz|just|go ahead and|let'?s|"
    r"(?:can|could|would|will) (?:you|u|we)|i wanna|"
    r"i(?: want| would like|'?d like| need)(?: you| u)? to)\b[ ,.!]*){0,6}"
)
_MAX_CHARACTERS = 600
_COMMAND = re.compile(
    rf"{POLITE}(?:tutor )?(?P<verb>(?:re-?)?run|execute|launch|(?:re-?)?train|try(?: running)?|redo)\b ?", re.I
)
_AGAIN = re.compile(rf"{POLITE}(do it )?again\W*", re.I)
_AND_NOW = re.compile(rf"(?:and )?{POLITE}(?:do |same for |same with )?", re.I)
_AS_WELL = re.compile(r"(?:\W|\b(?:too|next|now|then|also|as well|instead|again|one|with|an?|and|please)\b)*", re.I)
_LETTER_OR_ONE = re.compile(r"\b([a-d]|one)\b", re.I)  # a bare "attention" is a topic
_WONDERS = re.compile(r"(train|try) .*\?", re.I)
_IS_A_QUESTION = re.compile(r"\b(how|why|should|which|or|is|does|fails?|gives?)\b", re.I)
_YES_OR_NO_QUESTION = re.compile(r"(is|does|do|can)\b(?! (you|u)\b)", re.I)
_MEANS_THE_LAST = re.compile(r"\W*$|(it|that|this|again|with)\b", re.I)
_SETS_A_VALUE = re.compile(r"\W*((it|again) )*(with|using)\b", re.I)
_ASSIGNMENT = re.compile(r"(\w+) ?= ?([^\s,]*)")
_MAY_HOLD_A_VALUE = re.compile(r"[\d\[\"“]")
_UNKNOWN_OPTION = re.compile(r"(?:option |(?=[e-z]))([e-z]|\d+)\W*", re.I)

_OPTION = r"opt(?:ion)?s?[ _]?{0}(?:\.py)?|{1} option|(?-i:{0})"
_SMALL_LETTER = r"|{0}(?=$|[,.!?]| (?:with|again|and|then|please|for|lr|too|next)\b)"  # elsewhere, "a" is the article
_TARGETS = [(listing, listing.called) for listing in (*EXAMPLES, *OPTIONS)] + [
    (option, (_OPTION + _SMALL_LETTER).format(option.name, place))
    for option, place in zip(OPTIONS, ("first", "second", "third", "fourth"), strict=True)
]
_EVERY = (
    r"all(?: of)?(?: the)?(?: four| 4)(?: of them)?(?: options)?|(?:all(?: of)?(?: the)?|every|each|the four) options?"
    r"|all of them|them all"
)
_LEAD_IN = r"(?:[ ,&(]|\b(?:and|then|also|the|book'?s|capstone|reference|code|listing|example|worked|of|for|one)\b)*"


@dataclass(frozen=True)
class Request:
    listing: Listing
    typed: Typed
    follows_up: bool = False
    """It names no listing, so the values of the last run still hold."""


def read_requests(message: str, last: Listing | None, just_ran: bool) -> list[Request]:
    """`last` is what "it" would mean. A TutorError says what is unclear about an evident request."""
    text = " ".join(message.replace("’", "'").replace(" w/ ", " with ").split())
    if len(text) > _MAX_CHARACTERS:
        return []
    if last and just_ran and _AGAIN.fullmatch(text):
        return [Request(last, {}, follows_up=True)]
    if found := _commanded(text, last) or (_next_options(text) if last and last.is_option and just_ran else []):
        return found
    if not _MAY_HOLD_A_VALUE.search(text):
        return []
    if named := _examples_named(text):
        return _examples_to_compute(text, named)
    return _new_values(text, last, just_ran) if last else []


def _commanded(message: str, last: Listing | None) -> list[Request]:
    """As in "run A and B with lr 5"."""
    command = _COMMAND.match(message)
    if not command or _WONDERS.fullmatch(message):
        return []
    text = message[command.end() :]
    listings, tail = _take_listings(text)
    if not listings and (unknown := _UNKNOWN_OPTION.fullmatch(text)):
        raise TutorError(f"There is no option {unknown[1].upper()}. The capstone has options A, B, C and D.")
    requests = []
    for listing in listings or ([last] if last and _MEANS_THE_LAST.match(text) else []):
        variants, rest = take_values(tail, listing)
        unknown_names = dict(_ASSIGNMENT.findall(rest))  # kept, so that the reply can list the known ones
        rest = re.sub(rf"\b(?:{listing.called}|option {listing.name})\b", " ", _ASSIGNMENT.sub(" ", rest), flags=re.I)
        if words := other_words(rest):
            if "run" not in command["verb"].lower() or _IS_A_QUESTION.search(rest) or not _SETS_A_VALUE.match(tail):
                return []
            names = ", ".join(defaults(listing.code))
            raise TutorError(f"I could not read “{' '.join(words)}” as a name with a number. You can set: {names}.")
        requests += [Request(listing, typed | unknown_names, follows_up=not listings) for typed in variants]
    return requests


def _next_options(text: str) -> list[Request]:
    """Straight after one option has run, the next needs no verb: "now B", "and the MNIST one"."""
    lead_in = _AND_NOW.match(text)
    listings, tail = _take_listings(text[lead_in.end() if lead_in else 0 :])
    if not _LETTER_OR_ONE.search(text) or not all(listing.is_option for listing in listings):
        return []
    requests = []
    for listing in listings:
        variants, rest = take_values(tail, listing)
        if not _AS_WELL.fullmatch(rest):
            return []
        requests += [Request(listing, typed) for typed in variants]
    return requests


def _examples_named(text: str) -> dict[int, Listing]:
    """By where the text first names each."""
    mentions = ((re.search(rf"\b(?:{example.called})(?!\w)", text, re.I), example) for example in EXAMPLES)
    return {found.start(): example for found, example in mentions if found}


def _examples_to_compute(text: str, named: dict[int, Listing]) -> list[Request]:
    """With two, as in "the entropy of 70/30 and LoRA's size at r=16", each takes the words up to the next."""
    starts, requests = sorted(named), []
    for start, (begin, end) in zip(starts, pairwise([0, *starts[1:], len(text)]), strict=True):
        if not (variants := values_to_compute(text[begin:end], named[start])):
            return []
        requests += [Request(named[start], typed) for typed in variants]
    return requests


def _new_values(text: str, last: Listing, just_ran: bool) -> list[Request]:
    """As in "now with lr 5". After an answer about an example, they must differ from the book's own."""
    if (last.is_option and not just_ran) or _YES_OR_NO_QUESTION.match(text):
        return []
    variants, rest = take_values(text, last)
    if variants[0] and not other_words(rest) and (just_ran or has_own_numbers(last, variants)):
        return [Request(last, typed, follows_up=True) for typed in variants]
    return []


def _take_listings(text: str) -> tuple[list[Listing], str]:
    """Those named at the start, as in "option A, then the moons one", and the text after them."""
    if every := re.match(rf"(?:{_EVERY})\b", text, re.I):
        return list(OPTIONS), text[every.end() :]
    listings: dict[str, Listing] = {}
    while True:
        for listing, called in _TARGETS:
            # In "run D d=16", the second letter names a value.
            if named := re.match(rf"{_LEAD_IN}(?:{called})(?!\w| ?=| \d+\b(?! [a-z]))", text, re.I):
                listings[listing.name], text = listing, text[named.end() :]
                break
        else:
            return list(listings.values()), text
