"""From a click to the first repaint, in real JupyterLab: ``python -m benchmarks.click``.

The peer refits with prince and redraws four like panels in an ``altair.JupyterChart``. Both are
timed in the page, from the click until the canvas shows the new map.
"""

import statistics
import tempfile
from pathlib import Path

from tests.browser import lab

from .timing import header, line, seconds

SETUP = f"""
import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})
import altair as alt, ipywidgets, pandas as pd, prince, factorwidgets as fw
from benchmarks import tables
data, groups = fw.datasets.states(), fw.datasets.groups("states")
del groups["region"]
"""
PEER = """
def panels(off):
    mfa = prince.MFA(n_components=5).fit(data, groups=groups, supplementary_groups=off)
    def tidy(table):
        return table.iloc[:, :2].set_axis(["x", "y"], axis=1).rename_axis("name").reset_index()
    def scatter(table, size):
        base = alt.Chart(table, width=size, height=size).encode(x="x", y="y", tooltip="name")
        return base.mark_point() + base.mark_text(dx=6, align="left").encode(text="name")
    rows = mfa.row_coordinates(data)
    cor = pd.concat([data.select_dtypes("number").corrwith(rows[k]) for k in (0, 1)], axis=1)
    inertia = pd.DataFrame({g: (cor.loc[c] ** 2).sum() / mfa[g].eigenvalues_[0]
                            for g, c in groups.items() if g not in off}).T
    shares = pd.DataFrame({"dim": range(5), "percent": mfa.percentage_of_variance_})
    scree = alt.Chart(shares, width=200, height=180).mark_bar().encode(x="dim:O", y="percent")
    return (scatter(tidy(rows), 380) | scatter(tidy(cor), 380)) & (scatter(tidy(inertia), 180) | scree)

alt.JupyterChart.enable_offline()
chart = alt.JupyterChart(panels([]), embed_options={"renderer": "canvas"})
switch = ipywidgets.Checkbox(True, description="crime")
switch.observe(lambda c: setattr(chart, "chart", panels([] if c.new else ["crime"])), "value")
ipywidgets.VBox([switch, chart])
"""
# Drawing text on a canvas shows that it is being repainted, whoever does it.
TIME_CLICK = """async (control) => {
    const draw = CanvasRenderingContext2D.prototype.fillText;
    const start = performance.now();
    await new Promise((painted) => {
        CanvasRenderingContext2D.prototype.fillText = function (...text) {
            draw.apply(this, text);
            painted();
        };
        control.click();
    });
    CanvasRenderingContext2D.prototype.fillText = draw;
    await new Promise((done) => requestAnimationFrame(() => done()));
    return (performance.now() - start) / 1000;
}"""


def median_click(notebook, controls):
    times = []
    for turn in range(12):
        notebook.page.wait_for_timeout(900)
        times.append(controls[turn % len(controls)].evaluate(TIME_CLICK))
    return statistics.median(times[2:])


def main(notebook):
    notebook.run(SETUP)
    widget = notebook.show("fw.MFA(data, groups)")
    small = median_click(notebook, [widget.find("switch", "crime")])
    line("explorer, MFA of 50 × 7", seconds(small), "1×")

    widget = notebook.show("fw.MCA(tables.answers(1_000_000, 30))")
    large = median_click(notebook, [widget.find("switch", f"q{k}") for k in range(12)])
    line("explorer, MCA of 1,000,000 × 30", seconds(large), f"{large / small:.1f}×")

    notebook.replace(PEER)
    notebook.command("notebook:run-all-cells")
    notebook.page.locator(".vega-embed canvas").wait_for()
    peer = median_click(notebook, [notebook.page.get_by_role("checkbox", name="crime")])
    line("prince and JupyterChart, MFA of 50 × 7", seconds(peer), f"{peer / small:.1f}×")


if __name__ == "__main__":
    header(["jupyterlab", "altair", "prince"], "click on", "median to first repaint", "relative")
    with tempfile.TemporaryDirectory() as folder, lab.chromium() as browser:
        server = lab.Server.lab(folder)
        try:
            main(lab.Notebook(lab.open_page(browser), server, ""))
        finally:
            server.close()
