"""Imputation and clustering on 5,000 rows, beside missMDA and FactoMineR; then a million rows."""

import warnings

import numpy as np

import factorwidgets as fw

from . import r, tables
from .timing import best_time, header, line, megabytes, peak_memory, seconds

ROWS = 5_000


def imputation(method, truth, call, **options):
    """Accuracy is the error against the hidden values: RMS in deviations, or wrong answers."""
    holes = np.random.default_rng(0).random(truth.shape) < 0.1
    gappy = truth.mask(holes)

    def error(completed):
        numbers = truth.select_dtypes("number").columns
        if len(numbers):
            errors = (completed[numbers] - truth[numbers]) / truth[numbers].std()
            return f"{np.sqrt((errors**2).sum().sum() / gappy[numbers].isna().sum().sum()):.4f}"
        return f"{(completed.to_numpy() != truth.to_numpy())[holes].mean():.4f}"

    analyse = getattr(fw, method)
    ours, completed = best_time(lambda: analyse(gappy, impute_components=2, **options).completed)
    theirs, _, result = r.timed(gappy, f"missMDA::{call}$completeObs")
    cells = (seconds(ours), error(completed), seconds(theirs), error(result[truth.columns]))
    line(f"impute {method}, {truth.shape[1]} columns", *cells, f"{theirs / ours:.0f}×")


def clustering(data):
    """Accuracy is the inertia between the clusters."""
    pca = fw.PCA(data)

    def between(labels):
        means = pca.rows.coord.groupby(np.asarray(labels)).transform("mean")
        return f"{(means**2).mean().sum():.4f}"

    def cluster():
        found = pca.refit().cluster(5)
        return found.labels, found.variables, found.paragons, [*map(found.describe, range(1, 6))]

    ours, (labels, *_) = best_time(cluster)
    call = "FactoMineR::HCPC(pca, nb.clust = 5, iter.max = 100, graph = FALSE)$data.clust"
    theirs, _, result = r.timed(data, call, setup="pca <- FactoMineR::PCA(data, graph = FALSE)")
    cells = (seconds(ours), between(labels), seconds(theirs), between(result["clust"]))
    line("cluster and describe", *cells, f"{theirs / ours:.0f}×")


if __name__ == "__main__":
    warnings.simplefilter("ignore", fw.DataWarning)
    header(["numpy"], "work", "our time", "our accuracy", "R's time", "R's accuracy", "speed-up")
    numbers = tables.numbers(ROWS, 30)
    imputation("PCA", numbers, "imputePCA(data, ncp = 2)")
    imputation("MCA", tables.answers(ROWS, 15), "imputeMCA(data, ncp = 2)")
    imputation("FAMD", tables.mixed(ROWS, 10, 10), "imputeFAMD(data, ncp = 2)")
    call = "imputeMFA(data, group = rep(10, 3), type = rep('s', 3), ncp = 2)"
    imputation("MFA", numbers, call, groups=tables.split(numbers, 3))
    clustering(numbers)

    pca = fw.PCA(tables.numbers(1_000_000, 20))
    elapsed, _ = best_time(lambda: pca.refit().cluster().labels)
    added = megabytes(peak_memory(lambda: pca.refit().cluster().labels))
    line(f"cluster 1,000,000 rows, adding {added}", seconds(elapsed), "", "", "", "")
