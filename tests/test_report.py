"""What a report says and holds."""

import base64
import gzip
import html
import json
import re

import numpy as np
import pytest

import factorwidgets as fw
from factorwidgets.reports import scenes
from factorwidgets.reports.reading import paragraphs

from .samples import METHODS, fit, sample

STATES, GROUPS = fw.datasets.states(), fw.datasets.groups("states")


def stored(text):
    packed = re.search(r'id="fw-scenes">([^<]*)', text)[1]
    return gzip.decompress(base64.b64decode(packed)).decode()


@pytest.mark.parametrize("method", METHODS)
def test_a_report_is_small_and_the_same_each_time(method, tmp_path):
    analysis = fit(method, sample(method), n_components=2)
    text = analysis.report(tmp_path / "a.html").read_text(encoding="utf-8")
    assert len(text.encode()) < 2e6
    assert analysis.refit().report(tmp_path / "b.html").read_text(encoding="utf-8") == text
    switches = {key.split("|")[0] for key in json.loads(stored(text))["scenes"]}
    assert len(switches) == {"PCA": 32, "CA": 64, "MCA": 8, "FAMD": 9, "MFA": 16}[method]


def test_the_sentences_follow_from_the_numbers():
    mfa = fw.MFA(STATES, GROUPS, supplementary=["region"])
    found = paragraphs(mfa, [0, 1])
    assert "2 axes beat chance" in found["How many axes"]
    assert f"{mfa.eigenvalues['cumulative_percent']['dim2']:.0f}%" in found["How many axes"]
    cor, coord = mfa.columns.cor["dim1"], mfa.rows.coord["dim1"]
    negative, positive = found["Dim 1"].split("positive side")
    assert f"high {cor.idxmin()} (r = {cor.min():.2f})" in negative
    assert f"high {cor.idxmax()} (r = {cor.max():.2f})" in positive
    assert coord.idxmin() in negative
    assert coord.idxmax() in positive
    assert (
        f"most alike are crime and hardship (RV = {mfa.rv.loc['crime', 'hardship']:.2f}"
        in found["Which groups agree"]
    )
    apart = sum(
        ((one - mfa.rows.coord) ** 2).iloc[:, :2].sum(axis=1) for one in mfa.partial_rows.values()
    )
    assert (
        f"about {apart.idxmax()} ({100 * apart.max() / apart.sum():.2g}%)"
        in found["Where the groups differ"]
    )
    noise = fw.PCA(np.random.default_rng(1).normal(size=(50, 6)))
    assert "may be noise" in paragraphs(noise, [0, 1])["How many axes"]


def test_it_holds_no_unshown_column_and_text_stays_text(tmp_path):
    bad = "</script><img src=x onerror=alert(1)>"
    data = STATES.assign(secret="s3cr3t").rename(index={"Hawaii": bad}, columns={"urban": bad})
    mfa = fw.MFA(data, {bad: [bad, "white"], "crime": GROUPS["crime"]}, n_components=2)
    text = mfa.report(tmp_path / "a.html", title=bad).read_text(encoding="utf-8")
    assert bad not in text
    assert html.escape(bad) in text
    for value in ("s3cr3t", "Midwest"):
        assert value not in text + stored(text)
    assert "no value from any other column" in text


def test_the_size_limit_is_kept_and_stated(tmp_path, monkeypatch):
    monkeypatch.setattr(scenes, "SWITCH_BYTES", 90_000)
    text = fw.MFA(STATES, GROUPS).report(tmp_path / "a.html").read_text(encoding="utf-8")
    keys = list(json.loads(stored(text))["scenes"])
    count = len({key.split("|")[0] for key in keys})
    assert sum(key.startswith("1111|") for key in keys) == 20
    assert 1 < count < 16
    assert f"switches work for {count - 1} of 15 changes" in text
