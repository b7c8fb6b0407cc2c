"""Numbers and sides as users hold them, turned into NumPy arrays."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_array(values: Any) -> NDArray[Any]:
    """Also takes a PyTorch tensor of any type and layout, on any device."""
    if type(values) is np.ndarray:
        return values
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.to_dense() if is_sparse_tensor(values) else values
        values = values.float() if "bfloat" in str(values.dtype) else values
    return np.asarray(values.filled(0) if hasattr(values, "filled") else values)


def is_sparse_tensor(values: Any) -> bool:
    return "sparse" in str(getattr(values, "layout", ""))


def as_indices(values: Any, name: str) -> NDArray[np.uint32]:
    given = as_array(values)
    if given.dtype.kind in "biuf":
        with np.errstate(invalid="ignore"):
            indices = given.astype(np.uint32)
        if (indices == given).all():
            return indices
    raise ValueError(f"{name} must hold whole numbers from 0")


def as_reals(values: Any, name: str) -> NDArray[np.float64]:
    given = as_array(values)
    try:
        if given.dtype.kind not in "cmMSU":
            return given.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} must be real numbers")


def as_whole(value: Any, name: str, bits: int = 31) -> int:
    """Also takes a float that is whole, such as 1e4."""
    try:
        whole = operator.index(value)
    except TypeError:
        is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
        whole = int(value) if is_whole else -1
    if whole >> bits:
        raise ValueError(f"{name} must be a whole number from 0 to 2**{bits} - 1, not {value!r}")
    return whole


def as_sides(values: NDArray[Any], name: str = "sides") -> NDArray[np.uint8]:
    """Takes 0 and 1, booleans, or −1 and +1."""
    ones = np.asarray(values == 1)
    count = np.count_nonzero(ones)
    if values.dtype.kind in "biufO" and (
        count + np.count_nonzero(values == 0) == values.size
        or count + np.count_nonzero(values == -1) == values.size
    ):
        return ones.view(np.uint8)
    raise ValueError(f"{name} must be 0 and 1, booleans, or -1 and +1")


def by_label(values: Any, name: str) -> dict[Any, Any] | None:
    """The items of a mapping or a pandas Series. Anything else goes by position."""
    if not hasattr(values, "keys"):
        return None
    items = dict(values.items())
    if len(items) != len(values):
        raise ValueError(f"{name} has a label more than once")
    return items


def in_order_of_mention(names: Iterable[Hashable]) -> Sequence[Hashable]:
    """Each once. Whole numbers come in their own order, as in files."""
    order: list[Any] = list(dict.fromkeys(names))
    if not all(isinstance(name, int | np.integer) for name in order):
        return order
    order = sorted(map(int, order))
    return range(len(order)) if order == list(range(len(order))) else order


def starts(counts: NDArray[np.uint32]) -> NDArray[np.int64]:
    """Where each of the runs of these lengths starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
