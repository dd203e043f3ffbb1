"""An analysis holds its table once, gives it back whole, and needs nothing more for each row."""

import decimal
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import factorwidgets as fw

from .samples import COUNTS, GROUPS, NUMBERS, close, fit, same_results, sample, table

NUMBER_TYPES = ["float64", "float32", "float16", "longdouble", "int8", "uint64", "Int32", "Float32"]
NUMBER_TYPES += ["int64[pyarrow]", "float[pyarrow]", object, pd.SparseDtype(float, 0)]
TEXT_TYPES = ["str", "string[python]", "string[pyarrow]", "category", object]
TEXT_TYPES += [pd.ArrowDtype(pa.string()), pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))]


def awkward():
    """Every kind of column, with values that a float or a level code alone would lose."""
    base, steps = table(), np.arange(40)
    columns = {f"n{j}": (steps * (j + 3) % 41).astype(float) for j in range(len(NUMBER_TYPES))}
    data = pd.DataFrame(columns, base.index).astype(dict(zip(columns, NUMBER_TYPES, strict=True)))
    for j, dtype in enumerate(TEXT_TYPES):
        data[f"t{j}"] = base["q2"].astype(object).astype(dtype)
    return data.assign(
        huge=2**60 + steps**3 * 1001,
        precise=[decimal.Decimal(int(step) ** 2) / 3 for step in steps],
        rounded=np.float32(0.1) + (steps % 2).astype(np.float32) * np.float32(1e-8),
        spaced=base["q1"].where(steps % 3 > 0, " " + base["q1"]),
        mixed=pd.Series([1, True, 1.0, "1", "b"] * 8, base.index, object),
        flag=steps % 2 == 0,
        maybe=pd.array(steps % 3 == 0, "boolean"),
        grade=pd.Categorical(steps % 3, [2, 7, 0, 1], ordered=True),
        day=pd.date_range("2020-01-01", periods=40, tz="UTC"),
        name=[f"person {step}" for step in steps],
    )


@pytest.mark.parametrize("as_levels", [[], ["n1", "n4", "n6", "n8", "n11", "huge", "day"]])
def test_the_table_comes_back_as_it_was(as_levels):
    data = awkward()
    famd = fw.FAMD(data, categorical=["mixed", *as_levels])
    for analysis in (famd, pickle.loads(pickle.dumps(famd))):
        pd.testing.assert_frame_equal(analysis.completed, data, check_exact=True)
        assert list(map(type, analysis.completed["mixed"])) == list(map(type, data["mixed"]))
    other = {"categorical": ["mixed", "n5"], "numeric": ["flag", "grade"]}
    same_results(famd.refit(**other), fw.FAMD(data, **other), skip=["describe"])


def test_gaps_in_rows_set_aside_come_back_too():
    data = awkward().drop(columns=["n3", "n4", "n5", "n11", "huge", "precise", "flag"])
    data = data.reindex([*data.index, "blank"])
    completed = fw.FAMD(data, categorical=["mixed", "n6"]).completed
    pd.testing.assert_frame_equal(completed, data, check_exact=True, check_dtype=False)


@pytest.mark.parametrize("filled", [0.05, 3])
@pytest.mark.parametrize("order", "CF")
def test_counts_come_back_as_they_were(filled, order):
    counts = np.random.default_rng(0).poisson(filled, (4_000, 300))
    data = pd.DataFrame(np.asarray(counts, order=order), copy=False)
    pd.testing.assert_frame_equal(fw.CA(data).completed, data)


@pytest.mark.parametrize("method", ["PCA", "CA", "MCA", "FAMD", "MFA"])
def test_writing_into_the_callers_own_arrays_changes_nothing(method):
    base = table()
    values = base[NUMBERS + COUNTS].to_numpy(float, copy=True)
    codes = [base[name].astype("category").array.copy() for name in ("q0", "q1", "q2")]
    columns = dict(zip(NUMBERS + COUNTS + ["q0", "q1", "q2"], [*values.T, *codes], strict=True))
    labels, unused = np.arange(100, 140), np.array(base["q0"], dtype=object)
    data = pd.DataFrame({name: columns[name] for name in sample(method)}, copy=False)
    data.index, data["unused"] = pd.Index(labels, copy=False), unused
    before = data.copy()
    before.index = pd.Index(labels.copy())
    analysis = fit(method, data)
    values[:], labels[:], unused[:] = 1, 0, "z"
    for column in codes:
        column[:] = "a"
    assert not data.iloc[:, 0].equals(before.iloc[:, 0])
    pd.testing.assert_frame_equal(analysis.completed, before)
    same_results(analysis, fit(method, before))


def peak_beyond_the_table(method, data, options):
    tracemalloc.start()
    getattr(fw, method)(data, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak - data.memory_usage().sum()


@pytest.mark.parametrize("method", ["PCA", "MCA", "FAMD", "MFA"])
@pytest.mark.parametrize("numbers", ["float64", "int64"])
def test_a_fit_needs_no_memory_for_each_row_beyond_one_copy(method, numbers):
    from threadpoolctl import threadpool_limits

    few = sample(method, n=1_000).reset_index(drop=True)
    few = few.astype({name: numbers if name in NUMBERS else "category" for name in few})
    few = few.iloc[:, np.random.default_rng(0).permutation(few.shape[1])]
    options = {"groups": GROUPS} if method == "MFA" else {}
    with threadpool_limits(1):  # or the peak depends on how threads overlap
        short, long = (
            peak_beyond_the_table(
                method, few.take(np.arange(n) % 1_000).set_axis(range(n)), options
            )
            for n in (1_200_000, 3_600_000)
        )
    assert (long - short) / 2_400_000 < 0.5  # bytes a row


@pytest.mark.parametrize("dtype", ["int64", "float32", "str", "string", object, bool, "category"])
def test_the_columns_of_a_wide_table_keep_their_own_levels(dtype, monkeypatch):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        rng.integers(rng.integers(2, 5, 80), size=(30, 80)) * rng.integers(1, 3, 80)
    )
    if dtype in ("str", "string", object):
        data = data.map("answer {}".format)
    data = data.astype(dtype)
    whole = fw.MCA(data)
    pd.testing.assert_frame_equal(whole.completed, data)
    if dtype not in ("int64", bool):
        data = data.mask(rng.random(data.shape) < 0.03)
    together = fw.MCA(data)
    monkeypatch.setattr("factorwidgets.tables.source.factorize_together", lambda _: [])
    same_results(together, fw.MCA(data))


def test_single_precision_rows_project_alike_in_any_batch():
    data = (sample("PCA") / 4 + 1e6).astype("float32")
    pca, alike = fw.PCA(data), data.sort_values("x0").index[18:24]
    assert 0 < np.ptp(data.loc[alike, "x0"]) < 0.4  # no more than rounding, at that size
    close(pca.project(data.loc[alike]), pca.rows.coord.loc[alike])


def test_records_and_models_do_not_follow_the_callers_frame():
    data = sample("MCA").astype("category")
    ca, model = fw.CA.from_records(data, "q1", "q2"), fw.LogLinear(data, [["q1"], ["q2"]])
    for name in data:
        data[name].array[:20] = "a"
    assert not data.equals(sample("MCA").astype("category"))
    same_results(ca.refit(missing="drop"), fw.CA.from_records(sample("MCA"), "q1", "q2"))
    margins = [["q0"], ["q1"]]
    close(model.refit(margins=margins).g2, fw.LogLinear(sample("MCA"), margins).g2)
