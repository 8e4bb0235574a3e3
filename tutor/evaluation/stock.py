"""The baseline of every comparison: the tutor's libraries and models, wired up as tutorials wire them.

Nothing here is tuned, on purpose. It reads the raw texts, ignores the conversation and checks nothing.
"""

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from tutor.config import EVAL
from tutor.models.download import model_folder
from tutor.records import Report, silent
from tutor.retrieval.fusion import rrf
from tutor.storage import fingerprint

FOLDER = EVAL / "stock"


class StockStack:
    """Each model loads when it is first needed."""

    def __init__(self, report: Report = silent) -> None:
        from langchain_text_splitters import RecursiveCharacterTextSplitter

        self._report = report
        self.settings = json.loads((FOLDER / "settings.json").read_text(encoding="utf-8"))
        splitter = RecursiveCharacterTextSplitter(chunk_size=self.settings["chunk_characters"], chunk_overlap=0)
        texts = [(FOLDER / name).read_text(encoding="utf-8") for name in self.settings["texts"]]
        self.chunks = [chunk for text in texts for chunk in splitter.split_text(text)]
        self.fingerprint = fingerprint(self.settings, self.chunks)

    def load(self) -> None:
        """Loads every model now, so that a benchmark can time an answer without it."""
        _ = self._searchers, self._generator

    def search(self, question: str) -> dict[str, list[int]]:
        """Each stage's ranking, as positions in `chunks`."""
        keywords, embedder, vectors, reranker = self._searchers
        wide = min(self.settings["reranked"], len(self.chunks))
        bm25 = (-keywords.get_scores(_words(question))).argsort(kind="stable")[:wide].tolist()
        nearest = vectors.search(embedder.encode([question], normalize_embeddings=True), wide)[1][0].tolist()
        fused = list(rrf([bm25, nearest]))[:wide]
        scores = reranker.predict([(question, self.chunks[row]) for row in fused])
        reranked = [fused[position] for position in (-scores).argsort(kind="stable")]
        return {"bm25": bm25, "vectors": nearest, "rrf": fused, "cross_encoder": reranked}

    def answer(self, question: str, rankings: dict[str, list[int]] | None = None) -> Iterator[str]:
        """Yields text as it is written. It searches first, unless given the result of `search`."""
        from transformers import TextIteratorStreamer

        messages = self.messages(question, rankings or self.search(question))
        tokenizer, model = self._generator
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        streamer = TextIteratorStreamer(tokenizer, skip_prompt=True, skip_special_tokens=True)
        limit = self.settings["max_new_tokens"]
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(model.generate, **prompt, max_new_tokens=limit, do_sample=False, streamer=streamer)
            work.add_done_callback(lambda _: streamer.end())  # after a failure too
            yield from streamer
        work.result()

    def context(self, rankings: dict[str, list[int]]) -> list[str]:
        return [self.chunks[row] for row in rankings["cross_encoder"][: self.settings["kept"]]]

    def messages(self, question: str, rankings: dict[str, list[int]]) -> list[dict[str, str]]:
        prompt = self.settings["prompt"].format(context="\n\n".join(self.context(rankings)), question=question)
        return [{"role": "system", "content": self.settings["instruction"]}, {"role": "user", "content": prompt}]

    @cached_property
    def _searchers(self) -> tuple[Any, Any, Any, Any]:
        folders = self._folder("embedder"), self._folder("reranker")
        import faiss
        from rank_bm25 import BM25Okapi
        from sentence_transformers import CrossEncoder, SentenceTransformer

        embedder = SentenceTransformer(folders[0], device="cpu")
        embedded = embedder.encode(self.chunks, normalize_embeddings=True)
        vectors = faiss.IndexFlatIP(embedded.shape[1])
        vectors.add(embedded)
        return BM25Okapi(list(map(_words, self.chunks))), embedder, vectors, CrossEncoder(folders[1], device="cpu")

    @cached_property
    def _generator(self) -> tuple[Any, Any]:
        folder = self._folder("generator")
        from transformers import AutoModelForCausalLM, AutoTokenizer

        return AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder, dtype="float32")

    def _folder(self, role: str) -> str:
        return str(model_folder(self.settings[role], self._report))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
