"""Each notebook, run alone. This finds state inside a library, which the build cannot see."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bookbuild.kernels import KERNELS, run_cells
from bookbuild.source import find_chapters, has_tag

CHAPTERS = [chapter for chapter in find_chapters(Path(__file__).parents[2]) if chapter.has_notebook]


@pytest.fixture(scope="module")
def runs(request, notebooks, learner):
    """Run All on each notebook that a selected test asks for, side by side."""

    def run_all(name):
        cells = notebooks[name].cells
        return run_cells(name, [cell.source for cell in cells if cell.cell_type == "code"], learner)

    names = [item.callspec.id for item in request.session.items if "runs" in item.fixturenames]
    with ThreadPoolExecutor(KERNELS) as pool:
        yield {name: pool.submit(run_all, name) for name in names}


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_run_all_works_untouched_and_says_what_is_still_to_do(runs, chapter):
    outputs = [output for cell in runs[chapter.name].result() for output in cell]
    texts = [output.get("data", {}).get("text/plain", "") for output in outputs]
    checks = sum(has_tag(cell, "check") for cell in chapter.cells)
    assert sum(text.startswith("Still to do") for text in texts) == checks
    errors = [output.text for output in outputs if output.get("name") == "stderr"]
    assert len(errors) <= sum(has_tag(cell, "shows-warning") for cell in chapter.cells), errors
