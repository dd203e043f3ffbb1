"""Growth with the rows, sparse counts, and Dask: ``python -m benchmarks.scale``."""

import tempfile
import time
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import numpy as np
from dask.distributed import Client, LocalCluster
from scipy import sparse

import factorwidgets as fw

from . import tables
from .timing import best_time, header, line, megabytes, peak_memory, seconds


def measured(name, call, remark=lambda elapsed, peak: ""):
    elapsed, peak = best_time(call)[0], peak_memory(call)
    line(name, seconds(elapsed), megabytes(peak), remark(elapsed, peak))
    return elapsed, peak


def growth(method, make, **options):
    small, large = make(200_000), make(2_000_000)
    fit = partial(getattr(fw, method), **options)
    if method == "MFA":
        fit = partial(fit, groups=tables.split(small, 4))
    what = f"{large.shape[1]} columns" + ", weights" * bool(options)
    before = measured(f"{method}, 200,000 rows, {what}", lambda: fit(small).rows.coord)
    beyond = [peak_memory(partial(fit, one)) - one.memory_usage().sum() for one in (small, large)]

    def remark(elapsed, peak):
        growth = f"{elapsed / before[0]:.1f}× the time, {peak / before[1]:.1f}× the memory"
        return f"{growth}; beyond its copy, the fit takes {' then '.join(map(megabytes, beyond))}"

    measured(f"{method}, 2,000,000 rows", lambda: fit(large).rows.coord, remark)


def bare_product():
    data = tables.numbers(200_000, 200)
    values = data.to_numpy()
    product = best_time(lambda: values.T @ values)[0]
    name = "PCA, 200,000 × 200"
    measured(name, lambda: fw.PCA(data).rows.coord, lambda t, _: f"{t / product:.1f}× `X.T @ X`")


def documents(n=100_000, words=20_000, each=20):
    """Each row draws half its words from one of eight topics."""
    rng = np.random.default_rng(0)
    topic = rng.choice(8, n, p=np.arange(1, 9) / 36).repeat(each)
    own = topic * (words // 8) + rng.integers(words // 8, size=n * each)
    shares = 0.3 + topic / 20
    drawn = np.where(rng.random(n * each) < shares, own, rng.integers(words, size=n * each))
    return sparse.csr_array((np.ones(n * each), (np.arange(n).repeat(each), drawn)))


def sparse_counts():
    counts = documents()
    measured("CA, sparse 100,000 × 20,000, 0.1% filled", lambda: fw.CA(counts).rows.coord)
    both = {"words": counts, "numbers": tables.numbers(100_000, 5)}
    measured("MFA of the same and 5 numbers", lambda: fw.MFA(both).rows.coord)
    measured("The same MFA, and its RV coefficients", lambda: fw.MFA(both).rv)


def beyond_memory(parts=40, rows=500_000):
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with tempfile.TemporaryDirectory() as name:
        part = tables.answers(rows, 30, dtype="str")
        for number in range(parts):
            resampled = part.sample(frac=1, replace=True, random_state=number, ignore_index=True)
            resampled.to_parquet(Path(name) / f"{number}.parquet")
        with (
            LocalCluster(host="127.0.0.1", memory_limit="2GB", **options) as cluster,
            Client(cluster),
        ):
            start = time.perf_counter()
            mca = fw.MCA(dd.read_parquet(name))
            fitted = time.perf_counter()
            variance = (mca.rows.coord["dim1"] ** 2).mean().compute()
            gap = abs(variance / mca.eigenvalues["eigenvalue"]["dim1"] - 1)
            remark = f"row coordinates in {seconds(time.perf_counter() - fitted)} more, of the "
            remark += f"eigenvalue's variance to {gap:.0e}"
            what = f"MCA, {parts * rows:,} × 30 from Parquet, on Dask"
            line(what, seconds(fitted - start), "2 workers capped at 2 GB", remark)


if __name__ == "__main__":
    header(["numpy", "scipy", "dask"], "fit and row coordinates", "time", "peak memory", "")
    growth("PCA", lambda n: tables.numbers(n, 40))
    growth("MCA", lambda n: tables.answers(n, 30))
    growth("MFA", lambda n: tables.mixed(n, 20, 20))
    growth("FAMD", lambda n: tables.mixed(n, 20, 20).assign(w=np.arange(n) % 3 + 1), weights="w")
    bare_product()
    sparse_counts()
    beyond_memory()
