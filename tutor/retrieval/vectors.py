"""Vector search, and the cache of embedded texts."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tutor.models.encoders import Embedder
from tutor.records import Report
from tutor.retrieval.cache import Arrays, cached_arrays
from tutor.storage import fingerprint


def index_name(texts: Sequence[str]) -> str:
    return f"{fingerprint(Embedder.name, texts)}.npz"


def cached_vectors(texts: Sequence[str], embedder: Embedder, folder: Path, report: Report) -> np.ndarray:
    def embed() -> Arrays:
        report("Indexing the book")
        return {"vectors": embedder.embed(texts).astype(np.float16)}

    return cached_arrays(index_name(texts), folder, embed)["vectors"].astype(np.float32)


def cosines(vectors: np.ndarray, query: np.ndarray) -> np.ndarray:
    return np.einsum("ij,j->i", vectors, query)  # `@` would wake BLAS threads, which then spin


def nearest(vectors: np.ndarray, query: np.ndarray, count: int) -> dict[int, float]:
    """Rows by cosine similarity to the query, best first."""
    count = min(count, len(vectors))
    if sys.platform == "darwin":  # FAISS and torch each bundle OpenMP there, and abort in one process
        similarity = cosines(vectors, query)
        return {int(row): float(similarity[row]) for row in np.argsort(-similarity)[:count]}
    import faiss

    faiss.omp_set_num_threads(1)  # idle OpenMP threads spin, and would slow the cross-encoder
    scores, rows = faiss.knn(query[None], vectors, count, metric=faiss.METRIC_INNER_PRODUCT)
    return dict(zip(rows[0].tolist(), scores[0].tolist(), strict=True))
