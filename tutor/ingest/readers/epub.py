"""EPUB books: HTML chapters, in the order that the book's spine gives."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

from tutor.errors import TutorError
from tutor.ingest.readers import web
from tutor.ingest.readers.content import Reading
from tutor.ingest.readers.opening import check_markup, open_archive

_ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes) -> Reading:
    with open_archive(data) as book:
        chapters = list(dict.fromkeys(_chapters(book)))
        check_markup(sum(book.getinfo(chapter).file_size for chapter in chapters))
        if _ENCRYPTION in book.namelist():  # which may list only fonts
            locked = {unquote(item.attrib["URI"]) for item in _elements(book, _ENCRYPTION, "CipherReference")}
            if locked.intersection(chapters):
                raise TutorError("it is encrypted (DRM), so only its seller's app can read it")
        return Reading([block for name in chapters for block in web.read(book.read(name)).blocks])


def _chapters(book: ZipFile) -> Iterator[str]:
    package = _elements(book, "META-INF/container.xml", "rootfile")[0].attrib["full-path"]
    items = {item.get("id"): item.attrib for item in _elements(book, package, "item")}
    for entry in _elements(book, package, "itemref"):
        item = items[entry.get("idref")]
        if "nav" not in item.get("properties", "").split() and "html" in item.get("media-type", "html"):
            yield posixpath.normpath(posixpath.join(posixpath.dirname(package), unquote(item["href"])))


def _elements(book: ZipFile, member: str, tag: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(book.read(member)).findall(f".//{{*}}{tag}")
