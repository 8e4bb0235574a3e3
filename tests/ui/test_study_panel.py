"""Studying in a real browser, across a restart of the server."""

from browser_fixtures import ChatPage
from playwright.sync_api import expect

from tutor.evaluation.speed.served import serving


def test_a_missed_card_is_due_after_a_restart(browser, home, tutor):
    tutor.load()
    with serving() as address:
        chat = ChatPage(browser, address)
        page = chat.page
        chat.ask("quiz me on S5 and S6")
        missed = page.locator(".question p").last.inner_text()
        page.get_by_role("button", name="hint", exact=True).click()
        expect(page.locator(".answer").last).to_contain_text("Hint", timeout=60_000)
        expect(chat.ask("I don't know")).to_contain_text("You missed")
        page.reload()
        expect(page.locator(".learner")).to_have_text(["quiz me on S5 and S6", "hint", "I don't know"], timeout=60_000)

    with serving() as address:
        page.goto(address)
        expect(page.locator(".question").last).to_contain_text("Question 2 of 10", timeout=60_000)
        chat.ask("skip")
        expect(page.locator(".question").last).to_contain_text("Question 3 of 10")

        other = ChatPage(browser, address)
        other.ask("hello")
        expect(other.page.locator(".learner")).to_have_text(["hello"])
        other.page.context.close()

        page.get_by_role("button", name="New chat").click()
        expect(page.locator(".learner")).to_have_count(0)
        page.get_by_role("tab", name="Study").click()
        expect(page.locator("#progress p")).to_contain_text(f"1 card is due, starting with “{missed}”", timeout=60_000)
        expect(page.locator("#progress .weak")).to_have_count(1)
        page.get_by_text("Looked-up log and weak spots").click()
        page.fill("#log textarea", "np.triu <b>mask</b>")
        page.get_by_role("button", name="Save the log").click()
        expect(page.locator("#readme pre")).to_contain_text("np.triu `<b>mask</b>`", timeout=60_000)
        page.get_by_role("button", name="Quiz me on what is next").click()
        expect(page.locator(".question")).to_be_visible(timeout=60_000)
        expect(page.locator(".question")).to_contain_text(missed)

        page.get_by_role("tab", name="Study").click()
        page.get_by_text("Past conversations").click()
        page.locator("#past input").click()
        expect(page.get_by_role("option")).to_have_count(2, timeout=60_000)
        page.get_by_role("option", name="quiz me on S5 and S6").click()
        page.get_by_role("button", name="Open", exact=True).click()
        expect(page.locator(".learner").last).to_be_visible(timeout=60_000)
        expect(page.locator(".learner").last).to_have_text("skip")

        page.get_by_role("tab", name="Study").click()
        page.get_by_text("Export or erase").click()
        page.get_by_role("button", name="Export progress").click()
        expect(page.get_by_text("Download study.json")).to_be_visible(timeout=60_000)
        page.get_by_label("I want to erase").check()
        with page.expect_navigation():
            page.get_by_role("button", name="Erase everything").click()
        assert b"S5" not in (home / "study.sqlite3").read_bytes()
        page.context.close()
