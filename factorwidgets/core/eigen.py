"""Symmetric eigenproblems, dense or by Lanczos, with null eigenvalues cut off."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import EPS, Floats, count, require_memory
from ..runtime import threaded_only_in

Operator = Callable[[Floats], Floats]

DENSE_UP_TO = 2_000  # the largest matrix whose every eigenvalue is given
LANCZOS_FROM = 300
_EXACT = 1e-13
_TIE = 1e-10


class Eigenpairs(NamedTuple):
    """Decreasing eigenvalues, the leading eigenvectors as columns, and whether that is all."""

    values: Floats
    vectors: Floats
    complete: bool = True


def eigen(
    matrix: Floats, k: int, rank: int, whole: bool = False, root: Floats | None = None
) -> Eigenpairs:
    """The non-null eigenvalues, at most ``rank``, and ``k`` eigenvectors, with their ties.

    Of a large matrix only the leading eigenvalues are found, unless ``whole``. Its lines and
    columns are multiplied by ``root``.
    """
    size = len(matrix)
    scales = np.ones(size) if root is None else root
    if size > LANCZOS_FROM and not whole and (10 if size > DENSE_UP_TO else 40) * k < size:
        found = lanczos(lambda vector: scales * (matrix @ (scales * vector)), size, k, rank)
        # Only the dense solver gives the whole of a tie, which ``oriented`` chooses from.
        if size > DENSE_UP_TO or len(found.values) <= max(k, 1):
            return found
    if root is not None:
        matrix = matrix * root
        matrix *= root[:, None]
    if k == 0:
        return _non_null(np.linalg.eigvalsh(matrix)[::-1][:rank], np.empty((size, 0)), size)
    values, vectors = np.linalg.eigh(matrix)
    values = values[::-1][:rank]
    return _non_null(values, vectors[:, ::-1][:, : _end_of_tie(values, k)].copy(), size)


def lanczos(apply: Operator, size: int, k: int, rank: int) -> Eigenpairs:
    """The ``k`` leading eigenpairs to full precision, and one more if it ties with the last.

    From one start, Lanczos can miss the repeats of an eigenvalue, such as the ones of a table that
    falls into separate blocks. So other starts look beside the vectors found, until none is left.
    """
    wanted = min(max(k, 1), rank, size - 1)
    starts = np.random.default_rng(0)
    with threaded_only_in(apply) as threaded:
        start = threaded(starts.standard_normal(size))
        unit = np.abs(start).max() or 1  # ARPACK's tolerance is only relative above 1e-11
        values, vectors = _arpack(lambda x: threaded(x) / unit, start / unit, wanted, _EXACT)
        values *= unit
        while k and len(values) == wanted:
            least = max(values[-1] * (1 - _TIE), _null(values, size)[0])
            missed = _beside(threaded, vectors, least, starts.standard_normal(size))
            if missed is None:
                break
            ties = missed[0][0] <= values[-1] * (1 + _TIE)
            values, vectors = np.append(values, missed[0]), np.hstack([vectors, missed[1]])
            order = np.argsort(-values, kind="stable")[: wanted + ties]
            values, vectors = values[order], vectors[:, order]
    found = _non_null(values[:rank], vectors[:, : len(values) if k else 0], size)
    return found._replace(complete=len(found.values) < wanted or wanted == rank)


def _arpack(apply: Operator, start: Floats, k: int, tolerance: float) -> tuple[Floats, Floats]:
    """A small basis is quickest, but cannot part a tight cluster of eigenvalues: then it grows."""
    from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

    size, basis = len(start), max(2 * k + 10, 3 * k)
    operator = LinearOperator((size, size), matvec=apply, dtype=float)
    while True:
        try:
            values, vectors = eigsh(
                operator, k, which="LA", v0=start, ncv=min(basis, size), maxiter=60, tol=tolerance
            )
            break
        except ArpackNoConvergence:
            if basis >= size:
                raise
            basis *= 4
            require_memory(2 * basis * size, "Telling these axes apart", "Analyse fewer columns.")
    order = np.argsort(values)[::-1]
    return values[order], vectors[:, order]


def _beside(
    apply: Operator, known: Floats, least: float, start: Floats
) -> tuple[Floats, Floats] | None:
    """The first eigenpair orthogonal to ``known``, if it reaches ``least``.

    It is only sought as precisely as it takes to tell. The shift keeps the operator from being 0.
    """

    def shifted(vector: Floats) -> Floats:
        image = apply(vector - known @ (vector @ known))
        return (image - known @ (image @ known)) / least + vector

    tolerance = 1e-3
    while True:
        value, vector = _arpack(shifted, start, 1, tolerance)
        margin = 1 - value[0] / 2
        if margin > 100 * tolerance or tolerance == _EXACT:
            return None if margin > 0 else ((value - 1) * least, vector)
        start, tolerance = vector[:, 0], max(margin / 300, _EXACT)


def singular(pieces: Iterable[Floats], k: int, rank: int, noise: float) -> Eigenpairs:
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
    return Eigenpairs(values, rotation[: _end_of_tie(values, k), np.argsort(order)].T)


def oriented(found: Eigenpairs, k: int) -> Eigenpairs:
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
    return max(k, count(values >= values[k - 1] * (1 - _TIE)))


def _null(values: Floats, size: int) -> Floats:
    return values[:1] * 8 * EPS * max(size, 100)


def _non_null(values: Floats, vectors: Floats, size: int) -> Eigenpairs:
    kept = count(values > _null(values, size))
    return Eigenpairs(values[:kept], vectors[:, :kept])
