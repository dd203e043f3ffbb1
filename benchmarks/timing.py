"""Time and memory of one call, and the table they are printed in."""

import gc
import os
import platform
import time
import tracemalloc
from importlib.metadata import version


def best_time(call, budget=3.0, most=30):
    """The best of at least two runs, and the last result."""
    times = []
    gc.collect()
    time.sleep(0.3)  # lets the previous library's BLAS threads stop spinning
    while len(times) < 2 or (sum(times) < budget and len(times) < most):
        result = None
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_memory(call):
    """The most that Python and NumPy held at once during the call, in bytes."""
    gc.collect()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def seconds(value):
    return f"{value:.2f} s" if value >= 1 else f"{1000 * value:.3g} ms"


def megabytes(value):
    return f"{value / 1e6:,.0f} MB" if value >= 1e7 else f"{value / 1e6:.1f} MB"


def header(packages, *columns):
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {versions}\n")
    line(*columns)
    line(*["---"] * len(columns))


def line(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
