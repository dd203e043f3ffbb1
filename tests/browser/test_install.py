"""Installed as users do, outside the checkout and with no Node: ``pytest -m install``."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from .conftest import PRELUDE, STATES
from .lab import Notebook, Server

ROOT = Path(__file__).parents[2]


@pytest.mark.install
def test_a_wheel_and_a_git_url_show_the_explorer(page, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    tools = tmp_path / "env" / "bin"
    for name in ("git", "git-upload-pack"):
        (tools / name).symlink_to(shutil.which(name))
    env = {**os.environ, "PATH": str(tools), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    env.pop("PYTHONPATH", None)
    assert shutil.which("node", path=env["PATH"]) is None

    def pip(*arguments, python=tools / "python"):
        command = [python, "-m", "pip", "--quiet", *map(str, arguments)]
        subprocess.run(command, check=True, env=env, cwd=tmp_path)

    pip("wheel", "--no-deps", ROOT, python=sys.executable)
    wheel = next(tmp_path.glob("factorwidgets-*.whl"))
    for arguments in (
        ["--no-compile", f"{wheel}[lab]"],
        ["--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"],
    ):
        pip("install", *arguments)
        server = Server.lab(tmp_path, python=str(tools / "python"), env=env)
        try:
            notebook = Notebook(page, server, PRELUDE + STATES)
            notebook.run_all().click("switch", "crime")
            assert notebook.value("ex.supplementary") == ["region", "crime"]
            assert notebook.value("fw.__file__").startswith(str(tmp_path))
        finally:
            server.close()
