import pytest
from documents import SENTENCE, lines, passages_of, pdf, scan, text_of
from reportlab.platypus import Paragraph, Table

from tutor.errors import TutorError
from tutor.ingest.readers.formats import read
from tutor.ingest.readers.pdf import document

LEFT = [
    "The ﬁrst column tells how ﬁne-tuning",
    "changes the weights of a model that",
    "was trained before, and why it is an",
    "eﬃcient way to start on a new task.",
]
RIGHT = [
    "The second column tells how to test",
    "the result on data that the model has",
    "never seen, so that the score can be",
    "trusted by those who read about it.",
]
LISTING = ["def step(w):", "    for g in w.grads:", "        if g:", "            w -= g", "", "    return w  # done"]


def test_a_listing_keeps_its_indentation_whether_spaces_are_drawn_or_not():
    placed = [
        (72 + 6 * (len(row) - len(row.lstrip())), y, row.strip(), "Courier") for _, y, row in lines(0, 130, LISTING)
    ]
    for listing in (placed, lines(72, 130, LISTING, "Courier")):
        assert text_of("a.pdf", pdf([(72, 100, SENTENCE), *listing])).endswith(
            "```python\n" + "\n".join(LISTING) + "\n```"
        )


def test_a_listing_keeps_its_indentation_over_a_page_break_and_loses_its_line_numbers():
    first = [(72, 300, SENTENCE), (60, 330, "1", "Helvetica", 6), (72, 330, "def step(w):", "Courier")]
    second = [(96, 200, "return w", "Courier"), (72, 300, "That is all that there is to it.")]
    one, two = passages_of("a.pdf", pdf(first, second))
    assert "\ndef step(w):\n" in one.text
    assert two.text.startswith("```\n    return w\n")


@pytest.mark.parametrize("order", ["left first", "right first", "across"])
def test_two_columns_are_read_in_order_without_ligatures(order):
    left, right = lines(60, 200, LEFT, "Serif"), lines(320, 200, RIGHT, "Serif")
    across = [line for pair in zip(left, right, strict=True) for line in pair]
    text = text_of("a.pdf", pdf({"left first": left + right, "right first": right + left, "across": across}[order]))
    assert " ".join(text.split()) == " ".join(LEFT + RIGHT).replace("ﬁ", "fi").replace("ﬃ", "ffi")


def test_a_hyphen_at_a_line_end_stays_only_if_it_belongs_to_the_word():
    rows = [
        "Everyone who has tried it knows that fine-",
        "tuning needs some kind of strong regular-",
        "ization to work.",
    ]
    assert "fine-tuning needs some kind of strong regularization to" in text_of("a.pdf", pdf(lines(72, 200, rows)))


def test_headers_and_page_numbers_go_and_headings_carry_across_pages():
    bodies = ["Momentum smooths the steps.", "It has one setting.", "Adam scales each step.", "It has three settings."]
    titles = {0: [(72, 90, "Optimisers", "Helvetica", 20), (72, 120, "Momentum", "Helvetica", 14)]}
    titles[2] = [(72, 120, "Adam", "Helvetica", 14)]
    pages = [
        [(72, 40, "A Book of Methods"), *titles.get(at, []), (72, 150, body), (280, 760, f"Page {at + 11} of 90")]
        for at, body in enumerate(bodies)
    ]
    assert [(one.section, one.page, one.text) for one in passages_of("a.pdf", pdf(*pages))] == [
        (f"Optimisers > {'Momentum' if at < 2 else 'Adam'}", at + 1, body) for at, body in enumerate(bodies)
    ]


@pytest.mark.parametrize(
    ("labels", "cited"),
    [
        ({0: ("ROMAN_LOWER", 1), 1: ("ARABIC", 287)}, [None, 287, 288]),
        ({0: ("ARABIC", 1, "A-")}, [1, 2, 3]),
    ],
    ids=["front matter and a chapter", "no whole numbers"],
)
def test_a_page_is_cited_by_its_printed_number(labels, cited):
    def label(canvas):
        for index, style in labels.items():
            canvas.addPageLabel(index, *style)

    data = pdf([label, (72, 200, "A preface.")], [(72, 200, "Momentum smooths.")], [(72, 200, "Adam scales.")])
    assert [passage.page for passage in passages_of("a.pdf", data)] == cited


def test_text_that_starts_each_page_alike_is_not_taken_for_a_header():
    pages = [[(72, 72, f"Chapter {n}", "Helvetica", 18), (72, 100, f"Fact {n} is that it works.")] for n in (1, 2, 3)]
    found = [(one.section, one.text) for one in passages_of("a.pdf", pdf(*pages))]
    assert found == [(f"Chapter {n}", f"Fact {n} is that it works.") for n in (1, 2, 3)]


def test_the_outline_gives_headings_that_look_like_other_text():
    def bookmarks(canvas):
        for level, title in enumerate(["Training", "Warm-up"]):
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title, level)

    [passage] = passages_of("a.pdf", pdf([bookmarks, (72, 200, "Training"), (72, 230, "Warm-up"), (72, 260, SENTENCE)]))
    assert (passage.headings, passage.text) == (("Training", "Warm-up"), SENTENCE)


def test_a_sentence_runs_on_past_a_footnote_to_the_next_page():
    first = [
        *lines(72, 500, ["It starts here.", "The rate is cut in half whenever the"]),
        (72, 600, "A note.", "Helvetica", 7),
    ]
    one, two = passages_of("a.pdf", pdf(first, [(72, 200, "loss stops falling. Then training goes on.")]))
    assert "The rate is cut in half whenever the loss stops falling." in one.text
    assert (two.page, two.text) == (2, "Then training goes on.")


def test_a_table_keeps_its_rows_even_if_a_cell_wraps():
    def draw(canvas):
        rows = [["Method", "Notes", "Rate"], ["SGD", Paragraph("plain steps down the slope of the loss"), "0.1"]]
        table = Table([*rows, ["Adam", "scaled", "0.001"]], [80, 110, 60], style=[("VALIGN", (0, 0), (-1, -1), "TOP")])
        table.wrapOn(canvas, 0, 0)
        table.drawOn(canvas, 72, 400)

    assert text_of("a.pdf", pdf(draw)).split("\n") == [
        "| Method | Notes | Rate |",
        "|---|---|---|",
        "| SGD | plain steps down the slope of the loss | 0.1 |",
        "| Adam | scaled | 0.001 |",
    ]


def test_the_widest_cell_of_a_tight_table_is_parted_from_the_next():
    rows = [("Option", "Hours"), ("Linear regression", "two"), ("CNN", "four")]
    page = [(x, 200 + 14 * at, cell) for at, row in enumerate(rows) for x, cell in zip((72, 154), row, strict=True)]
    assert text_of("a.pdf", pdf(page)).endswith("|---|---|\n| Linear regression | two |\n| CNN | four |")


def test_justified_prose_is_not_a_table():
    rows = [["bend", "upon", "deep", "open", "mill"], ["done", "upon", "huge", "deep", "dune"]]
    places = [[72, 100, 128, 160, 188], [76, 104, 132, 160, 188]]  # a wide space, and one below it by chance
    page = [(x, 200 + 12 * at, word) for at in (0, 1) for x, word in zip(places[at], rows[at], strict=True)]
    assert text_of("a.pdf", pdf(page)) == " ".join(rows[0] + rows[1])


def test_an_exponent_stays_one_and_a_footnote_mark_goes():
    def draw(canvas):
        paragraph = Paragraph("Use a rate of 10<super size=7>-3</super> at first.<super size=7>2</super> Then cut it.")
        paragraph.wrapOn(canvas, 400, 100)
        paragraph.drawOn(canvas, 72, 400)

    assert text_of("a.pdf", pdf(draw)) == "Use a rate of 10⁻³ at first. Then cut it."


def test_a_page_set_sideways_is_read():
    assert text_of("a.pdf", pdf([lambda canvas: canvas.rotate(90), (200, 1000, SENTENCE)])) == SENTENCE


@pytest.mark.parametrize("stamp", [[], [(72, 770, "Scanned by the library")]])
def test_scanned_pages_are_refused(stamp):
    with pytest.raises(TutorError, match="no text layer"):
        passages_of("a.pdf", pdf([scan, *stamp], [scan, *stamp]))


def test_scanned_pages_among_others_are_reported(tmp_path):
    assert "1 of 2 pages, such as page 2" in read(tmp_path / "a.pdf", pdf([(72, 200, SENTENCE)], scan)).remark


def test_a_password_and_too_many_pages_are_refused(monkeypatch):
    with pytest.raises(TutorError, match="encrypted"):
        passages_of("a.pdf", pdf([(72, 200, SENTENCE)], encrypt="secret"))
    monkeypatch.setattr(document, "MAX_PAGES", 1)
    with pytest.raises(TutorError, match="2 pages, and the limit is 1"):
        passages_of("a.pdf", pdf([], []))
