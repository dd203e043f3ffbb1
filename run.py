"""Set up a private environment in .venv, then open the tour or run the tests.

python run.py tour [JupyterLab's options]
python run.py test [pytest's options]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
COMMANDS = {
    "tour": ("lab", ["jupyterlab", "notebooks/00-tour.ipynb"]),
    "test": ("test", ["pytest"]),
}


def install(extra: str) -> None:
    """Once for each version of pyproject.toml, so that later runs need no network."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    done = ROOT / ".venv" / f"installed-{extra}-{digest}"
    if not done.exists():
        venv.create(ROOT / ".venv", with_pip=True)
        command = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]"]
        print("Installing into .venv, which takes a minute or two...", flush=True)
        subprocess.run(command, cwd=ROOT, check=True)
        done.touch()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    extra, module = COMMANDS[sys.argv[1]]
    install(extra)
    sys.exit(subprocess.call([PYTHON, "-m", *module, *sys.argv[2:]], cwd=ROOT))
