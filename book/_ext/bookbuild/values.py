"""The ``{value}`` role, which puts a result of the run into prose, captions and alt text."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode

from bookbuild.source import figure_text

# {value}`model.error_rate:.0%` is an expression and, as in an f-string, an optional format.
_ROLE = re.compile(r"\{value\}`([^`]+?)(?::([+,.\d]*[defg%]?))?`")


def value_code(cell: NotebookNode) -> str:
    """Code that displays the values a cell quotes, or nothing if it quotes none."""
    texts = [cell.source] if cell.cell_type == "markdown" else figure_text(cell)
    calls = [
        f"    _format_value(({expression}), {spec!r}),\n"
        for text in texts
        for expression, spec in _ROLE.findall(text)
    ]
    shown = f"_display({{'application/json': [\n{''.join(calls)}]}}, raw=True)"
    return f"from companion.teaching import format_value as _format_value\n{shown}" if calls else ""


def insert_values(cell: NotebookNode, values: Iterator[str]) -> None:
    """Put ``values`` in place of the roles, in the order in which `value_code` listed them."""

    def filled(text: str) -> str:
        return _ROLE.sub(lambda _: next(values), text)

    if cell.cell_type == "markdown":
        cell.source = filled(cell.source)
        return
    for group, field in [("figure", "caption"), ("image", "alt")]:
        options = cell.metadata["mystnb"].get(group, {})
        options[field] = filled(options.get(field, ""))
