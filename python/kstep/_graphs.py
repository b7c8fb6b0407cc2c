"""Graphs and sides as users hold them, turned into flat arrays."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_array(values: Any) -> NDArray[Any]:
    """Also takes a PyTorch tensor, on any device."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def as_indices(values: Any, name: str) -> NDArray[np.uint32]:
    given = as_array(values)
    with np.errstate(invalid="ignore"):
        indices = given.astype(np.uint32)
    if not np.array_equal(indices, given):
        raise ValueError(f"{name} must hold whole numbers from 0")
    return indices


def _as_weights(values: Any) -> NDArray[np.float64]:
    return as_array(values).astype(np.float64, casting="same_kind", copy=False)


def starts(counts: NDArray[np.uint32]) -> NDArray[np.int64]:
    """Where each of the runs of these lengths starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


@dataclass(frozen=True)
class EdgeIndex:
    """A graph as a 2 × m array of the ends of its edges, listed one way or both."""

    index: Any
    weights: Any = None
    vertices: int | None = None  # By default, as many as the sides or the index show.


@dataclass(frozen=True, eq=False)
class Graphs:
    """Graphs one after another. Each numbers its own vertices from 0."""

    vertices: NDArray[np.uint32]  # For each graph, how many.
    edges: NDArray[np.uint32]
    u: NDArray[np.uint32]  # For each edge, one end.
    v: NDArray[np.uint32]
    weights: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.vertices)

    def __getitem__(self, rows: int | slice) -> Graphs:
        chosen = range(len(self))[rows]
        if isinstance(chosen, int):
            chosen = range(chosen, chosen + 1)
        if chosen.step != 1:
            return _concatenate([self[row] for row in chosen])
        graphs = slice(chosen.start, chosen.stop)
        edges = slice(self.edge_starts[chosen.start], self.edge_starts[chosen.stop])
        return Graphs(
            self.vertices[graphs],
            self.edges[graphs],
            self.u[edges],
            self.v[edges],
            self.weights[edges],
        )

    @cached_property
    def edge_starts(self) -> NDArray[np.int64]:
        return starts(self.edges)

    def adjacency(self, dtype: Any = np.float32) -> NDArray[Any]:
        """A symmetric matrix for each graph, padded with zeros to the largest."""
        size = self.vertices.max(initial=0)
        matrices = np.zeros((len(self), size, size), dtype)
        graph = np.repeat(np.arange(len(self)), self.edges)
        matrices[graph, self.u, self.v] = matrices[graph, self.v, self.u] = self.weights
        return matrices


def _one(vertices: int, u: Any, v: Any, weights: Any) -> Graphs:
    u, v = as_indices(u, "an edge index"), as_indices(v, "an edge index")
    weights = np.ones(len(u)) if weights is None else _as_weights(weights).ravel()
    if len(weights) != len(u):
        raise ValueError(f"there are {len(weights)} weights for {len(u)} edges")
    return Graphs(as_indices([vertices], "vertices"), np.array([len(u)], np.uint32), u, v, weights)


def _concatenate(parts: Sequence[Graphs]) -> Graphs:
    parts = parts or [_one(0, [], [], None)[:0]]
    fields = ("vertices", "edges", "u", "v", "weights")
    return Graphs(*(np.concatenate([getattr(part, field) for part in parts]) for field in fields))


def _from_matrices(matrices: NDArray[Any]) -> Graphs:
    count, size, _ = matrices.shape
    # The oracle knows what to do with any matrix, but half of a symmetric one is quicker to send.
    listed = matrices != 0
    if np.array_equal(matrices, matrices.swapaxes(1, 2)):
        listed &= ~np.tri(size, dtype=bool)
    places = np.flatnonzero(listed)
    edges = np.diff(np.searchsorted(places, np.arange(count + 1) * size * size))
    rows = places // max(size, 1)
    u, v = rows - rows // max(size, 1) * size, places - rows * size
    return Graphs(
        np.full(count, size, np.uint32),
        edges.astype(np.uint32),
        u.astype(np.uint32),
        v.astype(np.uint32),
        _as_weights(matrices.reshape(-1)[places]),
    )


def _from_networkx(graph: Any, weight: str | None) -> Graphs:
    number = {name: i for i, name in enumerate(graph)}
    edges = list(graph.edges(data=weight, default=1) if weight else graph.edges())
    return _one(
        len(number),
        [number[edge[0]] for edge in edges],
        [number[edge[1]] for edge in edges],
        [float(edge[2]) for edge in edges] if weight else None,
    )


def _from_sparse(matrix: Any) -> Graphs:
    if matrix.shape[0] != matrix.shape[-1] or matrix.ndim != 2:
        raise ValueError(f"a sparse matrix must be square, not {matrix.shape}")
    # SciPy counts repeated entries as their sum, and a stored zero as no entry.
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    entries, mirror = matrix.tocoo(), matrix.tocsc()
    parts = ("indptr", "indices", "data")
    symmetric = all(np.array_equal(getattr(matrix, part), getattr(mirror, part)) for part in parts)
    listed = entries.row < entries.col if symmetric else slice(None)
    return _one(matrix.shape[0], entries.row[listed], entries.col[listed], entries.data[listed])


def _from_edge_index(graph: EdgeIndex, vertices: int | None) -> Graphs:
    index = as_indices(graph.index, "an edge index")
    if index.ndim != 2 or len(index) != 2:
        raise ValueError(
            f"an array must be a square matrix or a 2 × m edge index, not {index.shape}"
        )
    if graph.vertices is not None:
        vertices = graph.vertices
    elif vertices is None:
        vertices = int(index.max()) + 1 if index.size else 0
    return _one(vertices, index[0], index[1], graph.weights)


def _from_array(array: NDArray[Any], vertices: int | None) -> Graphs:
    square = array.ndim == 2 and array.shape[0] == array.shape[1]
    if square and len(array) == 2 and array.dtype.kind in "iu":
        square = vertices in (None, 2)
        if square and array.diagonal().any():
            raise ValueError(
                "this 2 × 2 array could be a matrix or an edge index: give floats or an EdgeIndex"
            )
    return _from_matrices(array[None]) if square else _from_edge_index(EdgeIndex(array), vertices)


def node_names(graph: Any) -> list[Hashable] | None:
    """The nodes of a NetworkX graph, in order. Other graphs have numbers alone."""
    return list(graph) if hasattr(graph, "is_multigraph") else None


def as_graph(graph: Any, vertices: int | None, weight: str | None) -> Graphs:
    """`vertices` is how many the sides have, for an edge index, which does not say."""
    if isinstance(graph, Graphs):
        if len(graph) != 1:
            raise ValueError(f"expected one graph, not {len(graph)}")
        return graph
    if hasattr(graph, "is_multigraph"):
        return _from_networkx(graph, weight)
    if hasattr(graph, "tocsr"):
        return _from_sparse(graph)
    if isinstance(graph, EdgeIndex):
        return _from_edge_index(graph, vertices)
    return _from_array(as_array(graph), vertices)


def is_list_of_graphs(graphs: Any) -> bool:
    """Nested lists of numbers, two deep, are one graph."""
    if not isinstance(graphs, list | tuple):
        return False
    first = graphs[0] if graphs else None
    if isinstance(first, list | tuple):
        return bool(first) and np.ndim(first[0]) > 0
    return getattr(first, "ndim", 2) > 1


def as_graphs(graphs: Any, vertices: NDArray[np.uint32], weight: str | None) -> Graphs:
    """One graph for all states or one for each, given how many sides each state has."""
    if is_list_of_graphs(graphs):
        counts = np.resize(vertices, len(graphs)).tolist()
        return _concatenate([as_graph(*pair, weight) for pair in zip(graphs, counts, strict=True)])
    if isinstance(graphs, Graphs):
        return graphs
    if getattr(graphs, "ndim", 2) == 3:
        if graphs.shape[1] != graphs.shape[2]:
            raise ValueError(f"a batch of matrices must be states × n × n, not {graphs.shape}")
        return _from_matrices(as_array(graphs))
    return as_graph(graphs, int(vertices[0]) if len(vertices) else None, weight)


def in_order(sides: Any, names: Sequence[Hashable] | None) -> Any:
    """Turns a mapping from vertices to sides into a list."""
    if not isinstance(sides, Mapping):
        return sides
    order = range(len(sides)) if names is None else names
    if len(sides) > len(order):
        raise ValueError(f"there are {len(sides)} sides for {len(order)} vertices")
    try:
        return [sides[name] for name in order]
    except KeyError as error:
        raise ValueError(f"there is no side for vertex {error}") from None


def as_sides(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Takes 0 and 1, booleans, or −1 and +1."""
    ones = values == 1
    if not ((ones | (values == 0)).all() or (ones | (values == -1)).all()):
        raise ValueError("sides must be 0 and 1, booleans, or -1 and +1")
    return np.asarray(ones).view(np.uint8)
