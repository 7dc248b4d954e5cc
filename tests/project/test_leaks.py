"""A learner's cells may not lean on a cell that their notebook lacks."""

import pytest
from nbformat.v4 import new_code_cell

from bookbuild.leaks import leaks
from bookbuild.source import Chapter


def leaked(before, hidden, after, tag="solution"):
    cells = [new_code_cell(before), new_code_cell(hidden), new_code_cell(after)]
    cells[1].metadata["tags"] = [tag]
    return [name for _, name in leaks(Chapter("a", cells))]


@pytest.mark.parametrize("tag", ["solution", "remove-cell", "remove-input"])
@pytest.mark.parametrize(
    ("before", "hidden", "after"),
    [
        ("", "x = 1", "x"),
        ("x = ...", "x = 1", "y = x + 1"),
        ("x = ...", "x = 1", "x = x + 1"),
        ("x = 0", "x += 1", "x += 1"),
        ("x = 0", "for x in [1]: pass", "[x * k for k in [1]]"),
        ("x = 0", "del x", "x"),
        ("", "import math as x", "f(lambda: x.pi)"),
        ("def x(): ...", "def x(): return 1", "x()"),
        ("def f(): return [x for _ in 'a']\ndef g(): return f()", "x = 1", "g()"),
        ("class C:\n    def f(self): return x", "x = 1", "C().f()"),
        ("x = {}", "x['a'] = 1", "x['a']"),
        ("x = frame()", "x.loc[0, 'a'] = 1", "x"),
        ("x = frame()", "x.dropna(inplace=True)", "x"),
        ("x = []", "x.append(1)", "x[0]"),
        ("x = Model()", "x.fit(data)", "x.predict(data)"),
    ],
)
def test_a_name_from_a_hidden_cell_is_found(before, hidden, after, tag):
    assert leaked(before, hidden, after, tag) == ["x"]
    assert leaked(before, hidden, after, "hide-input") == []


@pytest.mark.parametrize(
    ("before", "hidden", "after"),
    [
        ("", "x = 1", "x = 2\nx"),
        ("", "x = 1", "for x in [2]: print(x)"),
        ("", "x = 1", "[x for x in [2]]"),
        ("", "x = 1", "def f(x): return x\nf(2)"),
        ("x = [1]", "y = [x for x in x]", "x"),
        ("x = [1]", "y = np.append(x, 2)", "np.mean(x)"),
        ("def f(): return x", "x = 1", "x = 2\nf()"),
    ],
)
def test_a_name_that_the_learner_sets_is_no_leak(before, hidden, after):
    assert leaked(before, hidden, after) == []
