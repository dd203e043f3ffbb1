"""MIDOVA on 4,087 rows of 157 binary variables, beside peers that only count supports."""

import resource
import subprocess
import sys
import time

import numpy as np

import factorwidgets as fw

from . import tables
from .timing import best_time, header, line, megabytes, seconds


def items(n=4087, d=157, density=0.27):
    values = tables.numbers(n, d)
    return values > values.quantile(1 - density)


def level_four():
    start = time.perf_counter()
    count = len(fw.Midova(items(), max_level=4).itemsets(4))
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    elapsed = seconds(time.perf_counter() - start)
    line(f"level 4: {count:,} itemsets, {megabytes(peak)} for the whole process", elapsed, "")


def main():
    import fim
    from mlxtend.frequent_patterns import apriori

    data = items()
    baskets = [np.flatnonzero(row).tolist() for row in data.to_numpy()]
    header(["numpy", "mlxtend", "pyfim"], "work", "time", "relative")
    # First, and in a process of its own: a child's peak memory starts at its parent's.
    subprocess.run([sys.executable, "-m", "benchmarks.midova", "4"], check=True)
    ours, found = best_time(lambda: fw.Midova(data).itemsets(3))
    line(f"level 3, with bounds and residues: {len(found):,} itemsets", seconds(ours), "1×")
    for name, call in {
        "the same, and `significant()`": lambda: fw.Midova(data).significant(),
        "pyfim's eclat": lambda: fim.eclat(baskets, supp=-1, zmax=3),
        "mlxtend's apriori": lambda: apriori(data, 0.5 / len(data), max_len=3),
        "mlxtend's apriori, low_memory": lambda: apriori(
            data, 0.5 / len(data), max_len=3, low_memory=True
        ),
    }.items():
        elapsed, _ = best_time(call)
        line(name, seconds(elapsed), f"{elapsed / ours:.1f}×")


if __name__ == "__main__":
    if sys.argv[1:] == ["4"]:
        level_four()
    else:
        main()
