"""Typesets formulas as MathML, which browsers draw without a script or a download."""

import html
import json
import re
from functools import cache, lru_cache
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from tutor.config import CORPUS

_MAX_CHARACTERS = 4_000
_THOUSANDS = re.compile(r"\d+(?:\{,\}\d{3})+")
_SAFE_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"}
_SAFE_ATTRIBUTES |= {"minsize", "maxsize", "linethickness", "columnalign", "lspace", "rspace"}


@cache
def book_formulas() -> dict[str, str]:
    """The book writes formulas in plain characters. This gives each one's LaTeX."""
    return json.loads((CORPUS / "formulas.json").read_text(encoding="utf-8"))


@lru_cache(maxsize=1024)
def typeset(latex: str, block: bool = False) -> str:
    try:
        if len(latex) > _MAX_CHARACTERS:
            raise ValueError("too long to be a formula")
        formula = convert_to_element(_THOUSANDS.sub(_as_one_number, latex), display="block" if block else "inline")
    except Exception:  # the converter has no common error type; such a formula is shown as written
        return f"<code>{html.escape(latex)}</code>"
    # The converter's own serialiser would let \text{<script>} and \href through.
    for element in formula.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib = {name: value for name, value in element.attrib.items() if name in _SAFE_ATTRIBUTES}
    return tostring(formula, encoding="unicode")


def _as_one_number(number: re.Match[str]) -> str:
    """The converter takes the comma of 5{,}050 for an operator, which gets a gap after it."""
    return rf"\text{{{number[0].replace('{,}', ',')}}}"
