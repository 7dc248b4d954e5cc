"""Whether a learner's cells lean on the solutions and hidden cells that their notebook lacks.

Names are followed here, in the code, and objects by ``guarding``, as the chapter runs. If neither
finds anything, one run of the chapter is also a run of the notebook.
"""

import ast
import dis
from collections.abc import Iterator
from types import CodeType

from nbformat import NotebookNode

from bookbuild.source import Chapter, reaches_learner


def leaks(chapter: Chapter) -> Iterator[tuple[NotebookNode, str]]:
    """Each cell that a notebook lacks, with each thing that it leaves changed for the learner."""
    for cell, needed in zip(chapter.cells, names_needed(chapter.cells), strict=True):
        found = set(cell.metadata.get("changed_for_learner", []))
        if cell.cell_type == "code" and not reaches_learner(cell):
            found |= needed & _names_set(cell.source)
        yield from ((cell, name) for name in sorted(found))


def names_needed(cells: list[NotebookNode]) -> list[set[str]]:
    """After each cell, the names that the learner's later cells read before they set them."""
    functions: dict[str, set[str]] = {}
    uses = [
        list(_uses(cell.source, functions))
        if cell.cell_type == "code" and reaches_learner(cell)
        else []
        for cell in cells
    ]
    needed: set[str] = set()
    after = []
    for in_cell in reversed(uses):
        after.append(needed)
        for read, stored in reversed(in_cell):
            needed = needed - stored | read
    return after[::-1]


def _uses(source: str, functions: dict[str, set[str]]) -> Iterator[tuple[set[str], set[str]]]:
    """The names that each step reads and sets. ``functions`` gathers what each function reads."""
    for step in dis.get_instructions(compile(source, "cell", "exec")):
        if step.opname == "STORE_NAME":
            yield set(), {step.argval}
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            yield _reached({step.argval}, functions), set()
        elif isinstance(code := step.argval, CodeType) and code.co_name.isidentifier():
            functions[code.co_name] = _globals_read(code)
        elif isinstance(code, CodeType):  # a lambda or a comprehension
            yield _reached(_globals_read(code), functions), set()


def _reached(names: set[str], functions: dict[str, set[str]]) -> set[str]:
    """The names, and all that the functions among them read."""
    more = names.union(*(functions.get(name, ()) for name in names))
    return names if more == names else _reached(more, functions)


def _globals_read(code: CodeType) -> set[str]:
    steps = dis.get_instructions(code)
    own = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return own.union(*map(_globals_read, inner))


def _names_set(source: str) -> set[str]:
    """Those that are bound or deleted, or assigned into, as a module's settings may be."""
    steps = dis.get_instructions(compile(source, "cell", "exec"))
    names = {step.argval for step in steps if step.opname in ("STORE_NAME", "DELETE_NAME")}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            owner = node.value
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            if isinstance(owner, ast.Name):
                names.add(owner.id)
    return names
