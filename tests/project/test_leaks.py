"""A learner's cells may not lean on a cell that their notebook lacks."""

import warnings

import pytest
from nbformat.v4 import new_code_cell

from bookbuild.leaks import leaks
from bookbuild.source import Chapter
from guarding import Guard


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
        ("import matplotlib as x", "x.rcParams['font.size'] = 9", "x.use('agg')"),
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


OBJECTS = """
import numpy as np, pandas as pd, xarray as xr
from sklearn.linear_model import LinearRegression
rng, items, array = np.random.default_rng(0), [], np.zeros((300, 300), order="F")
frame = pd.DataFrame({"a": [1.0, None]})
draws = xr.Dataset({"a": ("draw", [1.0, 2.0])}, {"draw": [0, 1]})
model, rules = LinearRegression(), {"same": lambda x: x}
def noisy(): return rng.random()
"""


@pytest.mark.parametrize(
    ("hidden", "changed"),
    [
        ("noisy()", ["rng"]),
        ("frame.sample(random_state=rng)", ["rng"]),
        ("alias = items; alias.append(1)", ["items"]),
        ("np.add(array, 1e-300, out=array)", ["array"]),
        ("frame.pop('a')", ["frame"]),
        ("draws.a.values.fill(0)", ["draws"]),
        ("model.fit([[0], [1]], [0, 1])", ["model"]),
        ("rules.update(same=lambda x: -x)", ["rules"]),
        ("import warnings; warnings.simplefilter('ignore')", ["the warning filters"]),
        ("__import__('pathlib').Path('mine.csv').unlink()", ["mine.csv"]),
        ("frame.a.mean(), frame.loc[0], draws.sel(draw=1).attrs, draws.attrs, array.T", []),
    ],
)
def test_a_guard_sees_what_has_changed_and_no_more(tmp_path, monkeypatch, hidden, changed):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").touch()
    exec(OBJECTS, namespace := {})
    with warnings.catch_warnings():
        guard = Guard(namespace, [name for name in namespace if not name.startswith("_")])
        exec(hidden, namespace)
        assert guard.changed() == changed


def test_a_guard_vouches_for_no_generator_and_leaves_no_new_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guard = Guard({"lazy": (k for k in [1])}, ["lazy"])
    (tmp_path / "answers.csv").touch()
    assert guard.changed() == ["lazy"]
    assert not list(tmp_path.iterdir())


def test_a_guard_removes_nothing_from_a_folder_that_a_hidden_cell_moves_to(tmp_path, monkeypatch):
    for name in ["start", "other"]:
        (tmp_path / name).mkdir()
    (tmp_path / "other/mine.csv").touch()
    monkeypatch.chdir(tmp_path / "start")
    guard = Guard({}, [])
    monkeypatch.chdir(tmp_path / "other")
    guard.changed()
    assert (tmp_path / "other/mine.csv").exists()
