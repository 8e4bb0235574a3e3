import pytest
from browser_fixtures import ChatPage

from tutor.capstone.runs import hints, own_code
from tutor.capstone.runs.book import quote
from tutor.capstone.runs.listings import LISTINGS
from tutor.capstone.runs.replies import CONFIRM
from tutor.capstone.runs.stuck import SHOW_LINE
from tutor.evaluation.speed.served import serving
from tutor.records import Text
from tutor.sandbox import process
from tutor.sandbox.process import Limits, isolation_available

isolated = pytest.mark.skipif(not isolation_available(), reason="This computer cannot isolate code.")
SHAPE_ERROR = """my option B breaks:
Traceback (most recent call last):
  File "/home/sam/capstone/train.py", line 31, in <module>
    dW2 = a1 @ dz2
          ~~~^~~~~
ValueError: matmul: Input operand 1 has a mismatch in its core dimension 0, with gufunc signature \
(n?,k),(k,m?)->(n?,m?) (size 800 is different from 16)"""


def revealed(reply, option):
    lines = [line.partition("#")[0].strip() for line in LISTINGS[option].code.split("\n")]
    return [line for line in lines if len(line) > 12 and line in reply.markdown]


def test_all_four_options_pass_from_the_chat_and_a_run_can_be_stopped(browser, tutor, tmp_path):
    tutor.load()
    with serving(TUTOR_HOME=str(tmp_path)) as address:
        chat = ChatPage(browser, address)
        for option, checks in {"A": 5, "B": 3, "C": 3, "D": 2}.items():
            reply = chat.ask(f"run option {option}")
            assert reply.locator(".answer td:last-child").all_inner_texts() == ["pass"] * checks
            assert reply.locator("img.plot").evaluate("image => image.decode().then(() => image.width)") > 500
            shown = reply.inner_text()
            assert ("This is not MNIST" in shown) == ("Code: the tutor's, not the book's" in shown) == (option == "C")
            assert "import numpy" not in shown
        chat.send("run B with 100000000 epochs")
        chat.page.get_by_text("0 0.9906").nth(1).wait_for()
        chat.page.get_by_role("button", name="Stop").click()
        chat.page.get_by_text("Stopped").wait_for()
        chat.page.context.close()


def test_a_follow_up_keeps_the_earlier_values_and_reveals_no_listing(say):
    say("run D with T=3")
    reply = say("now with d 4")
    assert "output shape: (3, 4)" in "".join(event.markdown for event in say.events if isinstance(event, Text))
    assert "All 2 checks pass" in reply.text
    assert not revealed(reply, "D")
    assert "You can set: seed, T, d." in say("run it with dropout 0.5").text


def test_outside_the_chat_no_option_and_no_pasted_code_runs(tutor):
    assert "`tutor run A`" in tutor.ask("run option A").text
    assert "42" not in tutor.ask("run this: print(6 * 7)").text


def test_a_pasted_error_gets_a_hint_first_and_one_line_on_request(say):
    reply = say(SHAPE_ERROR)
    for part in ("line 31", "dW2 = a1 @ dz2", "16 columns", "800 rows", "**If it fails:** shapes."):
        assert part in reply.text
    assert reply.cited[0].passage.heading.startswith("Option B")
    assert (revealed(reply, "B"), reply.suggestions) == ([], (SHOW_LINE,))
    line = say(SHOW_LINE)
    assert revealed(line, "B") == ["dW2 = a1.T @ dz2"]
    assert len(revealed(say(line.suggestions[0]), "B")) > 20


@pytest.mark.parametrize(
    ("pasted", "hint"),
    [
        ("ValueError: shapes (800,16) and (800,1) not aligned: 16 (dim 1) != 800 (dim 0)", "check each matrix product"),
        ("i get operands could not be broadcast together with shapes (1,16) (800,)", "keepdims=True"),
        ("RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x800 and 784x10)", "the last pooling layer"),
        ("----> 9 assert np.allclose(softmax(s).sum(-1), 1)\n\nAssertionError: ", "wrong axis"),
        ("train.py:4: RuntimeWarning: overflow encountered in exp", "learning rate is too high"),
        ('Traceback (most recent call last):\n  File "a.py", line 2\n    d["k"]\nKeyError: \'k\'', "has no hint"),
    ],
)
def test_each_kind_of_error_gets_the_hint_that_fits(say, pasted, hint):
    assert hint in say(pasted).text


def test_without_a_traceback_no_reference_line_is_guessed(say):
    say("ValueError: operands could not be broadcast together with shapes (1,16) (800,)")
    reply = say(SHOW_LINE)
    assert "Paste the whole traceback" in reply.text
    assert not revealed(reply, "B")


def test_one_line_quoted_beside_an_error_is_taken_for_the_failing_one(say):
    say("ValueError: shapes (800,16) and (800,1) not aligned: 16 (dim 1) != 800 (dim 0)\non the line dW2 = a1 @ dz2")
    for message in ("hmm I'm still stuck, can you give me another hint?", "I still don't see it"):
        assert "no further hint" in say(message).text
    for message in ("ok can you just show me how the book does it", "can I see the book's version of that line"):
        assert revealed(say(message), "B") == ["dW2 = a1.T @ dz2"]


def test_a_question_about_running_an_option_gets_a_button(say):
    assert "run option D" in say("how do I run option D?").suggestions


def test_every_hint_is_in_the_book():
    assert all(hint.words in quote(hint.heading, hint.words).text for hint in hints._HINTS)


@isolated
def test_pasted_code_runs_only_when_asked(say):
    assert "42" not in say("x = 6\nprint(x * 7)").text
    assert "42" in say("run it").text


@isolated
@pytest.mark.parametrize(
    ("code", "parts"),
    [
        ("import numpy as np\nnp.ones((2, 3)) @ np.ones((2, 3))", ["line 2", "3 columns", "If it fails"]),
        ("x = 1\nif x\n    print(x)", ["line 2", "if x", "SyntaxError"]),
        ("print('before')\nnp.ones(2)", ["before", "line 2", "import numpy as np"]),
    ],
)
def test_an_error_is_shown_with_its_line(say, code, parts):
    reply = say(f"run this:\n```python\n{code}\n```")
    assert [part for part in parts if part not in reply.text] == []


@isolated
def test_an_endless_loop_is_reported_as_a_time_out(say, monkeypatch):
    monkeypatch.setattr(own_code, "_LIMITS", Limits(seconds=0.5))
    assert "Timed out at the time limit of 0.5 seconds" in say("run this:\nwhile True: pass").text


@isolated
def test_a_plot_is_shown_but_a_link_to_another_picture_is_not(say, tmp_path):
    (photo := tmp_path / "photo.png").write_bytes(b"\x89PNG private")
    assert not say(f"run this:\nimport os\nos.symlink({str(photo)!r}, 'a.png')").files
    assert len(say("run this:\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()").files) == 1


def test_without_isolation_pasted_code_waits_for_a_yes_that_comes_next(say, monkeypatch):
    monkeypatch.setattr(process, "best_isolation", lambda: None)
    assert say("run this: print(6 * 7)").suggestions == (CONFIRM,)
    say("thanks")
    assert "42" not in say(CONFIRM).text
    assert "42" not in say("run this: print(6 * 7)").text
    assert "42" in say(CONFIRM).text
