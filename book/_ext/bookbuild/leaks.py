"""Whether a learner's cells lean on the solutions and hidden cells that their notebook lacks.

If one does, the notebook would fail, or give other numbers than the page.
"""

import ast
import dis
from collections.abc import Iterator
from types import CodeType

from nbformat import NotebookNode

from bookbuild.source import Chapter, reaches_learner

_CHANGES_IN_PLACE = {
    *("add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"),
    *("fill", "fit", "fit_transform", "reverse", "set_params", "sort"),
}


def leaks(chapter: Chapter) -> Iterator[tuple[NotebookNode, str]]:
    """Each of the learner's cells with each name that it reads after a hidden cell has set it."""
    hidden: set[str] = set()
    functions: dict[str, set[str]] = {}
    for cell in chapter.cells:
        if cell.cell_type != "code":
            continue
        steps = list(dis.get_instructions(compile(cell.source, chapter.docname, "exec")))
        if not reaches_learner(cell):
            hidden |= {
                step.argval for step in steps if step.opname in ("STORE_NAME", "DELETE_NAME")
            }
            hidden |= _changed_in_place(cell.source)
            continue
        found: set[str] = set()
        for step in steps:
            if step.opname == "STORE_NAME":
                hidden.discard(step.argval)
            elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
                found |= hidden & _reached({step.argval}, functions)
            elif isinstance(code := step.argval, CodeType) and code.co_name.isidentifier():
                functions[code.co_name] = _globals_read(code)
            elif isinstance(code, CodeType):  # a lambda or a comprehension
                found |= hidden & _reached(_globals_read(code), functions)
        yield from ((cell, name) for name in sorted(found))


def _reached(names: set[str], functions: dict[str, set[str]]) -> set[str]:
    """The names, and all that the functions among them read."""
    more = names.union(*(functions.get(name, ()) for name in names))
    return names if more == names else _reached(more, functions)


def _globals_read(code: CodeType) -> set[str]:
    steps = dis.get_instructions(code)
    own = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return own.union(*map(_globals_read, inner))


def _changed_in_place(source: str) -> set[str]:
    names = set()
    for owner in map(_changed_by, ast.walk(ast.parse(source))):
        while isinstance(owner, ast.Attribute | ast.Subscript):
            owner = owner.value
        if isinstance(owner, ast.Name):
            names.add(owner.id)
    return names - {"np", "pd"}  # whose functions of these names return a copy


def _changed_by(node: ast.AST) -> ast.expr | None:
    """The object that this assigns into, or on which it calls a method that alters it."""
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return node.value
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        in_place = any(option.arg == "inplace" for option in node.keywords)
        return node.func.value if in_place or node.func.attr in _CHANGES_IN_PLACE else None
    return None
