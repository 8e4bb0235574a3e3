"""Small files of each kind, made for the tests, and an embedder that needs no model."""

import io
import zipfile
import zlib
from pathlib import Path

import matplotlib
import numpy as np
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from tutor.ingest.added import split_blocks
from tutor.ingest.readers.formats import read

SENTENCE = "A quokka network stores each gradient in a pouch until the batch ends."


def passages_of(name, data):
    return split_blocks(name, read(Path(name), data.encode() if isinstance(data, str) else data).blocks)


def text_of(name, data):
    return "\n\n".join(passage.text for passage in passages_of(name, data))


def pdf(*pages, **options):
    """Each page is a function of the canvas, or a list of (x, y from the top, text[, font[, size]])."""
    pdfmetrics.registerFont(TTFont("Serif", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf")))
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(612, 792), **options)
    for page in pages:
        for item in [page] if callable(page) else page:
            if callable(item):
                item(canvas)
                continue
            x, y, text, font, size = (*item, *("Helvetica", 10)[len(item) - 3 :])
            canvas.setFont(font, size)
            canvas.drawString(x, 792 - y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def lines(x, y, texts, *style):
    return [(x, y + 12 * number, text, *style) for number, text in enumerate(texts)]


def scan(canvas):
    from PIL import Image

    canvas.drawInlineImage(Image.new("L", (20, 20), 200), 0, 0, 612, 792)


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file.getvalue()


def epub(*chapters, **extras):
    """The files' names sort against the order of the spine."""
    names = [f"part {9 - number}.xhtml" for number in range(len(chapters))]
    items = "".join(f'<item id="{name}" href="{name.replace(" ", "%20")}"/>' for name in sorted(names))
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    page = '<?xml version="1.0"?><html><head><title/></head><body>{}</body></html>'
    return archive(
        {
            "META-INF/container.xml": '<container xmlns="urn:c"><rootfile full-path="book/content.opf"/></container>',
            "book/content.opf": f'<package xmlns="urn:p"><manifest>{items}</manifest><spine>{spine}</spine></package>',
            **{f"book/{name}": page.format(body) for name, body in zip(names, chapters, strict=True)},
            **{f"META-INF/{name}.xml": content for name, content in extras.items()},
        }
    )


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


class FakeEmbedder:
    dimensions = 8

    def __init__(self, name="fake"):
        self.name, self.embedded = name, []

    def embed(self, texts):
        self.embedded += texts
        rows = np.array([np.random.default_rng(zlib.crc32(f"{self.name}{t}".encode())).normal(size=8) for t in texts])
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
