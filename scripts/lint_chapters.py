"""Run ruff over the code in the book's chapters, which it cannot read in their MyST form."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "book" / "_ext"))

from bookbuild.source import Chapter, find_chapters  # noqa: E402

# The page is 80 columns wide. Strings, which the formatter cannot break, may run on.
SETTINGS = [
    str(ROOT / "pyproject.toml"),
    "line-length = 80",
    "lint.pycodestyle.max-line-length = 100",
    "lint.isort.known-first-party = ['companion']",
]


def ruff(folder: Path, *arguments: str) -> bool:
    options = ["--quiet", "--no-cache", *(f"--config={setting}" for setting in SETTINGS)]
    run = subprocess.run([sys.executable, "-m", "ruff", *arguments, *options], cwd=folder)
    return run.returncode == 0


def write_code(cells: list[NotebookNode], path: Path) -> None:
    code = [new_code_cell(cell.source) for cell in cells if cell.cell_type == "code"]
    nbformat.write(new_notebook(cells=code), path)


def copy_back(chapter: Chapter, tidied: Path) -> None:
    path = ROOT / f"{chapter.docname}.md"
    text = path.read_text(encoding="utf-8")
    code = [cell for cell in chapter.cells if cell.cell_type == "code"]
    for old, new in zip(code, nbformat.read(tidied, as_version=4).cells, strict=True):
        text = text.replace(f"\n{old.source}\n```", f"\n{new.source}\n```")
    path.write_text(text, encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="format the chapters in place")
    fix = parser.parse_args().fix
    chapters = find_chapters(ROOT)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for chapter in chapters:
            write_code(chapter.cells, folder / f"{chapter.name}.ipynb")
        passed = [
            ruff(folder, "format") if fix else ruff(folder, "format", "--diff"),
            ruff(folder, "check"),
        ]
        if fix:
            for chapter in chapters:
                copy_back(chapter, folder / f"{chapter.name}.ipynb")
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
