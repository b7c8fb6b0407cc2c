"""The oracle's answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kstep.v1.oracle_pb2 import PackedResponse


@dataclass(frozen=True)
class Label:
    """The best sets of flips in one state. Vertices go by the names that the graph gave them."""

    improvement: float  # What a best set adds to the cut; negative if every set loses.
    first_moves: list[Any]  # Every vertex of every best set.
    trajectory: list[Any]  # One best set.
    move_values: (
        dict[Any, float] | None
    )  # The best value of a set with each vertex; -inf if frozen.


@dataclass(frozen=True, eq=False)
class Labels:
    """A row for each state and a column for each vertex, padded to the largest graph."""

    improvements: NDArray[np.float64]
    optimal: NDArray[np.bool_]  # Whether the vertex is in some best set.
    trajectories: NDArray[np.bool_]  # Whether it is in one chosen best set.
    move_values: NDArray[np.float64] | None  # -inf for frozen vertices and padding.

    def __len__(self) -> int:
        return len(self.improvements)


def real_vertices(vertices: NDArray[np.uint32], width: int) -> NDArray[np.bool_]:
    """The places of a padded array that are not padding."""
    return np.arange(width) < vertices[:, None]


def padded(flat: NDArray[Any], vertices: NDArray[np.uint32], width: int, fill: Any) -> NDArray[Any]:
    if flat.size == len(vertices) * width:
        return flat.reshape(len(vertices), width)
    rows = np.full((len(vertices), width), fill, flat.dtype)
    rows[real_vertices(vertices, width)] = flat
    return rows


def joined(messages: Sequence[Any], field: str, dtype: Any) -> NDArray[Any]:
    """One field of all the messages, as an array that can be written to."""
    return np.frombuffer(bytearray().join(getattr(each, field) for each in messages), dtype)


def unpack_labels(
    responses: Sequence[PackedResponse], vertices: NDArray[np.uint32], width: int, move_values: bool
) -> Labels:
    def by_vertex(field: str, dtype: Any, fill: Any) -> NDArray[Any]:
        return padded(joined(responses, field, dtype), vertices, width, fill)

    return Labels(
        joined(responses, "improvements", np.float64),
        by_vertex("first_moves", np.bool_, False),
        by_vertex("trajectories", np.bool_, False),
        by_vertex("move_values", np.float64, -np.inf) if move_values else None,
    )
