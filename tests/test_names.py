"""What names the rows, and what must not leave the table."""

import html

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

from .samples import SPARE, every_method, fit, noted, same_map, same_results, sample

ADDRESSES = [f"user{k}@private.example" for k in range(40)]


def report(analysis, tmp_path):
    return html.unescape(analysis.report(tmp_path / "report.html").read_text(encoding="utf-8"))


def addressed(method):
    data = sample(method).reset_index(drop=True).assign(email=ADDRESSES)
    data.iloc[3, :-1] = np.nan  # so that a note names a row
    return data


@every_method
def test_no_column_names_the_rows_unless_asked(method):
    analysis = fit(method, addressed(method))
    assert noted(analysis, "pass row_labels='email'")
    assert "private" not in f"{analysis.plot.rows().to_dict()}{analysis.summary()}"

    named = analysis.refit(row_labels="email")
    same_results(named, analysis)
    assert named.notes == fit(method, addressed(method), row_labels="email").notes
    assert not noted(named, "'email'")
    assert noted(named, "Set aside", ADDRESSES[3])
    assert "@private.example" in str(
        named.refit(supplementary=[SPARE[method][0]]).plot.rows().to_dict()
    )
    assert "row_labels='email'" in named.explore().code()
    assert named.refit(row_labels=None).notes == analysis.notes


def test_a_report_holds_no_unused_value(tmp_path):
    data = addressed("MFA")
    data["q0"] = pd.Categorical(data["q0"], categories=["a", "b", "private client"])
    assert "private" not in report(fit("MFA", data), tmp_path)
    records = data.set_index("email")
    assert "private" not in report(fw.CA.from_records(records, "q1", "q2"), tmp_path)


def test_labels_choose_rows_and_are_not_analysed():
    data = sample("FAMD").reset_index(drop=True).assign(code=np.arange(40) * 7 + 100.0)
    data.loc[5, "code"] = np.nan
    famd = fw.FAMD(data, row_labels="code", supplementary_rows=[107])
    same_map(famd, fw.FAMD(data.drop(columns="code"), supplementary_rows=[1]))
    assert famd.solution.prepared.source.row_names[4:7].tolist() == [128, 5, 142]
    assert "code" in fw.FAMD(data, row_labels="code", numeric=["code"]).columns.coord.index
    for given, words in (("cod", "Did you mean 'code'"), (list(range(40)), "name of a column")):
        with pytest.raises(fw.InputError, match=words):
            fw.FAMD(data, row_labels=given)
    with pytest.raises(fw.InputError, match="pass row_labels='email'"):
        fw.PCA(addressed("PCA"), supplementary_rows=[ADDRESSES[0]])


def test_labels_on_a_dask_frame():
    with dask.config.set(scheduler="synchronous"):
        lazy = fw.PCA(dd.from_pandas(addressed("PCA"), 3), row_labels="email")
        assert ADDRESSES[7] in str(lazy.plot.rows().to_dict())
