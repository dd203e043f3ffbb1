"""Threads, for the few places where BLAS is faster on one than on all; and copies of results."""

import copy
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache, cached_property, partial
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from .arrays import Floats

T = TypeVar("T")
R = TypeVar("R")
THREADED_UP_TO = 1_000  # the side of the largest product worth holding once for each thread
_LIMIT = RLock()  # the number of threads belongs to the whole process


@cache
def _libraries() -> list[Any]:
    """NumPy's BLAS, and SciPy's if it has its own, which ``scipy.special`` has loaded."""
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


def threaded_map(
    call: Callable[[T], R], items: Sequence[T], worth_it: bool
) -> Generator[R, None, None]:
    """``map``, on as many threads as BLAS would use, each with a BLAS of one thread.

    A chunk of rows is then prepared and multiplied in one core's cache, a quarter faster in all.
    """
    if not worth_it or len(items) < 4:
        yield from map(call, items)
        return
    with _one_thread() as counts:
        threads, errors = min(counts, default=1), partial(np.seterr, **np.geterr())
        with ThreadPoolExecutor(threads, initializer=errors) as pool:
            pending: deque[Future[R]] = deque()
            for item in items:
                pending.append(pool.submit(call, item))
                if len(pending) > 3 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def threaded_sum(term: Callable[[T], Floats], pieces: Sequence[T], worth_it: bool) -> Floats:
    """The sum of new arrays, in order and in double precision."""
    with closing(threaded_map(term, pieces, worth_it)) as terms:
        total = next(terms).astype(float, copy=False)
        for one in terms:
            total += one
    return total


def afresh(original: T) -> T:
    """A shallow copy, without the values of its cached properties."""
    other = copy.copy(original)
    for name in vars(original):
        if isinstance(getattr(type(other), name, None), cached_property):
            vars(other).pop(name, None)
    return other
