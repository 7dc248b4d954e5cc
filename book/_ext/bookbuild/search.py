"""What the search page needs to put teaching first, and to read American spelling.

Both come from the pages themselves, so a new chapter or glossary entry needs nothing here.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

# These overreach ("noise" gives "noize"), which is harmless: what was typed is searched for too.
_TO_AMERICAN = {
    r"ae(?=\w\w)|oe(?=\w{3})": "e",
    r"(?<=\w\w)our": "or",
    r"(?<=\w\w[iy])s(?=e|ing|ation|able)": "z",
    r"(?<=[bt])re(?=s?$)": "er",
    r"(?<=[bt])r(?=ed$|ing$)": "er",
    r"(?<=\w{3}[ae])ll(?=ed|ing|er)": "l",
    r"(?<=fen|cen)ce": "se",
    r"(?<=log)ue": "",
    r"(?<=gram)me(?=s?$)": "",
    r"(?<=judg)e(?=ment)|(?<=^ag)e(?=ing)": "",
    r"^grey": "gray",
    r"^scep": "skep",
    r"^artef": "artif",
}


def setup_search(app: Sphinx) -> None:
    app.connect("html-page-context", _extend_search_page)


def british_spellings(prose: str) -> dict[str, str]:
    """The book's words by their American spelling, where that differs."""
    words = sorted(set(re.findall(r"[a-z]+", prose.lower())))
    return {american: word for word in words if (american := _american(word)) != word}


def lessons(pages: dict[str, nodes.document]) -> Iterator[dict[str, str]]:
    """Each glossary term with each page that its entry links to, and the place on that page."""
    places = {docname: _first_uses(page) for docname, page in pages.items()}
    for term, definition in _glossary_entries(pages.values()):
        for link in definition.findall(addnodes.pending_xref):
            if link["refdomain"] == "doc" and (docname := link["reftarget"]) in pages:
                yield {
                    "term": term,
                    "definition": definition.astext(),
                    "page": docname,
                    **places[docname].get(term.lower(), {}),
                }


def _extend_search_page(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    if pagename != "search":
        return
    pages = {docname: app.env.get_doctree(docname) for docname in sorted(app.env.found_docs)}
    # Raw HTML holds the sliders' pictures, whose encoding would read as thousands of words.
    texts = [text for page in pages.values() for text in page.findall(nodes.Text)]
    prose = " ".join(text for text in texts if "base64," not in text)
    hints = json.dumps({"lessons": list(lessons(pages)), "british": british_spellings(prose)})
    app.add_js_file(None, body="const SEARCH_HINTS = " + hints.replace("<", r"\u003c"))
    app.add_js_file("search.js", loading_method="defer")


def _american(word: str) -> str:
    for british, american in _TO_AMERICAN.items():
        word = re.sub(british, american, word)
    return word


def _glossary_entries(pages: Iterable[nodes.document]) -> Iterator[tuple[str, nodes.Element]]:
    for page in pages:
        for glossary in page.findall(addnodes.glossary):
            for term in glossary.findall(nodes.term):
                yield term.astext(), term.parent[-1]


def _first_uses(page: nodes.document) -> dict[str, dict[str, str]]:
    """The section in which a page first marks each term, or nothing if that is its opening."""
    places: dict[str, dict[str, str]] = {}
    for link in page.findall(addnodes.pending_xref):
        if link["reftype"] != "term":
            continue
        section: nodes.Element = link
        while section.parent and not isinstance(section, nodes.section):
            section = section.parent
        place = {}
        if isinstance(section.parent, nodes.section):
            place = {"heading": section[0].astext(), "anchor": section["ids"][0]}
        places.setdefault(" ".join(link["reftarget"].lower().split()), place)
    return places
