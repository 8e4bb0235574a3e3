"""The page in a real browser, with the real models."""

from browser_fixtures import ChatPage
from model_server import model_server
from playwright.sync_api import expect

from tutor.evaluation.speed.served import serving


def test_ask_and_open_the_citation(chat, server):
    reply = chat.ask("explain KV cache")
    expect(reply.locator(".answer")).to_contain_text("keys (K) and values (V)")
    expect(reply.locator(".answer math")).to_be_visible()
    expect(reply.locator("mark").first).to_be_hidden()
    reply.get_by_text("Source: Supplement").click()
    expect(reply.locator("mark", has_text="They never change")).to_be_visible()
    reply.get_by_text("Read the whole section").click()
    expect(reply.get_by_role("heading", name="Evaluating RAG")).to_be_visible()
    reply.get_by_text("how I found this").click()
    for stage in ("BM25", "Vectors", "RRF", "Cross-encoder"):
        expect(reply.locator("th", has_text=stage)).to_be_visible()
    expect(chat.page.locator("#message textarea")).to_have_value("")
    assert all(url.startswith((server, "data:", "blob:")) for url in chat.requests)


def test_examples_and_suggestions_are_one_click(chat):
    chat.page.get_by_text("show me Step 8").click()
    expect(chat.page.locator(".answer")).to_contain_text("Organise the project")
    chat.ask("explain PCA")
    chat.page.get_by_role("button", name="Show me Curse of dimensionality").click()
    expect(chat.page.locator(".answer").last).to_contain_text("distances lose meaning")


def test_a_long_reply_opens_at_its_start(chat):
    chat.ask("explain KV cache")
    reply = chat.ask("show me S7")
    expect(reply.locator(".answer p").first).to_be_in_viewport()
    expect(chat.ask("thanks")).to_be_in_viewport()


def test_the_next_message_can_be_typed_during_a_run(chat):
    box = chat.page.locator("#message textarea")
    chat.send("run this:\nimport time\ntime.sleep(100)")
    chat.page.get_by_text("Running your code").wait_for()
    expect(box).to_have_value("")
    box.fill("why is it slow?")
    chat.page.get_by_role("button", name="Stop").click()
    chat.page.locator("#chat").get_by_text("Stopped").wait_for()
    chat.page.wait_for_timeout(500)
    expect(box).to_have_value("why is it slow?")


def test_the_solution_is_folded_in_the_citation(chat):
    reply = chat.ask("how is dw computed in option A?")
    reply.locator(".citation > summary").first.click()
    listing = reply.locator(".passage .reference").first
    expect(listing.locator("pre")).to_be_hidden()
    listing.locator("summary").click()
    expect(listing.locator("pre")).to_contain_text("def gradients")


def test_text_stays_text(chat):
    message = "<img src=x onerror=alert(1)> $5 and $10 __init__ w*x + b*y"
    chat.ask(message)
    expect(chat.page.locator(".learner")).to_have_text(message)
    expect(chat.page.locator("#chat img")).to_have_count(0)
    expect(chat.ask("show me the BPE merges example").locator(".answer")).to_contain_text("est</w>")


def test_two_browsers_do_not_share_a_conversation(chat, browser, server):
    other = ChatPage(browser, server)
    chat.ask("explain KV cache")
    other.ask("explain LoRA")
    expect(chat.ask("what does it cost?").locator(".answer")).to_contain_text("memory")
    expect(other.page.locator(".learner")).to_have_text(["explain LoRA"])
    other.page.context.close()


def test_bad_messages_get_a_clear_reply(chat):
    expect(chat.ask(" ")).to_contain_text("empty")
    expect(chat.ask("x" * 50_000)).to_contain_text("too long")


def test_a_dark_phone_needs_no_sideways_scrolling(browser, server):
    phone = ChatPage(browser, server, viewport={"width": 360, "height": 740}, color_scheme="dark")
    assert phone.ask("show me S10").bounding_box()["width"] <= 360
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert phone.page.evaluate("document.body.classList.contains('dark')")
    phone.page.context.close()


def test_the_passage_shows_before_the_model_and_stop_ends_its_work(browser):
    with model_server(then_hang=True) as model, serving(TUTOR_ENDPOINT=model.url, TUTOR_ANSWERER="model") as address:
        chat = ChatPage(browser, address)
        chat.send("explain KV cache")
        expect(chat.page.locator("#chat mark")).to_be_visible(timeout=60_000)
        while not model.requests:
            chat.page.wait_for_timeout(50)
        chat.page.get_by_role("button", name="Stop").click()
        assert model.client_left.wait(30)
        expect(chat.page.locator("#chat")).to_contain_text("Stopped")
        chat.page.context.close()
