"""Search, the menu, sliders and quizzes, by keyboard and by pointer."""

import pytest
from playwright.sync_api import expect

from bookbuild import moved

CHAPTER = "book/risk/01-naive-rule.html"
expect.set_options(timeout=60_000)


def test_the_root_leads_to_the_landing_page(visit, address):
    page = visit(CHAPTER)
    page.goto(address, wait_until="commit")
    expect(page.locator("article h1")).to_contain_text("Beyond the Score")


def test_search_finds_a_chapter(visit):
    page = visit(CHAPTER)
    page.keyboard.press("Control+k")
    page.keyboard.type("rebalancing")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("Risks you can believe")


@pytest.mark.parametrize("by_keyboard", [True, False])
def test_the_menu_opens_on_a_phone(visit, by_keyboard):
    page = visit(CHAPTER, width=390)
    link = page.locator(".bd-sidenav").get_by_text("2. What the ROC curve cannot see")
    expect(link).not_to_be_in_viewport()
    button = page.locator(".primary-toggle:visible")
    button.press("Enter") if by_keyboard else button.click()
    link.press("Enter") if by_keyboard else link.click()
    expect(page.locator("article h1")).to_contain_text("ROC curve")


def test_every_slider_and_quiz_answers_the_keyboard(visit, site):
    pages = [page.relative_to(site).as_posix() for page in site.glob("book/*/[0-9]*.html")]
    # The unguided review gives no hints, so it has no quiz.
    pages.remove("book/closing/26-on-your-own.html")
    for path in set(pages) - {f"{old}.html" for old in moved.PAGES}:
        page = visit(path)
        for slider in page.locator(".slider").all():
            shown = []
            for key in ["Home", "ArrowRight", "End"]:
                slider.locator("input").press(key)
                picture = slider.locator("img:visible")
                assert picture.get_attribute("alt") == slider.locator("p").text_content()
                shown.append(picture.get_attribute("src"))
            assert shown[0] != shown[1], path
            assert shown[0] != shown[2], path
        for kind, verdict in [("wrong", "Not quite."), ("right", "Right.")]:
            choice = page.locator(f".quiz details.{kind}").first
            expect(choice.get_by_text(verdict, exact=True)).to_be_hidden()
            choice.locator("summary").press("Enter")
            expect(choice.get_by_text(verdict, exact=True)).to_be_visible()


def test_a_solution_unfolds(visit):
    solution = visit(CHAPTER).locator("details.solution").first
    expect(solution.locator("pre").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre").first).to_be_visible()
