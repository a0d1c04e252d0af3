"""Builds a wheel from the sources alone, and uses it away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILT = shutil.ignore_patterns("dist", "lib", "node_modules", "__pycache__")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def build_wheel(uv, folder):
    sources = folder / "sources"
    for name in ("evo_jupyter", "kernel_tools", "labextension"):
        shutil.copytree(ROOT / name, sources / name, ignore=BUILT)
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, sources)
    run(uv, "build", "--python", sys.executable, "--out-dir", folder, sources)
    shutil.rmtree(sources)
    return next(folder.glob("*.whl"))


def test_a_wheel_answers_and_brings_its_extension(tmp_path):
    uv = shutil.which("uv")
    if uv is None and not os.environ.get("CI"):
        pytest.skip("building the wheel needs uv on PATH")
    wheel = build_wheel(uv, tmp_path)

    home = tmp_path / "venv"
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    scripts = Path(paths["scripts"])
    run(uv, "venv", "--python", sys.executable, home)
    run(uv, "pip", "install", "--python", home, "--no-deps", wheel)
    # Borrows the dependencies. The checkout stays out, since a .pth file there is not read.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    listed = run(scripts / "python", "-m", "jupyterlab.labextensions", "list", cwd=tmp_path)
    assert str(home / "share" / "jupyter" / "labextensions") in listed
    assert "OK" in next(line for line in listed.splitlines() if "evo-jupyter v" in line)

    (tmp_path / "orders.csv").write_text("order_id,amount\n1,10\n2,32\n")
    question = "What is the total amount?"
    printed = run(scripts / "evo-jupyter", "ask", question, "orders.csv", "--json", cwd=tmp_path)
    assert json.loads(printed)["rows"] == [[42]]
