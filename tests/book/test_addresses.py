"""Every address that a release had still leads to its content."""

import re
from pathlib import Path

import pytest

from bookbuild import moved

LINES = (Path(__file__).parent / "released-addresses.txt").read_text().splitlines()[1:]
RELEASED = {page: anchors for page, *anchors in map(str.split, LINES)}


@pytest.mark.parametrize("released", RELEASED)
def test_a_released_heading_is_there_or_the_browser_is_led_to_it(site, visit, released):
    present = re.findall(r' id="([^"]+)"', (site / released).read_text(encoding="utf-8"))
    gone = [anchor for anchor in RELEASED[released] if anchor not in present]
    if new := moved.PAGES.get(released.removesuffix(".html")):
        # One visit shows that the anchor is passed on, so the others need only exist.
        text = (site / f"{new}.html").read_text(encoding="utf-8")
        gone = [gone[-1], *(anchor for anchor in gone if f' id="{anchor}"' not in text)]
    for anchor in gone:
        page = visit(f"{released}#{anchor}", forwarded=True)
        assert page.locator("article :target").count() == 1, anchor


@pytest.mark.parametrize(("old", "new"), moved.PAGES.items())
def test_a_renamed_notebook_is_also_at_its_old_address(site, old, new):
    was, now = (site / "notebooks" / f"{Path(name).name}.ipynb" for name in (old, new))
    assert was.read_bytes() == now.read_bytes()
