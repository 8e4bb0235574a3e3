"""Keeps a searcher in step with the learner's library, whichever process changes it."""

from threading import Lock

from tutor.config import Settings
from tutor.ingest.book import load_book
from tutor.library.store import Library
from tutor.models.loader import Models
from tutor.retrieval.index import Index, book_texts
from tutor.retrieval.scorers import Scorers
from tutor.retrieval.search import Searcher
from tutor.retrieval.vectors import cached_vectors


class LiveSearcher:
    def __init__(self, settings: Settings, models: Models) -> None:
        self._settings, self._models = settings, models
        self._library = Library(settings.home)
        self._built: tuple[str, Searcher] | None = None
        self._building = Lock()

    def current(self) -> Searcher:
        with self._building:
            revision = self._library.revision()
            if self._built is None or self._built[0] != revision:
                self._built = revision, self._build(has_library=bool(revision))
            return self._built[1]

    def _build(self, has_library: bool) -> Searcher:
        book, models = load_book(), self._models
        embedder = models.embedder()
        vectors = cached_vectors(book_texts(book), embedder, self._settings.home / "indexes", models.report)
        added, added_vectors = self._library.entries(embedder) if has_library else ([], None)
        cache = self._library.index_folder if added else None
        index = Index(book, vectors, self._settings.use_cards, added, added_vectors, cache)
        return Searcher(index, embedder, models.reranker(), Scorers())
