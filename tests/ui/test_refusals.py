"""A message that the tutor does not take stays with the learner."""

from playwright.sync_api import expect

SLOWLY = {"timeout": 60_000}


def test_a_message_that_is_too_long_stays_in_the_box(chat):
    for length, place in ((20_001, "#chat .problem"), (2_000_001, ".toast-body")):
        message = ("x" * 99 + "\n") * (length // 100) + "x"
        chat.page.locator("#message textarea").evaluate(
            "(box, text) => { box.value = text; box.dispatchEvent(new Event('input')) }", message
        )
        chat.page.get_by_role("button", name="Send").click()
        expect(chat.page.locator(place)).to_contain_text("too long", **SLOWLY)
        assert len(chat.page.input_value("#message textarea")) == length
