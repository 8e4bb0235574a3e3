from documents import SENTENCE
from playwright.sync_api import expect

QUESTION = "where does a quokka network store each gradient?"


def test_adding_choosing_and_removing_on_the_page(chat, tmp_path):
    upload, by_path, damaged = tmp_path / "notes & more.md", tmp_path / "other.txt", tmp_path / "bad.pdf"
    upload.write_text(f"# Quokka networks\n\n{SENTENCE[:-1]} <img src=x onerror=alert(1)>.")
    by_path.write_text("A wombat layer digs through its inputs.")
    damaged.write_text("not a PDF")
    page = chat.page
    expect.set_options(timeout=60_000)

    def choose(box, name):
        page.get_by_role("tab", name="Sources").click()
        page.locator(f"{box} input").click()
        page.locator(box).get_by_role("option", name=name).click()

    def ask():
        page.get_by_role("tab", name="Chat").click()
        return chat.ask(QUESTION)

    page.get_by_role("tab", name="Sources").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload files").click()
    chooser.value.set_files([upload, damaged])
    expect(page.locator("#material-result")).to_contain_text("bad.pdf: it is damaged")
    page.locator("#material-path input").fill(f'"{by_path}"')
    page.get_by_role("button", name="Add path").click()
    expect(page.locator("#material-list")).to_contain_text("other.txt")
    reply = ask()
    assert "pouch" in reply.inner_text() and not reply.locator("img").count()
    choose("#material-only", "other.txt")
    assert "pouch" not in ask().inner_text()
    choose("#material-remove", "other.txt")
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.locator("#material-only input")).to_have_value("All sources")
    assert "pouch" in ask().inner_text()
    choose("#material-remove", upload.name)
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.locator("#material-list")).not_to_contain_text(upload.name)
