"""The few places where BLAS is faster on one thread than on all."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from ..arrays import Floats

T = TypeVar("T")
_LIMIT = RLock()  # the number of threads belongs to the whole process


@cache
def _libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401  (SciPy may bring a BLAS of its own)

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(counts: Iterable[int]) -> None:
    for library, count in zip(_libraries(), counts, strict=True):
        library.set_num_threads(count)


@contextmanager
def _one_thread() -> Iterator[list[int]]:
    """Gives the number of threads that each library had."""
    with _LIMIT:
        counts = [library.num_threads for library in _libraries()]
        _set_threads(1 for _ in counts)
        try:
            yield counts
        finally:
            _set_threads(counts)


@contextmanager
def threaded_only_in(call: Callable[[Floats], Floats]) -> Iterator[Callable[[Floats], Floats]]:
    """For a SciPy solver that calls NumPy back. Each may have its own pool of BLAS threads, and
    the two slow each other down tenfold when calls alternate."""
    with _one_thread() as counts:

        def threaded(vector: Floats) -> Floats:
            _set_threads(counts)
            result = call(vector)
            _set_threads(1 for _ in counts)
            return result

        yield threaded


def threaded_sum(term: Callable[[T], Floats], pieces: list[T], threaded: bool = True) -> Floats:
    """The sum of new arrays, made on as many threads as BLAS would use, with one thread each.

    A chunk is then centred and multiplied in one core's cache, which is a quarter faster in all.
    """

    def added(share: list[T]) -> Floats:
        total = term(share[0]).astype(float, copy=False)
        for piece in share[1:]:
            total += term(piece)
        return total

    if not threaded or len(pieces) <= 4:
        return added(pieces)
    with _one_thread() as counts:
        threads = min(*counts, len(pieces)) if counts else 1
        with ThreadPoolExecutor(threads, initializer=partial(np.seterr, **np.geterr())) as pool:
            first, *others = pool.map(added, [pieces[at::threads] for at in range(threads)])
    return sum(others, first)
