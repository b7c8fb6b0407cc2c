"""Many states at once, as flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kstep._arrays import as_array, as_indices, as_sides, starts
from kstep._inputs import as_problem
from kstep._matrices import dense_entries, edges_of
from kstep._problem import Kind, Problem, Terms


@dataclass(frozen=True, eq=False)
class Graphs:
    """Problems of one kind, one after another. Each numbers its own vertices from 0."""

    vertices: NDArray[np.uint32]  # For each graph, how many.
    edges: NDArray[np.uint32]  # Likewise.
    u: NDArray[np.uint32]  # For each edge, one end.
    v: NDArray[np.uint32]  # Its other end.
    weights: NDArray[np.float64]  # Its weight.
    linear: NDArray[np.float64] | None = None  # For each vertex of each graph, if any has a term.
    kind: Kind = "maxcut"  # "maxcut", "qubo" or "ising".

    def __len__(self) -> int:
        return len(self.vertices)

    def __getitem__(self, rows: int | slice) -> Graphs:
        chosen = range(len(self))[rows]
        if isinstance(chosen, int):
            chosen = range(chosen, chosen + 1)
        if chosen.step != 1:
            return concatenate([self[row]._only() for row in chosen])
        first, end = chosen.start, chosen.stop
        edges = slice(self.edge_starts[first], self.edge_starts[end])
        linear = self.linear
        if linear is not None:
            linear = linear[self.vertex_starts[first] : self.vertex_starts[end]]
        counts = self.vertices[first:end], self.edges[first:end]
        return Graphs(*counts, self.u[edges], self.v[edges], self.weights[edges], linear, self.kind)

    @cached_property
    def edge_starts(self) -> NDArray[np.int64]:
        """Where each graph's part of `u`, `v` and `weights` starts, and then their length."""
        return starts(self.edges)

    @cached_property
    def vertex_starts(self) -> NDArray[np.int64]:
        """Where each graph's part of `linear` starts, and then its length."""
        return starts(self.vertices)

    def adjacency(self, dtype: Any = np.float32) -> NDArray[Any]:
        """A symmetric matrix for each graph, padded with zeros to the largest."""
        size = self.vertices.max(initial=0)
        matrices = np.zeros((len(self), size, size), dtype)
        graph = np.repeat(np.arange(len(self)), self.edges)
        matrices[graph, self.u, self.v] = matrices[graph, self.v, self.u] = self.weights
        return matrices

    def _only(self) -> Problem:
        if len(self) != 1:
            raise ValueError(f"expected one graph, not {len(self)}")
        terms = Terms(self.u, self.v, self.weights, self.linear)
        return Problem(self.kind, range(self.vertices[0]), terms)


def concatenate(problems: Sequence[Problem]) -> Graphs:
    kinds = {problem.kind for problem in problems} or {"maxcut"}
    if len(kinds) > 1:
        raise ValueError(f"the problems of a batch must be of one kind, not {sorted(kinds)}")
    terms = [problem._terms for problem in problems]
    linear = None
    if any(each.linear is not None for each in terms):
        pairs = zip(problems, terms, strict=True)
        linear = np.concatenate(
            [np.zeros(len(p)) if t.linear is None else t.linear for p, t in pairs]
        )
    none = np.empty(0, np.uint32)
    return Graphs(
        as_indices([len(problem) for problem in problems], "vertices"),
        np.array([len(each.u) for each in terms], np.uint32),
        np.concatenate([none, *(each.u for each in terms)]),
        np.concatenate([none, *(each.v for each in terms)]),
        np.concatenate([np.empty(0), *(each.weights for each in terms)]),
        linear,
        kinds.pop(),
    )


def _from_matrices(matrices: Any, weight: str | None) -> Graphs:
    count, size, columns = matrices.shape
    if size != columns:
        raise ValueError(f"a batch of matrices must be states × n × n, not {matrices.shape}")
    if weight not in ("weight", None):
        raise ValueError(f"weight={weight!r} needs a NetworkX graph or a file")
    _, rows, v, weights, *_ = edges_of(dense_entries(matrices))
    edges = np.diff(np.searchsorted(rows, np.arange(count + 1) * size))
    return Graphs(
        np.full(count, size, np.uint32),
        edges.astype(np.uint32),
        (rows - np.repeat(np.arange(count) * size, edges)).astype(np.uint32),
        v.astype(np.uint32),
        weights if weight else np.ones(len(v)),
    )


def _is_list_of_problems(given: Any) -> bool:
    """Nested lists of numbers, two deep, are one graph, and so is a list of edges."""
    if not isinstance(given, list | tuple):
        return False
    first = given[0] if given else None
    if isinstance(first, list | tuple):
        rows = bool(first) and isinstance(first[0], list | tuple | np.ndarray)
        return rows and not (isinstance(first, tuple) and isinstance(first[0], tuple))
    return getattr(first, "ndim", 2) > 1


def as_problems(given: Any, weight: str | None = "weight") -> list[Problem]:
    """From one problem, a list of them, a states × n × n array or a Graphs."""
    if getattr(given, "ndim", 2) == 3:
        given, weight = _from_matrices(given, weight), "weight"
    if isinstance(given, Graphs):
        given = [given[i] for i in range(len(given))]
    return [
        as_problem(each, weight) for each in (given if _is_list_of_problems(given) else [given])
    ]


def _flatten(
    rows: Any, problems: Sequence[Problem], name: str
) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """All the rows end to end, and their lengths. A row that has labels is put in order."""
    if hasattr(rows, "columns"):
        rows = rows.to_dict("records")
    if isinstance(rows, list | tuple):
        arrays = []
        for i, row in enumerate(rows):
            if hasattr(row, "keys") and len(problems) in (1, len(rows)):
                row = problems[i % len(problems)]._row(row, name)
            elif hasattr(row, "keys"):
                row = Problem("maxcut", range(len(row)), _NO_TERMS)._row(row, name)
            arrays.append(as_array(row))
        if all(array.ndim == 1 for array in arrays):
            lengths = np.array(list(map(len, arrays)), np.uint32)
            return np.concatenate(arrays or [np.empty(0)]), lengths
    elif (array := as_array(rows)).ndim == 2:
        return array.ravel(), np.full(len(array), array.shape[1], np.uint32)
    raise ValueError(f"{name} must have a row for each state")


_NO_TERMS = Terms(np.empty(0, np.uint32), np.empty(0, np.uint32), np.empty(0))


def real_vertices(vertices: NDArray[np.uint32], width: int) -> NDArray[np.bool_]:
    """The places of a padded array that are not padding."""
    return np.arange(width) < vertices[:, None]


def padded(flat: NDArray[Any], vertices: NDArray[np.uint32], width: int, fill: Any) -> NDArray[Any]:
    """A row for each state, from an array with an entry for each vertex of each state."""
    shape = (len(vertices), width, *flat.shape[1:])
    if len(flat) == len(vertices) * width:
        return flat.reshape(shape)
    rows = np.full(shape, fill, flat.dtype)
    rows[real_vertices(vertices, width)] = flat
    return rows


class Batch:
    """The arguments of Oracle.label_batch, checked and flattened for the extension."""

    def __init__(
        self,
        graphs: Any,
        sides: Any,
        k: Any,
        exactly: bool = False,
        frozen: Any = None,
        move_values: bool = False,
        weight: str | None = "weight",
    ) -> None:
        self.exactly, self.move_values = bool(exactly), bool(move_values)
        problems = self._take_graphs(graphs, sides, weight)
        if hasattr(sides, "columns"):  # Rows that have labels are matched by them.
            k, frozen = (x.loc[sides.index] if hasattr(x, "loc") else x for x in (k, frozen))
        flat, lengths = _flatten(sides, problems, "sides")
        counts = (
            np.array([len(self.shared)], np.uint32)
            if self.shared is not None
            else self.graphs.vertices
        )
        if len(counts) not in (1, len(lengths)):
            raise ValueError(f"there are {len(counts)} graphs for {len(lengths)} rows of sides")
        self.k = as_indices(k, "k").ravel()
        if len(self.k) not in (1, len(lengths)):
            raise ValueError(f"there are {len(self.k)} values of k for {len(lengths)} states")
        mask = None
        if frozen is not None:
            mask, mask_lengths = _flatten(frozen, problems, "frozen")
            if not np.array_equal(mask_lengths, lengths) or not np.isin(mask, (0, 1)).all():
                raise ValueError("frozen must be a boolean mask shaped as sides is")
        self.vertices = np.broadcast_to(counts, lengths.shape)
        self.width = int(counts.max(initial=0))
        if (wrong := np.flatnonzero(lengths != self.vertices)).size:
            if (lengths != self.width).any():
                i = wrong[0]
                raise ValueError(f"row {i} has {lengths[i]} sides for {self.vertices[i]} vertices")
            real = real_vertices(self.vertices, self.width).ravel()
            flat, mask = flat[real], None if mask is None else mask[real]
        self.sides = as_sides(flat)
        self.frozen = None if mask is None else mask.astype(np.uint8)

    def _take_graphs(self, graphs: Any, sides: Any, weight: str | None) -> list[Problem]:
        """Returns the problems, where they may have names."""
        self.shared: Problem | None = None
        if isinstance(graphs, Graphs) and weight == "weight":
            self.graphs = graphs
            return []
        if getattr(graphs, "ndim", 2) == 3:
            self.graphs = _from_matrices(graphs, weight)
            return []
        rows = sides if isinstance(sides, list | tuple) else ()
        shape: Any = getattr(sides, "shape", ())

        def count(i: int) -> int | None:
            if i < len(rows) and hasattr(rows[i], "__len__"):
                return len(rows[i])
            return int(shape[1]) if len(shape) == 2 else None

        if not _is_list_of_problems(graphs):
            self.shared = as_problem(graphs, weight, count(0))
            return [self.shared]
        problems = [as_problem(graph, weight, count(i)) for i, graph in enumerate(graphs)]
        self.graphs = concatenate(problems)
        return problems

    @cached_property
    def graphs(self) -> Graphs:
        assert self.shared is not None
        return concatenate([self.shared])

    def __len__(self) -> int:
        return len(self.vertices)

    def rows(self, flat: NDArray[Any], fill: Any) -> NDArray[Any]:
        return padded(flat, self.vertices, self.width, fill)
