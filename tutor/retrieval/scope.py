"""Limits a search to one document or one page, when the learner asks for that."""

import re
from dataclasses import dataclass

from tutor.retrieval.index import Index

PAGE = re.compile(r"\b(?:pages?|pg\.?|pp?\.)\s*(\d{1,6})\b", re.I)
_IN_FILE = re.compile(
    r"\b(?:in|from|according to|using)(?: only)? "
    r"[`\"“]?([^\s,:?`\"”]+\.[A-Za-z]{2,8})\b[`\"”]?[,:]?",
    re.I,
)


@dataclass(frozen=True)
class Scope:
    question: str
    """Without the words that named the document."""
    rows: list[int] | None = None
    """None for all of the material."""
    is_page: bool = False


def scope_of(question: str, source: str, index: Index) -> Scope:
    for named in _IN_FILE.finditer(question):
        if any(f"/{document}".lower().endswith(f"/{named[1].lower()}") for document in index.documents):
            source, question = named[1], question.replace(named[0], " ").strip() or question
            break
    rows = index.documents[index.document_named(source)] if source else None
    if page := PAGE.search(question):
        on_page = [row for row in rows or range(len(index.passages)) if index.passages[row].page == int(page[1])]
        if on_page:
            return Scope(question, on_page, is_page=True)
    return Scope(question, rows)
