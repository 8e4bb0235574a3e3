"""Measures the tutor's own search on a data set in the BEIR format."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tutor.errors import TutorError
from tutor.evaluation.intervals import bootstrap
from tutor.evaluation.plain_bm25 import PlainBm25
from tutor.evaluation.progress import tracker
from tutor.models.loader import Models
from tutor.records import Passage, silent
from tutor.retrieval.index import Index
from tutor.retrieval.scorers import Scorers
from tutor.retrieval.search import Searcher
from tutor.retrieval.vectors import cached_vectors
from tutor.storage import first_file, read_json_lines, read_text

DEPTH = 10
_SAVED_TOGETHER = 500
_PUBLISHED = {("scifact", "test"): {"Plain BM25": 0.665, "cross_encoder": 0.688}}
_CREDITS = {
    "scifact": "SciFact: Wadden et al. (2020), CC BY 4.0, as converted for BEIR by Thakur et al. (2021), "
    "whose paper gives the published figures."
}


def ndcg(ranking: Sequence[str], relevance: Mapping[str, int]) -> float:
    """The first ten documents' grades, each worth less further down, as a share of what the best order would earn."""

    def gain(grades: Sequence[int]) -> float:
        return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades[:DEPTH], start=1))

    return gain([relevance.get(document, 0) for document in ranking]) / gain(sorted(relevance.values(), reverse=True))


def measure(folder: Path, split: str, models: Models) -> dict[str, Any]:
    judged = read_judged_queries(folder, split)
    searcher = build_searcher(folder, models)
    track = tracker(models.report, "Searching")
    plain = PlainBm25(searcher.index.passages)
    rankings = [
        {"Plain BM25": plain.search(query, DEPTH), **searcher.search(query, top=DEPTH).rankings}
        for query, _ in track(judged)
    ]
    stages = dict.fromkeys(stage for ranked in rankings for stage in ranked)

    def scores(stage: str) -> Iterator[float]:
        for ranked, (_, relevance) in zip(rankings, judged, strict=True):
            yield ndcg([passage.document for passage in ranked.get(stage, [])], relevance)

    name = folder.resolve().name
    return {
        "name": name,
        "split": split,
        "documents": len(searcher.index.passages),
        "queries": len(judged),
        "ndcg_at_10": {stage: bootstrap(scores(stage)) for stage in stages},
        "published": _PUBLISHED.get((name, split), {}),
        "credit": _CREDITS.get(name, ""),
    }


def build_searcher(folder: Path, models: Models) -> Searcher:
    """A document is one passage, with its title as heading."""
    rows = _rows(folder, "corpus")
    if not any(row["text"].strip() for row in rows):
        raise TutorError(f"The corpus in {folder} holds no documents.")
    passages = [Passage(str(row["_id"]), (str(row.get("title") or ""),), row["text"]) for row in rows]
    texts, cache = [passage.searchable for passage in passages], models.settings.cache / "evaluation" / "vectors"
    starts = tracker(models.report, "Embedding, batch")(range(0, len(texts), _SAVED_TOGETHER))
    vectors = [cached_vectors(texts[at : at + _SAVED_TOGETHER], models.embedder(), cache, silent) for at in starts]
    return Searcher(Index.of_passages(passages, np.vstack(vectors)), models.embedder(), models.reranker(), Scorers())


def read_judged_queries(folder: Path, split: str) -> list[tuple[str, dict[str, int]]]:
    """Each query that has a relevant document, with those documents' grades."""
    queries = {str(row["_id"]): row["text"] for row in _rows(folder, "queries")}
    path = first_file(folder, f"qrels/{split}.tsv", f"qrels-{split}.tsv")
    relevance: dict[str, dict[str, int]] = defaultdict(dict)
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        match [cell.strip() for cell in line.split("\t")]:
            case [query, document, grade] if query in queries and grade.removeprefix("-").isdecimal():
                if int(grade) > 0:
                    relevance[query][document] = int(grade)
            case cells if any(cells) and cells[0].lower() != "query-id":
                expected = "a known query's id, a document's id and a whole number, between tabs"
                raise TutorError(f"{path}, line {number}: expected {expected}.")
    if not relevance:
        raise TutorError(f"{path} names no relevant document.")
    return [(queries[query], grades) for query, grades in relevance.items()]


def _rows(folder: Path, name: str) -> list[dict[str, Any]]:
    path = first_file(folder, f"{name}.jsonl", f"{name}.jsonl.gz")
    return [row for _, row in read_json_lines(path, _id=str | int, text=str)]
