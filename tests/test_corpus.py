"""The book's Markdown edition is well formed, runs, and matches its errata and formulas."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
MARKDOWN = MarkdownIt("commonmark").enable("table")
TEXTS = [(CORPUS / name).read_text(encoding="utf-8") for name in ("supplement.md", "capstone.md")]
BOOK = "\n".join(TEXTS)
TOKENS = MARKDOWN.parse(BOOK)
FENCES = [token for token in TOKENS if token.type == "fence"]
INLINE = [child for token in TOKENS if token.type == "inline" for child in token.children]


def split_sections(text):
    """Return (heading, body) pairs; a body ends at the next heading of any level."""
    lines = text.split("\n")
    tokens = MARKDOWN.parse(text)
    heads = [(tokens[i + 1].content, token.map[0]) for i, token in enumerate(tokens) if token.type == "heading_open"]
    ends = [start for _, start in heads[1:]] + [len(lines)]
    return [
        (heading, "\n".join(lines[start + 1 : end]).strip()) for (heading, start), end in zip(heads, ends, strict=True)
    ]


SECTIONS = dict(split_sections(BOOK))


def section(prefix):
    (body,) = [body for heading, body in SECTIONS.items() if heading.startswith(prefix)]
    return body


def listing(prefix):
    tokens = MARKDOWN.parse(section(prefix))
    return "".join(token.content for token in tokens if token.info == "python")


def run(code):
    """Run code in a fresh interpreter, as a reader would, and return what it prints."""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def printed_losses(output):
    return [float(loss) for loss in re.findall(r"^\d+ ([\d.]+)$", output, re.MULTILINE)]


def errata_table():
    errata = dict(split_sections((CORPUS / "errata.md").read_text(encoding="utf-8")))
    header, _, *rows = [
        [cell.strip() for cell in line.strip("|").split("|")] for line in errata["Faults that remain"].splitlines()
    ]
    return header, rows


def test_headings_are_unique():
    assert len(SECTIONS) == len(split_sections(BOOK))


def test_no_section_or_step_is_missing():
    numbers = [match[0] for heading in SECTIONS if (match := re.match(r"S(tep )?\d+", heading))]
    assert numbers == [f"S{n}" for n in range(1, 12)] + [f"Step {n}" for n in range(1, 11)]


def test_every_fence_names_a_known_language():
    assert {fence.info for fence in FENCES} == {"python", "output", "text", "bash", "markdown"}


def test_every_python_fence_parses():
    for fence in FENCES:
        if fence.info == "python":
            ast.parse(fence.content)


def test_prose_has_no_html_escapes_or_hard_wraps():
    kinds = {token.type for token in TOKENS + INLINE}
    assert not kinds & {"html_block", "html_inline", "softbreak", "hardbreak", "code_block"}
    assert not [t.content for t in TOKENS if t.type == "inline" and "\\" in t.content]


def test_prose_has_no_stray_markup():
    assert not [t.content for t in INLINE if t.type == "text" and re.search(r"[*`•]", t.content)]


def test_option_a_prints_what_the_book_expects():
    output = run(listing("Option A"))
    assert float(re.search(r"gradient check difference: (\S+)", output)[1]) < 1e-6
    losses = printed_losses(output)
    assert losses[0] == pytest.approx(0.5203, abs=1e-3)
    assert losses == sorted(losses, reverse=True)
    scores = re.search(r"my test accuracy: (\S+) \| scikit-learn: (\S+)", output)
    mine, reference = map(float, scores.groups())
    assert mine > 0.95
    assert abs(mine - reference) <= 0.03


def test_option_b_prints_what_the_book_expects():
    output = run(listing("Option B"))
    losses = printed_losses(output)
    assert losses == sorted(losses, reverse=True)
    assert losses[-1] <= losses[0] / 2
    assert float(re.search(r"test accuracy: (\S+)", output)[1]) > 0.9


def test_option_d_prints_what_the_book_expects():
    assert run(listing("Option D")).splitlines() == [
        "output shape: (5, 8) | weights shape: (5, 5)",
        "all attention checks passed",
    ]


def test_tiny_attention_runs_a_forward_pass():
    forward = "print(tuple(TinyAttention()(torch.randn(2, 5, 64)).shape))"
    assert run(listing("S10.") + forward).strip() == "(2, 5, 64)"


@pytest.mark.parametrize(
    "damage",
    [
        r"nestimators|learningrate|clipgradnorm",
        r"Training t t−1 t",
        r"initialization\n",
        r"^# (new head|optimize ONLY|normalization\.|3 samples|closer to 1|\"est\")",
        r"degrees\n\n",
        r"^    (logπ_ref|prefers rejected|matters because)",
        r"\(continued\)",
        r"STARTER CODE|REFERENCE IMPLEMENTATION|^FILE|^COMMANDS",
        r"four parts Do",
        r"^(Do|Why|Expect|If it fails) ",
        r"^yourself against",
        r"` [?,.)]|\( `",
        r"because \.",
        r"Area How to test",
        r"^n A model",
    ],
)
def test_known_damage_is_gone(damage):
    assert not re.search(damage, BOOK, re.MULTILINE)


def test_lists_and_tables_are_rebuilt():
    assert re.findall(r"^(\d)\. ", section("Step 2 "), re.MULTILINE) == list("12345")
    assert re.findall(r"^(\d)\. ", section("Step 7 "), re.MULTILINE) == list("123456")
    assert section("You are done when").count("- [ ] ") == 5
    for prefix, rows in {"Step 1 ": 4, "Step 4 ": 6, "Minimum": 1, "Acceptance": 7}.items():
        assert MARKDOWN.render(section(prefix)).count("<tr>") == rows + 1, prefix


def test_blanks_do_not_become_emphasis():
    html = MARKDOWN.render(section("Step 7 "))
    assert html.count("___") == 18
    assert "<em>" not in html


def test_editors_notes_mark_only_the_two_lost_sections():
    assert section("Activation") == "> Editor's note: this section is empty in the source."
    assert section("Prompt engineering, orchestration").startswith(
        "> Editor's note: only this listing survives in the source.\n"
    )
    assert BOOK.count("Editor's note") == 2


def test_every_errata_quote_pins_one_place_in_its_section():
    header, rows = errata_table()
    assert header == ["Section", "Where the text says", "Erratum"]
    assert rows
    for heading, quote, erratum in rows:
        assert SECTIONS[heading].count(quote) == 1, (heading, quote)
        assert erratum


def test_every_formula_is_a_whole_span_or_line_of_the_book():
    formulas = json.loads((CORPUS / "formulas.json").read_text(encoding="utf-8"))
    spans = {token.content for token in INLINE if token.type == "code_inline"}
    lines = {line for f in FENCES if f.info == "text" for line in f.content.splitlines()}
    assert formulas
    assert not set(formulas) - spans - lines
    for latex in formulas.values():
        assert latex and latex.count("{") == latex.count("}"), latex
