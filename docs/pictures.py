"""Screenshots for the README and the docs, from real JupyterLab: ``python -m docs.pictures``."""

import tempfile
from pathlib import Path

from tests.browser import lab

IMAGES = Path(__file__).parent / "images"
STATES = "fw.MFA(fw.datasets.states(), fw.datasets.groups('states'), supplementary=['region'])"
SURVEY = "fw.datasets.election()[['party', 'self_placement', 'clinton_placement', 'vote']]"


def take(notebook):
    def save(widget, name):
        notebook.page.mouse.move(0, 0)
        notebook.page.wait_for_timeout(800)
        widget.root.screenshot(path=IMAGES / f"{name}.png")

    notebook.run(f"import sys; sys.path.insert(0, {str(IMAGES.parents[1])!r})")
    notebook.run("import factorwidgets as fw; from benchmarks import tables")
    widget = notebook.show(STATES)
    save(widget, "explorer")
    widget.click("switch", "crime")
    widget.pick("rows", "Mississippi")
    widget.click("tab", "Selection")
    save(widget, "selection")
    save(notebook.show("fw.MCA(tables.answers(1_000_000, 12)).explore(color='q0')"), "million")
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    notebook.page.wait_for_timeout(2000)
    save(notebook.show(f"fw.MCA({SURVEY}, supplementary=['vote']).explore(join=True)"), "mca-dark")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, lab.chromium() as browser:
        server = lab.Server.lab(folder)
        try:
            take(lab.Notebook(lab.open_page(browser, 1220, 1500), server, ""))
        finally:
            server.close()
