"""Symmetric eigenproblems, dense or by Lanczos, with null eigenvalues cut off.

Dense work uses NumPy's LAPACK alone. SciPy ships a second copy of OpenBLAS, and the two thread
pools slow each other down tenfold when calls alternate.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import EPS, Floats, count

DENSE_UP_TO = 2_000


class Spectrum(NamedTuple):
    """Decreasing eigenvalues, the leading eigenvectors as columns, and whether that is all."""

    values: Floats
    vectors: Floats
    complete: bool = True


def eigen(matrix: Floats, k: int, rank: int, whole: bool = False) -> Spectrum:
    """The non-null eigenvalues, at most ``rank``, and ``k`` eigenvectors, with their ties.

    Of a large matrix only the leading eigenvalues are found, unless ``whole``.
    """
    size = len(matrix)
    if size > DENSE_UP_TO and not whole and 10 * k < size:
        return lanczos(matrix.__matmul__, size, k, rank)
    if k == 0:
        return _non_null(np.linalg.eigvalsh(matrix)[::-1][:rank], np.empty((size, 0)), size)
    values, vectors = np.linalg.eigh(matrix)
    values = values[::-1][:rank]
    return _non_null(values, vectors[:, ::-1][:, : _end_of_tie(values, k)].copy(), size)


def lanczos(apply: Callable[[Floats], Floats], size: int, k: int, rank: int) -> Spectrum:
    """The ``k`` leading eigenpairs to full precision, from a fixed start."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    wanted = min(max(k, 1), rank, size - 1)
    operator = LinearOperator((size, size), matvec=apply, dtype=float)
    start = np.random.default_rng(0).standard_normal(size)
    basis = min(size, max(4 * wanted, 24))
    values, vectors = eigsh(operator, wanted, which="LA", v0=start, ncv=basis, tol=1e-13)
    order = np.argsort(values)[::-1]
    found = _non_null(values[order], vectors[:, order[:k]], size)
    return found._replace(complete=len(found.values) < wanted or wanted == rank)


def singular(pieces: Iterable[Floats], k: int, rank: int, noise: float) -> Spectrum:
    """The same for ``B.T @ B``, from ``B`` in slices of lines, without squaring its condition.

    ``noise`` is the relative rounding error of ``B``'s columns. The rank is judged with them all
    scaled to one length, so that a small column is not mistaken for the error of a large one.
    """
    triangle: Any = None
    for piece in pieces:
        triangle = piece if triangle is None else np.vstack([triangle, piece])
        if len(triangle) > triangle.shape[1]:
            triangle = np.linalg.qr(triangle, mode="r")
    lengths = np.linalg.norm(triangle, axis=0)
    even = np.linalg.svd(triangle / np.where(lengths > 0, lengths, 1), compute_uv=False)
    rank = min(rank, count(even > noise * even[0]))
    order = np.argsort(-lengths, kind="stable")  # graded columns keep small values accurate
    _, values, rotation = np.linalg.svd(triangle[:, order], full_matrices=False)
    values = values[values > 0][:rank] ** 2
    return Spectrum(values, rotation[: _end_of_tie(values, k), np.argsort(order)].T)


def oriented(found: Spectrum, k: int) -> Spectrum:
    """Keep ``k`` vectors, each with its largest entry positive; of entries that tie, the first.

    Where eigenvalues are equal, any rotation of their vectors would do, and rounding would pick
    one. There the same rule picks it: each vector in turn has as large an entry as it can.
    """
    values, vectors, _ = found
    chosen = np.empty((len(vectors), min(k, vectors.shape[1])))
    end = 0
    for axis in range(chosen.shape[1]):
        if axis == end:
            end = _end_of_tie(values, axis + 1)
            basis = vectors[:, axis:end]
        reach = np.einsum("ij,ij->i", basis, basis)
        leader = (reach >= reach.max() * (1 - 1e-7)).argmax()
        direction = basis[leader] / np.sqrt(reach[leader])
        chosen[:, axis] = basis @ direction
        if axis + 1 < end:
            basis = basis - np.outer(chosen[:, axis], direction)
    return found._replace(vectors=chosen)


def _end_of_tie(values: Floats, k: int) -> int:
    """``k``, raised to take in the eigenvalues equal to the k-th."""
    if not 0 < k < len(values):
        return min(k, len(values))
    return max(k, count(values >= values[k - 1] * (1 - 1e-10)))


def _non_null(values: Floats, vectors: Floats, size: int) -> Spectrum:
    kept = count(values > values[:1] * 8 * EPS * max(size, 100))
    return Spectrum(values[:kept], vectors[:, :kept])
