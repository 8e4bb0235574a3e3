"""What the tutor says about itself: what it can do, and what its material holds."""

from itertools import groupby

from tutor.ingest.book import DOCUMENTS, short_title
from tutor.records import Reply
from tutor.retrieval.index import Index

EXAMPLES = (
    "explain KV cache",
    "BatchNorm vs LayerNorm?",
    "summarise S7",
    "show me Step 8",
    "what do you cover?",
)


def introduction(index: Index, abilities: list[str]) -> Reply:
    sections = len({(passage.document, passage.headings) for passage in index.book.passages})
    can = [
        "**Ask** in your own words, and follow up: “explain KV cache”, then “why is it memory-bound?”",
        "**Read**: “what do you cover?”, “summarise S7”, “show me Step 8”, “next section”",
        "**Choose a capstone**: “which option should I pick?”, “show the time plan”",
        *abilities,
        "**Compare with the book's solution** once you have tried: “show the reference for option B”",
        "**Add your own** books and notes on the Sources tab, or with `tutor add`, and ask about them",
    ]
    return Reply(
        f"Hello! I answer from the {sections} sections of your book's supplement and capstone, and I show you the "
        "passage each time. Where the book stops, I say so.\n\n" + "\n".join(f"- {line}" for line in can),
        suggestions=EXAMPLES,
    )


def table_of_contents(index: Index) -> Reply:
    lines = []
    for document, passages in groupby(index.book.passages, key=lambda passage: passage.document):
        lines += ["", f"**{document}**", ""]
        for top, below in groupby(list(passages)[1:], key=lambda passage: passage.headings[0]):
            topics = dict.fromkeys(short_title(passage.heading) for passage in below if passage.headings[1:])
            lines.append(f"- {top}" + (f": {'; '.join(topics)}" if topics else ""))
    if added := [document for document in index.documents if document not in DOCUMENTS]:
        lines += ["", "**Your own material**", "", *(f"- `{document}`" for document in added[:20])]
        lines += [f"- and {len(added) - 20} more"] if len(added) > 20 else []
    return Reply("\n".join(lines).strip() + "\n\nThe main book that these texts refer to is not included.")
