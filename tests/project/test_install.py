"""The package works away from the checkout, with only what it declares."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
USE = """
from companion import acuity, iol, risk

assert "site-packages" in risk.__file__
assert len(risk.nhanes()) == 13_863
assert len(iol.simulate_cohort().test) == 1003
try:
    acuity.fit_hierarchical(acuity.simulate_study().trials, engine="pymc")
except ModuleNotFoundError as error:
    print(error)
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """One place for both routes, so that Python compiles the dependencies once."""
    return tmp_path_factory.mktemp("tools")


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_has_its_command_and_data_but_no_extra(
    tmp_path, monkeypatch, tools, route
):
    uv, source = find_uv_bin(), tmp_path / "source"
    shutil.copytree(
        ROOT / "companion", source / "companion", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ["pyproject.toml", "uv.lock", "README.md", "LICENSE", ".gitignore"]:
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        run(uv, "build", "--wheel", cwd=source)
        (package,) = source.glob("dist/*.whl")
    else:
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for step in [["init"], ["add", "."], [*author, "commit", "--message", "Test"]]:
            run("git", *step, cwd=source)
        package = f"git+{source.as_uri()}"
    locked = tmp_path / "locked.txt"
    locked.write_text(run(uv, "export", "--frozen", "--no-emit-project", "--no-hashes", cwd=source))
    monkeypatch.setenv("UV_TOOL_DIR", str(tools))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))
    install = ["tool", "install", "--python", sys.executable, "--constraints", locked, package]
    run(uv, *install, "--reinstall-package", "beyond-the-score", cwd=tmp_path)
    command = tmp_path / "bin" / "beyond-the-score"
    run(command, "example", "risk", cwd=tmp_path)
    assert "The AUC is" in run(command, "risk", "example-risk.csv", cwd=tmp_path)
    scripts = "Scripts" if os.name == "nt" else "bin"
    python = tools / "beyond-the-score" / scripts / "python"
    assert 'pip install ".[pymc]"' in run(python, "-I", "-c", USE, cwd=tmp_path)


@pytest.mark.parametrize("part", ["risk", "iol", "acuity"])
def test_a_part_loads_no_other_part_and_no_extra(tmp_path, part):
    def loaded_by(code):
        return set(run(sys.executable, "-c", f"{code}; print(*sys.modules)", cwd=tmp_path).split())

    others = {f"companion.{name}" for name in {"risk", "iol", "acuity", "teaching"} - {part}}
    everything = loaded_by(f"import sys; from companion.{part} import *")
    assert not everything & {"pymc", "xgboost", "sphinx", "matplotlib.pyplot", *others}
    assert "companion.reports" not in loaded_by(f"import sys, companion.{part}")
