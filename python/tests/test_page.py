"""The review page in headless Chromium: the one on the path, or the one that CHROMIUM names."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import ohun
from conftest import BARE, MARKED, command

DOUBTFUL = "O ra ogun ni oja"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, service):
    """A page that must load nothing from elsewhere, and must raise no error."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("request", lambda request: service.url in request.url or faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.goto(service.url)
    expect(page.locator("#output p")).to_have_count(1)
    yield page
    context.close()
    assert faults == []


def assert_shows(page, *lines):
    expect(page.locator("#output p")).to_have_text(list(lines))
    expect(page.locator("#output")).to_have_attribute("aria-busy", "false")


def write(page, text, lang="yor"):
    page.select_option("#lang", lang)
    page.fill("#input", text)
    assert_shows(page, *ohun.restore(text.split("\n"), lang))


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value


def test_marks_appear_as_one_types_and_outlive_a_reload(page):
    page.locator("#input").press_sequentially(f"{BARE}\n\n{BARE}")
    page.reload()
    assert_shows(page, MARKED, "", MARKED)
    write(page, f"ile\n{BARE}\nomo\n{BARE}")
    write(page, BARE)
    page.click("#copy")
    expect(page.locator("#status")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == MARKED
    assert downloaded(page, "#download").path().read_text("utf-8") == MARKED


def test_a_choice_by_keyboard_is_pinned_and_follows_its_word(page):
    write(page, f"😀 {DOUBTFUL}")
    words = ohun.Restorer("yor").annotate(f"😀 {DOUBTFUL}")["words"]
    word = next(word for word in words if word["confidence"] < 0.75)
    for _ in range(4):
        page.keyboard.press("Tab")
    expect(page.locator(":focus.doubtful")).to_have_text(word["output"])
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")

    choice = word["alternatives"][0]["output"]
    text = f"😀 {DOUBTFUL}".replace(word["input"], choice)
    pin = (word["start"], word["start"] + len(choice))
    assert_shows(page, ohun.Restorer("yor").annotate(text, [pin])["text"])
    expect(page.locator(":focus.pinned")).to_have_text(choice)

    page.focus("#input")
    page.keyboard.press("Control+Home")
    page.keyboard.type("Ade\n")
    page.reload()
    expect(page.locator("#output p:nth-child(2) .pinned")).to_have_text(choice)
    page.click(".pinned")
    page.get_by_role("menuitem", name="Undo").click()
    expect(page.locator("#input")).to_have_value(f"Ade\n😀 {DOUBTFUL}")


def test_a_saved_spelling_is_a_lexicon_that_the_command_line_reads(page):
    write(page, "Ade lo si oja\nAde de")
    for item in ("as typed", "house lexicon"):
        expect(page.locator("#output")).to_have_attribute("aria-busy", "false")
        page.locator(".word").nth(3).click()
        page.get_by_role("menuitem", name=item).click()
        expect(page.locator(".pinned")).to_have_text("oja")
    page.click("#edit-lexicon")
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": "Adè\r\n".encode("utf-16")}
    page.set_input_files("#lexicon-file", file)
    expect(page.locator(".word").first).to_have_text("Adè")
    lexicon = downloaded(page, "#download-lexicon").path()
    restored = command("restore", "-l", "yor", "--lexicon", lexicon, lines=["Ade lo si oja"])
    assert restored == ["Adè lọ sí oja"]


def test_a_dropped_document_comes_back_in_its_own_form(page):
    write(page, "ile")
    source = f"<meta charset=utf-8><title>ile</title>\r\n<p class=ile>{BARE}</p>"
    files = page.evaluate_handle(
        """source => {
            const files = new DataTransfer();
            files.items.add(new File([source], "story.html"));
            return files;
        }""",
        source,
    )
    page.dispatch_event("#input", "drop", {"dataTransfer": files})
    assert_shows(page, ohun.restore("ile"), MARKED, "")
    page.reload()
    assert_shows(page, ohun.restore("ile"), MARKED, "")
    download = downloaded(page, "#download")
    assert download.suggested_filename == "story-marked.html"
    expected = source.replace(BARE, MARKED).replace(">ile<", f">{ohun.restore('ile')}<")
    assert download.path().read_bytes() == expected.encode()

    page.click("#close")
    page.set_input_files("#file", {"name": "a.docx", "mimeType": "text/plain", "buffer": b"x"})
    expect(page.get_by_role("alert")).to_contain_text("a.docx: it is damaged")
    expect(page.locator("#input")).to_have_value("ile")


def test_entities_are_highlighted_and_markup_stays_text(page):
    page.check("#entities")
    write(page, "Ade lo si ilu Ibadan. <img src=x onerror=alert(1)>")
    expect(page.locator("mark[data-label=LOC]")).to_have_text("Ìbàdàn")
    assert page.locator("img").count() == 0


def test_arabic_runs_right_to_left_on_a_phone_in_the_bundled_fonts(page):
    page.set_viewport_size({"width": 320, "height": 640})
    write(page, "ذهب الطالب مع المعلم " * 5, "ara")
    first, second = (page.locator(".word").nth(n).bounding_box()["x"] for n in (0, 1))
    assert first > second
    page.locator(".word").first.click()
    menu = page.locator("#menu").bounding_box()
    assert 0 <= menu["x"] <= 320 - menu["width"]
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    fonts = page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(f => f.status))")
    assert fonts == ["loaded", "loaded"]
