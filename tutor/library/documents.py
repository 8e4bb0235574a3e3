"""A source of answers, as the terminal and the page list it."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tutor.config import CORPUS
from tutor.ingest.book import DOCUMENTS, load_book
from tutor.library.names import legible


@dataclass(frozen=True)
class Document:
    name: str
    path: Path
    digest: str
    passages: int
    pages: int | None = None
    """The highest page number that has text."""
    built_in: bool = False

    @property
    def size(self) -> str:
        return counted_passages(self.passages) + (f", to p. {self.pages}" if self.pages else "")

    @property
    def origin(self) -> str:
        return "built in" if self.built_in else legible(self.path) if self.path.is_absolute() else "uploaded"

    def as_json(self) -> dict[str, Any]:
        return {
            "document": self.name,
            "path": str(self.path),
            "passages": self.passages,
            "pages": self.pages,
            "built_in": self.built_in,
        }


def counted_passages(count: int) -> str:
    return "1 passage" if count == 1 else f"{count:,} passages"


def built_in_documents() -> list[Document]:
    counts = Counter(passage.document for passage in load_book().passages)
    return [Document(name, CORPUS / file, "", counts[name], built_in=True) for name, file in DOCUMENTS.items()]
