"""Recognises messages about the material itself: greetings, its contents, and requests for whole parts of it."""

import re

from tutor.answering import reading
from tutor.answering.overview import introduction, table_of_contents
from tutor.answering.sections import find_document, find_section, section_after, section_around, spelt_out
from tutor.answering.typos import mended
from tutor.ingest.book import spaced
from tutor.records import Passage, Reply
from tutor.retrieval.index import Index
from tutor.retrieval.query import Topic
from tutor.retrieval.terms import labels

_PADDING = re.compile(
    r"^(?:(?:ok|okay|so|now|just|then|sorry|hm+|um+|wait|please|pls|plz|"
    r"(?:can|could|would) (?:you|u)|let me|let s|lets"
    r"|i (?:want|d like|would like) to) )+|(?: (?:please|pls|plz|for me))+$"
)
_HELLO = r"(hi+|hello|hey|hiya|yo|howdy|good (morning|afternoon|evening))( there| tutor)?"
_HELP = re.compile(
    rf"{_HELLO}|({_HELLO} )?((i need )?help( me)?|(list |show )?commands|what (else )?can (you do|i do here)"
    r"|what can (i ask( you)?( about)?|you help( me)? with)|(who|what) are you"
    r"|how (do i use|does|do) (you|this|the tutor)( thing| tutor| app)?( work)?)"
)
_THANKS = re.compile(
    r"((ok|okay|great|cool|nice|perfect|got it|i see|thanks|thank you|thx|ty|cheers|bye|goodbye|(that )?makes sense"
    r"|that (helps|helped|was helpful))( a lot| so much| very much| now)?( |$))+"
)
_MATERIAL = r"(you|(the|this) (book|tutor|supplement|capstone|texts?))"
_CONTENTS = re.compile(
    rf"(what|which)( topics| subjects| sections| things)? (do|does|can) {_MATERIAL} (cover|know|teach|have)"
    r"( about| me)?"
    rf"|(what|which) (topics|subjects|sections) (are|r) (there|covered|available|in {_MATERIAL})"
    rf"|what( is|s| s) (covered|in {_MATERIAL})"
    r"|((show|list|give)( me)? )?(the |all |all the |your )?(table of contents|contents|topics|sections)"
    r"|summari[sz]e (the|this) (book|supplement|capstone)"
)
_WHICH_OPTION = re.compile(
    r"(?:.* )?(?:which|what) (?:capstone option|capstone project|option|capstone)"
    r"(?: (?:should|do|shall) i (?:pick|choose|do|take|build|start with|go (?:for|with))"
    r"| (?:do|would) you (?:recommend|suggest)| is (?:best|right)| suits me| then)?"
    r"|(?:.* )?what should i build(?: for (?:the|my) capstone)?"
    r"|help me (?:choose|pick) (?:an? |my )(?:option|capstone|project)"
    r"|(?:(?:show|list|give)(?: me)? )?(?:the |all the )?(?:four |4 )?(?:capstone )?"
    r"(?:options(?: table)?|table of options)"
)
_SUMMARY = re.compile(
    r"(?:summari[sz]e|sum up|recap|(?:give me )?(?:an? )?(?:summary|overview) of|tl ?dr(?: of)?|what(?: is|s| s) in|"
    r"explain(?= s\d| step)|tell me about(?= s\d| step)) (.+)|what (?:does|is) (.+) (?:cover|about|say)|(.+) summary"
)
_SHOW = re.compile(
    r"(?:(?:show|read|open|display|print|give|copy|see)(?: me)? )?(?:the )?(?:whole |full |all of )?(?:section )?(.+)"
)
_REFERENCE = re.compile(
    r"(?:yes )?(?:show|give|reveal|open|unfold)(?: me)? (?:the )?(?:full |whole )?(?:option ([a-d]) (?:s )?)?"
    r"(?:reference|solution)(?: code| listing| implementation| solution)?(?: (?:for|of|to))?(?: (?:option )?([a-d]))?"
)
_THIS = re.compile(r"(it|this|that)( section| topic)?")
_MORE = re.compile(r"(tell me |show me |read )?more( details?| about (it|this|that))?|in more detail|go deeper")
_NEXT = re.compile(r"((show|read|go to|on to)( me)? )?(the )?next (section|step|topic)")
_DASH_OF_A_RANGE = re.compile(r"\b((?:s|steps? |sections? )\d+) ?[-–] ?(?=(?:s|step )?\d)", re.I)
_NICKNAMES = {
    r"(eight comment |starter )?skeleton": "Step 3",
    r"time ?(plan|table|line)": "Step 4",
    r"(what are the )?readme (headings|template|outline|sections)": "Step 10",
    r"(explain|what are) the (seven )?acceptance (criteria|rows|checks)": "Acceptance criteria",
}


def plain_words(message: str) -> str:
    """Lower case, without punctuation, politeness or typos in the words of commands."""
    return _PADDING.sub("", spaced(mended(message)))


def about_contents(message: str, index: Index, topic: Topic | None, abilities: list[str]) -> Reply | None:
    """None if the message is an ordinary question."""
    words = plain_words(_DASH_OF_A_RANGE.sub(r"\1 to ", message.replace("&", " and ")))
    if _HELP.fullmatch(words):
        return introduction(index, abilities)
    if _THANKS.fullmatch(words):
        return Reply("Glad to help. Ask me more whenever you like.")
    if _CONTENTS.fullmatch(words):
        return table_of_contents(index)
    if _WHICH_OPTION.fullmatch(words):
        return reading.options(index)
    if asked := _REFERENCE.fullmatch(words):
        return reading.reference(asked[1] or asked[2], index, topic)
    if topic and _MORE.fullmatch(words):
        return reading.show(section_around(topic.passage, index), index)
    if topic and _NEXT.fullmatch(words):
        following = section_after(topic.passage, index)
        return reading.show(following, index) if following else Reply("That was the last section of its text.")
    return _named_part(words, index, topic)


def _named_part(words: str, index: Index, topic: Topic | None) -> Reply | None:
    asked = _SUMMARY.fullmatch(words)
    name = asked[asked.lastindex or 0] if asked else _SHOW.sub(r"\1", words)
    names = spelt_out(name)
    if nicknamed := _nicknamed(name):
        return reading.show(find_section(nicknamed, index), index)
    if name == words and not all(map(labels, names)):
        return None  # a bare subject is a question
    if found := _passages_named(name, index, topic):
        return reading.summary(found, index) if asked else reading.show(found, index)
    if asked and (found := find_document(name, index)):
        return reading.summary(found, index)
    missing = [one for one in names if re.fullmatch(r"(s|step) ?\d+", one, re.I) and not find_section(one, index)]
    if missing and all(re.fullmatch(r"\w+ ?\d+", one) for one in names):
        contents = table_of_contents(index).text
        return Reply(f"There is no {missing[0].capitalize()} in these texts.\n\n{contents}", declined=True)
    return None if asked else reading.code_named(name, index)


def _passages_named(name: str, index: Index, topic: Topic | None) -> list[Passage]:
    if topic and _THIS.fullmatch(name):
        return section_around(topic.passage, index)
    if found := find_section(name, index):
        return found
    each = [find_section(one, index) for one in spelt_out(name)]
    return [passage for section in each for passage in section] if all(each) else []


def _nicknamed(name: str) -> str | None:
    return next((label for nickname, label in _NICKNAMES.items() if re.fullmatch(nickname, name)), None)
