"""Matrices of every kind: their entries, and the graphs that they stand for."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kstep._arrays import as_array, as_reals, is_sparse_tensor

POINT_TO_QUBO = (
    "for a QUBO pass kstep.qubo(Q) or a dimod BQM, for an Ising model kstep.ising(h, J), "
    "and for Max-Cut without those terms kstep.maxcut(graph)"
)


class Entries(NamedTuple):
    """What is not 0 in some n × n matrices that are stacked on one another, row by row."""

    names: Sequence[Hashable]
    rows: NDArray[Any]  # Counted from the top of the stack.
    columns: NDArray[Any]
    values: NDArray[np.float64]
    epsilon: float  # How finely the given type rounds.
    symmetric: bool = False  # True only if that is known.

    def where(self, chosen: Any) -> Entries:
        return self._replace(
            rows=self.rows[chosen], columns=self.columns[chosen], values=self.values[chosen]
        )

    def place(self, i: Any) -> tuple[Hashable, Hashable]:
        return self.names[self.rows[i] % len(self.names)], self.names[self.columns[i]]


def is_matrix_object(given: Any) -> bool:
    """Whether its type alone says that it is a matrix."""
    return hasattr(given, "tocsr") or hasattr(given, "columns") or is_sparse_tensor(given)


def _epsilon(dtype: Any) -> float:
    by_name = {"float64": 2**-52, "float32": 2**-23, "float16": 2**-10, "bfloat16": 2**-7}
    return by_name.get(str(dtype).removeprefix("torch."), 0.0)


def _check_square(shape: Sequence[int]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"a matrix must be square, not {tuple(shape)}")


def dense_entries(matrices: Any, dtype: Any = None) -> Entries:
    """Of one square matrix, or of an array of them."""
    array = as_array(matrices)
    if array.dtype.kind not in "biuf":
        array = as_reals(array, "a matrix's entries")
    size = array.shape[-1]
    places = np.flatnonzero(array != 0)
    rows = places // max(size, 1)
    return Entries(
        range(size),
        rows,
        places - rows * size,
        array.reshape(-1)[places].astype(np.float64, copy=False),
        _epsilon(dtype or getattr(matrices, "dtype", array.dtype)),
        bool((array == array.swapaxes(-1, -2)).all()),
    )


def _scipy_entries(matrix: Any) -> Entries:
    # SciPy counts repeated entries as their sum.
    matrix = matrix.tocsr()
    if not matrix.has_canonical_format or not matrix.data.all():
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    size, mirror = matrix.shape[0], matrix.tocsc()
    parts = ("indptr", "indices", "data")
    return Entries(
        range(size),
        np.repeat(np.arange(size, dtype=matrix.indices.dtype), np.diff(matrix.indptr)),
        matrix.indices,
        as_reals(matrix.data, "a matrix's entries"),
        _epsilon(matrix.dtype),
        all(np.array_equal(getattr(matrix, part), getattr(mirror, part)) for part in parts),
    )


def _tensor_entries(tensor: Any) -> Entries:
    tensor = tensor.detach().cpu()
    listed = (tensor if tensor.is_sparse else tensor.to_sparse_coo()).coalesce()
    rows, columns = as_array(listed.indices())
    values = as_reals(listed.values(), "a matrix's entries")
    entries = Entries(range(tensor.shape[0]), rows, columns, values, _epsilon(tensor.dtype))
    return entries.where(values != 0)


def _frame_entries(frame: Any) -> Entries:
    names = frame.index.tolist()
    if len(set(names)) < len(names) or set(names) != set(frame.columns):
        raise ValueError(
            "a DataFrame must have the same labels on its rows and columns, each once; "
            "for a table of edges, pass networkx.from_pandas_edgelist(table, edge_attr=True)"
        )
    return dense_entries(frame[names].to_numpy())._replace(names=names)


def entries_of(matrix: Any) -> Entries:
    """Of one matrix: dense, SciPy's, a tensor of any layout or a DataFrame."""
    if hasattr(matrix, "columns"):
        return _frame_entries(matrix)
    if hasattr(matrix, "tocsr") or is_sparse_tensor(matrix):
        _check_square(matrix.shape)
        return _scipy_entries(matrix) if hasattr(matrix, "tocsr") else _tensor_entries(matrix)
    array = as_array(matrix)
    _check_square(array.shape)
    return dense_entries(array, getattr(matrix, "dtype", None))


def check_finite(entries: Entries) -> None:
    if not (finite := np.isfinite(entries.values)).all():
        i = finite.argmin()
        raise ValueError(f"the entry {entries.place(i)} is not finite: {entries.values[i]}")


def _tolerance(entries: Entries) -> float:
    """Doubles with fractions have often been through single precision."""
    whole = (entries.values == np.trunc(entries.values)).all()
    return entries.epsilon if whole else max(entries.epsilon, _epsilon("float32"))


def _check_diagonal(entries: Entries, diagonal: NDArray[np.bool_]) -> None:
    """Lets pass the ones or NaNs of correlations, rounding noise, and an unweighted graph."""
    values, size = entries.values, len(entries.names)
    noise = 1e-6 * np.abs(values[~diagonal]).min() if not diagonal.all() else 0
    telling = diagonal & np.isfinite(values) & (np.abs(values) > noise)
    if diagonal.sum() >= size or (values == 1).all():
        telling &= np.abs(values - 1) > 16 * _tolerance(entries)
    constant = len(values) == size * size > 1 and values[0] > 0 and (values == values[0]).all()
    if telling.any() and not constant:
        i = telling.argmax()
        raise ValueError(
            f"the matrix has {values[i]} on its diagonal, at {entries.place(i)}, "
            f"which a cut would ignore; {POINT_TO_QUBO}"
        )


def _merge_triangles(entries: Entries, u: NDArray[Any]) -> Entries:
    """Keeps the upper entry of each pair. The two may differ only by rounding."""
    v, values = entries.columns, entries.values
    keys = (entries.rows - u + np.minimum(u, v)).astype(np.int64) * len(entries.names)
    keys += np.maximum(u, v)
    order = np.argsort(keys, kind="stable")
    paired = np.flatnonzero(np.diff(keys[order]) == 0)
    if paired.size == 0:
        return entries
    upper, lower = order[paired], order[paired + 1]
    # Sums that cancel round by a share of their terms, not of what is left.
    epsilon = _tolerance(entries)
    allowed = np.minimum(16 * epsilon * np.abs(values).max(), epsilon**0.5 * np.abs(values[upper]))
    if (differ := np.abs(values[upper] - values[lower]) > allowed).any():
        i, j = upper[differ.argmax()], lower[differ.argmax()]
        raise ValueError(
            f"a graph's matrix must be symmetric or triangular, but {entries.place(i)} is "
            f"{values[i]} and {entries.place(j)} is {values[j]}; pass (A + A.T) / 2 for "
            "their mean, A + A.T for their sum, or kstep.qubo(A) if it is a QUBO"
        )
    kept = np.ones(len(values), bool)
    kept[lower] = False
    return entries.where(kept)


def edges_of(entries: Entries, drop_diagonal: bool = False, merge: bool = True) -> Entries:
    """The entries that are edges. Without `merge`, both directions of an edge stay."""
    size, rows = len(entries.names), entries.rows
    u = rows if len(rows) == 0 or rows[-1] < size else rows - rows // size * size
    if not drop_diagonal and (diagonal := u == entries.columns).any():
        _check_diagonal(entries, diagonal)
    halved = entries.symmetric and merge
    kept = np.flatnonzero(u < entries.columns if halved else u != entries.columns)
    entries = entries.where(kept)
    check_finite(entries)
    return entries if halved or not merge else _merge_triangles(entries, u[kept])
