"""Every page, as a reader's browser shows it."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

AUDIT = (Path(__file__).parent / "audit.js").read_text(encoding="utf-8")
LOOKS_PASSED = []


@cache
def parsed(file):
    return BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser")


@cache
def anchors(file):
    return {element["id"] for element in parsed(file).select("[id]")}


def test_internal_links_lead_somewhere(site, path):
    file = site / path
    for link in parsed(file).select("a[href]"):
        parts = urlsplit(link["href"])
        if parts.scheme:
            continue
        target = (file.parent / unquote(parts.path)).resolve() if parts.path else file
        assert target.is_file(), link
        assert target.is_relative_to(site.resolve()), link
        assert not parts.fragment or unquote(parts.fragment) in anchors(target), link


def test_no_markup_shows_through(site, path):
    assert not re.findall(r"\{(?:value|term|ref|quiz)\}|:::|\*\*\w", prose(site / path))


def test_no_page_names_the_folder_it_was_built_in(site, path):
    assert str(site.parents[1]) not in parsed(site / path).get_text()


def prose(file):
    strings = parsed(file).select_one("main, .bd-search-container").find_all(string=True)
    return " ".join(
        text for text in strings if not text.find_parent(["pre", "code", "script", "dt"])
    )


def serious_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = page.evaluate(AUDIT, LOOKS_PASSED)
    LOOKS_PASSED.extend(found["passed"])
    return found["serious"]


def try_sliders_and_quiz_by_keyboard(page):
    for slider in page.locator(".slider").all():
        shown = []
        for key in ["Home", "ArrowRight", "End"]:
            slider.locator("input").press(key)
            picture = slider.locator("img:visible")
            assert picture.get_attribute("alt") == slider.locator("p").text_content()
            shown.append(picture.get_attribute("src"))
        assert shown[0] != shown[1]
        assert shown[0] != shown[2]
    for kind, verdict in [("wrong", "Not quite."), ("right", "Right.")]:
        choice = page.locator(f".quiz details.{kind}").first
        expect(choice.get_by_text(verdict, exact=True)).to_be_hidden()
        choice.locator("summary").press("Enter")
        expect(choice.get_by_text(verdict, exact=True)).to_be_visible()


def test_the_page_is_whole_and_accessible_and_fits_a_phone(visit, path):
    page = visit(path)
    # The unguided review gives no hints, so it has no quiz.
    if Path(path).name[0].isdigit() and path != "book/closing/26-on-your-own.html":
        try_sliders_and_quiz_by_keyboard(page)
    page.evaluate("document.querySelectorAll('article details').forEach(box => box.open = true)")
    assert page.locator("article .math:not(:has(mjx-container))").count() == 0
    assert page.locator("mjx-merror").count() == 0
    for image in page.eval_on_selector_all(
        "article img", "images => images.map(image => [image.alt, image.naturalWidth])"
    ):
        assert len(image[0].split()) >= 4, "a figure lacks alt text"
        assert image[1] > 0, "a figure did not load"

    for theme, width in [("light", 1280), ("dark", 390)]:
        page.set_viewport_size({"width": width, "height": 850})
        page.evaluate(
            """async theme => {
                document.documentElement.dataset.theme = theme;
                await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
                await Promise.allSettled(document.getAnimations().map(each => each.finished));
            }""",
            theme,
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not serious_faults(page), theme


def test_one_pale_word_is_found_among_thousands_that_have_passed(visit):
    page = visit("book/risk/01-naive-rule.html")
    assert not serious_faults(page)
    words = page.locator("article pre span.n:visible")
    words.nth(50).evaluate("word => word.style.color = '#bbb'")
    words.nth(90).evaluate("word => word.closest('.highlight').style.opacity = 0.3")
    for _ in range(2):
        found = serious_faults(page)
        assert {rule for rule, *_ in found} == {"color-contrast"}
        assert {"#bbbbbb" in summary for *_, summary in found} == {True, False}


def test_a_visit_notes_a_missing_file_a_stray_request_and_a_script_error(visit):
    page = visit("genindex.html")
    with page.expect_event("pageerror"):
        page.evaluate("""async () => {
            for (const file of ["gone.png", "/beyond-the-book.png"]) await fetch(file);
            document.head.appendChild(document.createElement("script")).text = "gone()";
        }""")
    assert {fault.split()[0] for fault in visit.faults} == {"missing", "asked", "script"}
    visit.faults.clear()
