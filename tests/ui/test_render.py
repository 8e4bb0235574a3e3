import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutor.ui.maths import book_formulas, typeset
from tutor.ui.render import to_html

HOSTILE = [
    "<script>",
    "<img src=x onerror=f()>",
    "![a](http://127.0.0.1:9/a.png)",
    "[a](javascript:f())",
    "$",
    "$$",
    "`",
]
HOSTILE += ["\n```", "\n", " ", r"\text{", r"\href{javascript:f()}{a}", "}", "|", "**", r"\(", r"\)", "&lt;b&gt;"]


@pytest.mark.parametrize(
    "text", ["it costs $5 and $10", "__init__", "w*x + b*y", "est</w>", "x**2 + y**2", "a ___ b ___"]
)
def test_text_is_shown_as_written(text):
    assert to_html(text) == f"<p>{html.escape(text)}</p>\n"


@pytest.mark.parametrize("text", ["`y = γ·x̂ + β`", "$x^2$", r"\(x^2\)", "$$\nx^2\n$$"])
def test_formulas_are_typeset(text):
    assert "<math" in to_html(text)


def test_every_formula_of_the_book_is_typeset():
    assert all(typeset(latex).startswith("<math") for latex in book_formulas().values())


def test_sentences_rows_and_lines_are_highlighted():
    shown = to_html("One. **Two**.\n\n| a |\n|---|\n| r |\n\n```python\nx\ny\n```", ["**Two**.", "| r |", "y"])
    assert "One. <mark><strong>Two</strong>.</mark>" in shown
    assert shown.count('<tr class="marked">') == shown.count('class="hll"') == 1


@given(st.lists(st.sampled_from(HOSTILE), max_size=12).map("".join))
def test_no_text_becomes_a_script_image_or_link(text):
    assert not re.search(r"<(script|img|a|b)\b|<[^>]*\b(href|src|onerror)=", to_html(text))


def test_a_typeset_number_keeps_its_comma_tight():
    assert ">5,050<" in to_html("`1+2+…+100 = 5,050`")
