"""Decides whether a message asks for a run or a computed example. In doubt, it is an ordinary question."""

import re
from dataclasses import dataclass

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
_OPTION = r"opt(?:ion)?s?[ _]?{0}(?:\.py)?|{1} option|(?-i:{0})"
_SMALL_LETTER = r"|{0}(?=$|[,.!?]| (?:with|again|and|then|please|for|lr)\b)"  # elsewhere, "a" is the article
_TARGETS = [(listing, listing.called) for listing in (*EXAMPLES, *OPTIONS)] + [
    (option, (_OPTION + _SMALL_LETTER).format(option.name, place))
    for option, place in zip(OPTIONS, ("first", "second", "third", "fourth"), strict=True)
]
_EVERY = (
    r"all(?: of)?(?: the)?(?: four| 4)(?: of them)?(?: options)?|(?:all(?: of)?(?: the)?|every|each|the four) options?"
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
    if last and just_ran and re.fullmatch(rf"{POLITE}(do it )?again\W*", text, re.I):
        return [Request(last, {}, follows_up=True)]
    command = _COMMAND.match(text)
    wonders = re.fullmatch(r"(train|try) .*\?", text, re.I)
    if command and not wonders and (found := _commanded(text[command.end() :], command["verb"], last)):
        return found
    if not re.search(r"[\d\[\"“]", text):
        return []
    mentions = ((re.search(rf"\b(?:{example.called})(?!\w)", text, re.I), example) for example in EXAMPLES)
    named = sorted(((found.start(), example) for found, example in mentions if found), key=lambda pair: pair[0])
    if named:
        # With two, as in "the entropy of 70/30 and LoRA's size at r=16", each takes the words up to the next.
        ends = [0, *(start for start, _ in named[1:]), len(text)]
        each = [values_to_compute(text[ends[n] : ends[n + 1]], example) for n, (_, example) in enumerate(named)]
        asked = zip(named, each, strict=True) if all(each) else ()
        return [Request(example, typed) for (_, example), variants in asked for typed in variants]
    if last and (just_ran or not last.is_option) and not re.match(r"(is|does|do|can)\b(?! (you|u)\b)", text, re.I):
        variants, rest = take_values(text, last)
        if variants[0] and not other_words(rest) and (just_ran or has_own_numbers(last, variants)):
            return [Request(last, typed, follows_up=True) for typed in variants]
    return []


def _commanded(text: str, verb: str, last: Listing | None) -> list[Request]:
    listings, tail = _take_listings(text)
    if not listings and (unknown := re.fullmatch(r"(?:option |(?=[e-z]))([e-z]|\d+)\W*", text, re.I)):
        raise TutorError(f"There is no option {unknown[1].upper()}. The capstone has options A, B, C and D.")
    requests = []
    for listing in listings or ([last] if last and re.match(r"\W*$|(it|that|this|again|with)\b", text, re.I) else []):
        variants, rest = take_values(tail, listing)
        unread = dict(re.findall(r"(\w+) ?= ?([^\s,]*)", rest))
        rest = re.sub(rf"\w+ ?= ?[^\s,]*|\b(?:{listing.called}|option {listing.name})\b", " ", rest, flags=re.I)
        if words := other_words(rest):
            is_question = re.search(r"\b(how|why|should|which|or|is|does|fails?|gives?)\b", rest, re.I)
            sets_something = re.match(r"\W*((it|again) )*(with|using)\b", tail, re.I)
            if "run" not in verb.lower() or is_question or not sets_something:
                return []
            names = ", ".join(defaults(listing.code))
            raise TutorError(f"I could not read “{' '.join(words)}” as a name with a number. You can set: {names}.")
        requests += [Request(listing, typed | unread, follows_up=not listings) for typed in variants]
    return requests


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
