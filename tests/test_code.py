"""What was given by label is still found by label when the code runs on a reordered table."""

import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

from .samples import NUMBERS, close, table
from .test_explorer import rerun

INDEXES = {
    "default": pd.RangeIndex(40),
    "text": pd.Index([f"it's {n}" for n in range(40)]),
    "dates": pd.date_range("2020-03-01", periods=40, tz="Europe/Paris"),
    "fractions": pd.Index(np.arange(40) / 4),
    "pairs": pd.MultiIndex.from_product([list("ab"), range(20)]),
}


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
@pytest.mark.parametrize("option", ["weights", "freq_weights"])
def test_weights_masks_and_selections(index, option):
    data = table().set_axis(index)
    weights, numbers = data["a0"] + 1, data[NUMBERS]
    pca = fw.PCA(numbers, supplementary_rows=data["x0"] > 1, **{option: weights[::-1]})
    explorer = pca.explore(selection=data["x1"] > 0.5)
    analysis, again = rerun(explorer, numbers.sort_values("x2"))
    close(analysis.eigenvalues, pca.eigenvalues)
    assert set(again.selection) == set(explorer.selection)


def test_weights_of_records():
    data = table(n=200)
    answers, weights = data[["q0", "q1"]], data["x0"].abs()
    shuffled = answers.sample(frac=1, random_state=0)
    ca = fw.CA.from_records(answers, "q0", "q1", weights=weights)
    close(rerun(ca.explorer, shuffled)[0].chi2, ca.chi2)
    model = fw.LogLinear(answers, ["q0", "q1"], weights=weights)
    again = rerun(model.explorer, shuffled)[0]
    close([again.g2, again.p_value], [model.g2, model.p_value])


def test_repeated_labels_are_never_matched_by_position_in_silence():
    data = table()[NUMBERS].set_axis(list("ab") * 20)
    pca = fw.PCA(data, weights=data["x0"].abs())
    close(rerun(pca.explorer, data)[0].eigenvalues, pca.eigenvalues)
    with pytest.raises(fw.InputError, match="repeats row labels"):
        rerun(pca.explorer, data.sort_index())
