"""Search, the menu and solutions, by keyboard and by pointer."""

import pytest
from playwright.sync_api import expect

CHAPTER = "book/risk/01-naive-rule.html"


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


def test_a_solution_unfolds(visit):
    solution = visit(CHAPTER).locator("details.solution").first
    expect(solution.locator("pre").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre").first).to_be_visible()
