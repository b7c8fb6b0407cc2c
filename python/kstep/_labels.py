"""The oracle's answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kstep._batch import padded

# Improvements, first moves, trajectories and move values, as in a kstep.v1.PackedResponse.
FlatLabels = tuple[NDArray[np.float64], NDArray[np.uint8], NDArray[np.uint8], NDArray[np.float64]]


@dataclass(frozen=True)
class Label:
    """The best sets of flips in one state. Vertices go by the names that the graph gave them."""

    improvement: float  # The rise in the cut or fall in energy; negative if every set loses.
    first_moves: list[Any]  # Every vertex of every best set.
    trajectory: list[Any]  # One best set.
    move_values: dict[Any, float] | None  # For each vertex, the best value of a set that has it.


@dataclass(frozen=True, eq=False)
class Labels:
    """A row for each state and a column for each vertex, padded to the largest graph."""

    improvements: NDArray[np.float64]  # What each state's best sets gain.
    optimal: NDArray[np.bool_]  # Whether the vertex is in some best set.
    trajectories: NDArray[np.bool_]  # Whether it is in one chosen best set.
    move_values: NDArray[np.float64] | None  # -inf for frozen vertices and padding.

    def __len__(self) -> int:
        return len(self.improvements)


def padded_labels(
    flat: FlatLabels, vertices: NDArray[np.uint32], width: int, move_values: bool
) -> Labels:
    return Labels(
        flat[0],
        padded(flat[1].view(np.bool_), vertices, width, False),
        padded(flat[2].view(np.bool_), vertices, width, False),
        padded(flat[3], vertices, width, -np.inf) if move_values else None,
    )
