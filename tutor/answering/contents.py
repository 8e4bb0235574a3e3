"""Replies about the material itself: greetings, its contents, and whole sections."""

import re
from functools import lru_cache
from itertools import groupby

from tutor.answering.answerer import Draft
from tutor.answering.citing import SHOW_REFERENCE, cite, without_solution
from tutor.answering.evidence import Piece, pieces_of, quotes
from tutor.answering.excerpt import excerpt
from tutor.ingest.book import DOCUMENTS, bare
from tutor.records import Passage, Reply
from tutor.retrieval.index import Index
from tutor.retrieval.query import Topic
from tutor.retrieval.terms import labels

EXAMPLES = (
    "explain KV cache",
    "BatchNorm vs LayerNorm?",
    "summarise S7",
    "show me Step 8",
    "what do you cover?",
)
_MAX_SHOWN_PASSAGES = 12

_GREETING = re.compile(r"(hi+|hello|hey|hiya|yo|howdy|good (morning|afternoon|evening))( there| tutor)?")
_THANKS = re.compile(
    r"((ok|okay|great|cool|nice|perfect|got it|i see|thanks|thank you|thx|ty|bye|goodbye)( a lot| so much)? ?)+"
)
_HELP = re.compile(
    r"help( me)?|what can (you do|i ask( you)?( about)?)|how (do i use|does) (you|this)( work)?|(who|what) are you"
)
_MATERIAL = r"(you|(the|this) (book|tutor|supplement|capstone|texts?))"
_CONTENTS = re.compile(
    rf"(what|which)( topics| subjects| sections| things)? (do|does|can) {_MATERIAL} (cover|know|teach|have)"
    r"( about| me)?"
    rf"|(what|which) (topics|subjects|sections) are (there|covered|available|in {_MATERIAL})"
    rf"|what( is|s| s) (covered|in {_MATERIAL})"
    r"|((show|list|give)( me)? )?(the |all |all the |your )?(table of contents|contents|topics|sections)"
    r"|summari[sz]e (the|this) (book|supplement)"
)
_SUMMARY = re.compile(
    r"(?:summari[sz]e|sum up|recap|(?:give me )?(?:an? )?(?:summary|overview) of|tl ?dr(?: of)?|what(?: is|s| s) in|"
    r"explain(?= s\d| step)|tell me about(?= s\d| step)) (.+)|what (?:does|is) (.+) (?:cover|about|say)|(.+) summary"
)
_SHOW = re.compile(
    r"(?:(?:show|read|open|display|print|give)(?: me)? )?(?:the )?(?:whole |full |all of )?(?:section )?(.+)"
)
_REFERENCE = re.compile(
    r"(?:yes )?(?:show|give|reveal|open|unfold)(?: me)? (?:the )?(?:full |whole )?(?:option ([a-d]) (?:s )?)?"
    r"(?:reference|solution)(?: code| listing| implementation| solution)?(?: (?:for|of|to))?(?: (?:option )?([a-d]))?"
)


def plain_words(message: str) -> str:
    """Lower case, without punctuation or politeness."""
    words = re.sub(r"[\W_]+", " ", message.lower()).strip()
    return re.sub(r"^((can|could|would) (you|u) )?(please |pls )?| (please|pls|for me)$", "", words)


def about_contents(message: str, index: Index, topic: Topic | None, abilities: list[str]) -> Reply | None:
    """None if the message is an ordinary question."""
    words = plain_words(message)
    if _GREETING.fullmatch(words) or _HELP.fullmatch(words):
        return _help(index, abilities)
    if _THANKS.fullmatch(words):
        return Reply("Glad to help. Ask me more whenever you like.")
    if _CONTENTS.fullmatch(words):
        return _contents(index)
    if asked := _REFERENCE.fullmatch(words):
        return _reference(asked[1] or asked[2], index, topic)
    if (asked := _SUMMARY.fullmatch(words)) and (found := find_section(asked[asked.lastindex or 0], index)):
        return _summary(found, index)
    name = _SHOW.sub(r"\1", words)
    if (name != words or labels(name)) and (found := find_section(name, index)):
        return _show(found, index)
    return _no_such_part(asked[asked.lastindex or 0] if asked else name, index)


def find_section(name: str, index: Index) -> list[Passage]:
    """The passages under the heading with this label ("S7", "step 8") or title."""
    wanted = bare(re.sub(r"^(the )?(section )?| section$", "", name))
    found = [passage for passage in index.passages if any(wanted in _names(heading) for heading in passage.headings)]
    return [passage for passage in found if passage.document == found[0].document]


@lru_cache(maxsize=50_000)
def _names(heading: str) -> set[str]:
    label, title = [], heading
    if numbered := re.match(r"(S\d+|Step \d+|Option [A-D])\b\W*(.*)", heading):
        label, title = [numbered[1]], numbered[2]
    return {bare(name) for name in (heading, title, title.partition(" (")[0], *label)} - {""}


def _no_such_part(name: str, index: Index) -> Reply | None:
    if not re.fullmatch(r"(s|step) ?\d+", name):
        return None
    contents = _contents(index).text
    return Reply(f"There is no {name.capitalize()} in these texts.\n\n{contents}", declined=True)


def _help(index: Index, abilities: list[str]) -> Reply:
    sections = len({(passage.document, passage.headings) for passage in index.book.passages})
    can = [
        "**Ask** in your own words, and follow up: “explain KV cache”, then “why is it memory-bound?”",
        "**Read**: “what do you cover?”, “summarise S7”, “show me Step 8”",
        *abilities,
    ]
    return Reply(
        f"Hello! I answer from the {sections} sections of your book's supplement and capstone, and I show you the "
        "passage each time. Where the book stops, I say so.\n\n" + "\n".join(f"- {line}" for line in can),
        suggestions=EXAMPLES,
    )


def _contents(index: Index) -> Reply:
    lines = []
    for document, passages in groupby(index.book.passages, key=lambda passage: passage.document):
        lines += ["", f"**{document}**", ""]
        for top, below in groupby(list(passages)[1:], key=lambda passage: passage.headings[0]):
            topics = dict.fromkeys(passage.heading.partition(" (")[0] for passage in below if passage.headings[1:])
            lines.append(f"- {top}" + (f": {'; '.join(topics)}" if topics else ""))
    if added := [document for document in index.documents if document not in DOCUMENTS]:
        lines += ["", "**Your own material**", "", *(f"- `{document}`" for document in added[:20])]
        lines += [f"- and {len(added) - 20} more"] if len(added) > 20 else []
    return Reply("\n".join(lines).strip() + "\n\nThe main book that these texts refer to is not included.")


def _summary(passages: list[Passage], index: Index) -> Reply:
    sections = [list(group) for _, group in groupby(passages[:_MAX_SHOWN_PASSAGES], key=lambda p: p.headings)]
    parts: list[str] = []
    support: list[Piece] = []
    for section in sections:
        gist = _gist(section, index, 2 if len(sections) > 1 else 6)
        parts += [f"**{section[0].heading}**", excerpt(gist) if gist else without_solution(section[0])]
        support += gist or pieces_of(section[0])[:1]
    return cite(Draft("\n\n".join(parts), "quote", support), (), index.book)


def _gist(section: list[Passage], index: Index, limit: int) -> list[Piece]:
    """What the section's overview cards quote, or else its opening."""
    pieces = [piece for passage in section for piece in pieces_of(passage)[1:] if not piece.is_solution]
    cards = [index.book.cards[card] for passage in section for card in index.cards_of.get(passage, [])]
    overview = [quote for card in cards if card.kind == "overview" for quote in card.support]
    quoted = [piece for piece in pieces if any(quotes(quote, piece) for quote in overview)] or pieces
    blocks = {piece.block for piece in quoted[:limit] if piece.block.kind in ("code", "table")}
    return [piece for piece in pieces if piece in quoted[:limit] or piece.block in blocks]


def _show(passages: list[Passage], index: Index, unfold: bool = False) -> Reply:
    shown = passages[:_MAX_SHOWN_PASSAGES]
    parts = []
    for _, section in groupby(shown, key=lambda passage: passage.headings):
        own = list(section)
        parts += [
            f"**{own[0].heading}**",
            *(passage.text if unfold else without_solution(passage) for passage in own),
        ]
    if len(passages) > len(shown):
        parts.append("*The section goes on. Open the citation to read all of it.*")
    support = [piece for passage in shown for piece in pieces_of(passage) if not piece.is_solution]
    return cite(Draft("\n\n".join(parts), "quote", support), (), index.book, explain_fold=False)


def _reference(option: str | None, index: Index, topic: Topic | None) -> Reply:
    if option:
        return _show(find_section(f"option {option}", index), index, unfold=True)
    if topic and topic.passage.heading.startswith("Option "):
        return _show(find_section(topic.passage.heading, index), index, unfold=True)
    solved = [passage.heading.partition(" —")[0] for passage in index.passages if passage.holds_solution]
    return Reply(
        f"Which one? The book has reference code for {', '.join(solved)}.",
        suggestions=tuple(f"{SHOW_REFERENCE} for {option}" for option in solved),
    )
