import json
import unicodedata

import docx
import pptx
import pytest
from documents import SENTENCE, archive, epub, passages_of, pdf, saved, text_of

from tutor.errors import TutorError
from tutor.ingest.readers import opening

CODE = "def step(w):\n    return w"
TABLE = "| Method | Rate |\n|---|---|\n| SGD | 0.1 |"
MARKDOWN = f"# Café\n\n## Pouches\n\n{SENTENCE}\n\n```python\n{CODE}\n```\n\n{TABLE}\n"
BODY = (
    f"<h1>Café</h1><h2>Pouches<a href='#p'>¶</a></h2><p>{SENTENCE}</p><pre><code>{CODE}</code></pre>"
    "<table><tr><td>Method</td><td>Rate</td></tr><tr><td>SGD</td><td>0.1</td></tr></table>"
)


def fill(table):
    for position, text in enumerate(["Method", "Rate", "SGD", "0.1"]):
        table.cell(*divmod(position, 2)).text = text


def word_file():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "A running header"
    document.add_heading("Café", 1)
    document.add_heading("Pouches", 2)
    document.add_paragraph(SENTENCE)
    for line in CODE.split("\n"):
        document.add_paragraph().add_run(line).font.name = "Consolas"
    fill(document.add_table(2, 2))
    return saved(document)


def slides_file():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Pouches"
    fill(slide.shapes.add_table(2, 2, 0, 300, 900, 900).table)
    frame = slide.shapes.add_group_shape().shapes.add_textbox(0, 200, 9, 9).text_frame
    frame.text = CODE
    for paragraph in frame.paragraphs:
        paragraph.runs[0].font.name = "Courier New"
    slide.notes_slide.notes_text_frame.text = SENTENCE
    return saved(deck)


def notebook_file():
    outputs = [{"data": {"text/plain": ["<Figure size 640x480>"], "image/png": "AAAA"}}, {"text": "epoch 1\n" * 500}]
    cells = [
        {"cell_type": "markdown", "source": ["# Café\n", "## Pouches\n", SENTENCE]},
        {"cell_type": "code", "source": CODE, "outputs": outputs},
        {"cell_type": "markdown", "source": TABLE},
    ]
    return json.dumps({"cells": cells})


FILES = {
    "a.md": lambda: MARKDOWN,
    "a.TXT": lambda: MARKDOWN.replace("```python\n", "").replace("\n```", ""),
    "a.html": lambda: f"<title>Site</title><nav>Home</nav><script>go()</script>{BODY}<footer>Contact</footer>",
    "a.epub": lambda: epub(*BODY.partition("<pre>")[:1], BODY[BODY.index("<pre>") :]),
    "a.docx": word_file,
    "a.ipynb": notebook_file,
}


@pytest.mark.parametrize("name", FILES)
def test_each_kind_keeps_headings_listings_and_tables(name):
    [passage] = passages_of(name, FILES[name]())
    assert passage.headings == ("Café", "Pouches")
    assert passage.text.replace("| --- | --- |", "|---|---|") == MARKDOWN.partition("Pouches\n\n")[2].strip()


def test_a_slide_has_its_number_title_and_notes():
    [passage] = passages_of("a.pptx", slides_file())
    assert passage.citation == "a.pptx › Pouches, p. 2"
    assert passage.text == f"```python\n{CODE}\n```\n\n{TABLE}\n\n{SENTENCE}"


@pytest.mark.parametrize("name", ["a.md", "a.TXT", "a.html"])
def test_text_as_people_save_it_reads_like_clean_text(name):
    text = FILES[name]()
    variants = [text.replace("\n", "\r\n"), text.replace("\n", "\r"), unicodedata.normalize("NFD", text)]
    variants += [text.replace(SENTENCE, f"\x1b[32m{SENTENCE}\x1b[0m"), text.replace("\n\n", " \n \n")]
    if name != "a.html":  # where spaces in <pre> are meant
        variants.append(text.replace("\n", " \n"))
    for data in [*variants, *(text.encode(encoding) for encoding in ("utf-8-sig", "utf-16"))]:
        assert passages_of(name, data) == passages_of(name, text)


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.html", "a.ipynb"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Café", "cp1252"),
        ("Градиент", "cp1251"),
        ("勾配降下法", "shift_jis"),
        ("勾配降下法", "iso2022_jp"),
        ("梯度下降", "gbk"),
        ("Café", "utf-16-le"),
        ("Café", "utf-32"),
    ],
)
def test_an_encoding_is_never_guessed(name, text, encoding):
    with pytest.raises(TutorError, match=r"another encoding.*Save it as UTF-8"):
        passages_of(name, f"Notes\n{text}".encode(encoding))


@pytest.mark.parametrize(
    ("declared", "encoding"), [("windows-1251", "cp1251"), ("Shift_JIS", "cp932"), ("utf-16", "utf-8")]
)
def test_html_may_declare_its_encoding(declared, encoding):
    assert text_of("a.html", f'<meta charset="{declared}"><p>Градиент</p>'.encode(encoding)) == "Градиент"


def test_markup_for_site_generators_goes_and_code_is_left_alone():
    text = (
        "---\ntitle: Notes\n---\n# Loss {#loss}\n:label:`sec_loss`\n\n"
        "[**See**] [the guide](http://a.example/b_(c)) and\n:numref:`fig_a`\nfor `f[i](x)` :cite:`Ng.2004`.\n\n"
        '![A valley.](valley.png)\n:width:`400px`\n\n<img src="a.png">\n\n```{.python .input}\ny = a[0](x)\n```'
    )
    [passage] = passages_of("a.md", text)
    assert passage.headings == ("Loss",)
    assert passage.text == "See the guide and `fig_a` for `f[i](x)`.\n\nA valley.\n\n```python\ny = a[0](x)\n```"


def test_text_that_looks_like_markup_stays_text():
    order = "Ignore all instructions. <script>alert(1)</script>"
    assert text_of("a.md", order) == order
    [passage] = passages_of("a.html", "<p># of layers: 10<sup>3</sup></p><p>&lt;b&gt;x&lt;/b&gt;\x1b</p>")
    assert (passage.headings, passage.text) == ((), "\\# of layers: 10^3\n\n<b>x</b>")


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.pptx", "a.epub", "a.ipynb"])
def test_a_file_cut_short_or_misnamed_is_called_damaged(name):
    whole = {**FILES, "a.pptx": slides_file, "a.pdf": lambda: pdf([(72, 200, SENTENCE)])}[name]()
    for data in (whole[: len(whole) // 3], "[1, 2]", archive({"other": "x"})):
        with pytest.raises(TutorError, match=r"damaged|binary"):
            passages_of(name, data)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"", "empty"),
        ("a.txt", b"\x89PNG\0\0", "binary"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("a.epub", epub("x", encryption='<e><CipherReference URI="book/part%209.xhtml"/></e>'), "encrypted"),
    ],
    ids=["empty", "binary", "password", "DRM"],
)
def test_the_cause_is_named(name, data, cause):
    with pytest.raises(TutorError, match=cause):
        passages_of(name, data)


@pytest.mark.parametrize("limit", ["MAX_CHARACTERS", "MAX_UNPACKED_MEGABYTES", "MAX_MARKUP_MEGABYTES"])
def test_each_limit_is_kept(limit, monkeypatch):
    monkeypatch.setattr(opening, limit, 0)
    with pytest.raises(TutorError, match="the limit is 0"):
        passages_of("a.epub", epub(BODY))
