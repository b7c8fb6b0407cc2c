"""Graphs as users hold them, turned into lists of edges."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kstep._arrays import as_array, as_indices, as_reals, in_order_of_mention
from kstep._matrices import POINT_TO_QUBO, edges_of, entries_of, is_matrix_object


@dataclass(frozen=True)
class EdgeIndex:
    """A graph as a 2 × m array of the ends of its edges, listed one way or both."""

    index: Any  # Whole numbers, from 0.
    weights: Any = None  # One for each column; by default all 1.
    vertices: int | None = None  # By default, as many as the sides or the index show.


class Edges(NamedTuple):
    names: Sequence[Hashable]
    u: NDArray[Any]
    v: NDArray[Any]
    weights: NDArray[np.float64]


class Reading(NamedTuple):
    """What the caller has said of a graph."""

    weight: str | None = "weight"
    vertices: int | None = None  # How many the sides have, for an edge index, which does not say.
    is_maxcut: bool = False  # So whatever looks like a linear term is dropped.
    keep_repeats: bool = False  # For the caller to merge.


def _check_loops(edges: Edges) -> None:
    """By the rule for files, weighted loops on many vertices are likely linear terms."""
    loops = edges.weights[(edges.u == edges.v) & (edges.weights != 0)]
    if 2 * len(loops) >= len(edges.names) and (loops[np.isfinite(loops)].round(6) != 1).any():
        raise ValueError(
            f"many vertices have a weighted loop, which a cut ignores; {POINT_TO_QUBO}"
        )


def _finish(edges: Edges, reading: Reading) -> Edges:
    names, u, v, weights = edges
    if (loops := u == v).any():
        if not reading.is_maxcut:
            _check_loops(edges)
        u, v, weights = u[~loops], v[~loops], weights[~loops]
    if not (finite := np.isfinite(weights)).all():
        i = finite.argmin()
        raise ValueError(
            f"the edge between {names[u[i]]!r} and {names[v[i]]!r} has a weight that is not "
            f"finite: {weights[i]}"
        )
    return Edges(names, u, v, weights)


def _check_attributes(graph: Any, reading: Reading) -> None:
    """For a graph in which some edge has no weight under the name that was asked for."""
    weight = reading.weight
    keys = {key for *_, attributes in graph.edges(data=True) for key in attributes}
    if "bias" in keys and weight == "weight" and weight not in keys:
        raise ValueError(
            f"the edges have a 'bias', as dimod's do, and no weight; {POINT_TO_QUBO} "
            "with weight='bias'"
        )
    others = {str(key).lower(): key for key in keys if key != weight}
    import difflib  # Few graphs get this far.

    misspelt = difflib.get_close_matches(str(weight).lower(), others, 1, 0.8)
    alike = misspelt or [key for key in others if key in ("w", "wt") or "weight" in key]
    if weight not in keys and (alike or weight != "weight"):
        raise ValueError(
            f"no edge has the attribute {weight!r}; they have {sorted(map(str, keys))}: "
            "pass one of those as weight=, or weight=None"
        )
    for key in (others[name] for name in misspelt):
        if any(key in each and weight not in each for *_, each in graph.edges(data=True)):
            raise ValueError(f"some edges have {weight!r} and others {key!r}; use one")


def _check_nodes(graph: Any, reading: Reading) -> None:
    """dimod's form of a BQM has the linear terms and the vartype on the nodes."""
    first: dict[str, Any] = next(iter(graph.nodes.values()), {})
    if not reading.is_maxcut and (reading.weight == "bias" or "vartype" in first):
        binary = "BINARY" in str(first.get("vartype"))
        if binary or any(bias for _, bias in graph.nodes(data="bias")):
            raise ValueError(f"the nodes are a BQM's, whose energy is no cut; {POINT_TO_QUBO}")


def _check_view(view: Any) -> None:
    """A NetworkX graph's `edges` yield keys where weights would stand, or leave weights out."""
    name = type(view).__name__
    if name.startswith(("Multi", "In", "Out")) or (
        name == "EdgeView" and any("weight" in attributes for attributes in view.values())
    ):
        raise ValueError("pass the NetworkX graph itself, since its edges do not say all")


def _from_networkx(graph: Any, reading: Reading) -> Edges:
    names = list(graph)
    number = {name: i for i, name in enumerate(names)}
    weight = reading.weight
    _check_nodes(graph, reading)
    u, v, found = [], [], []
    weights: NDArray[Any]
    if graph.is_directed() or graph.is_multigraph():
        # Parallel edges and opposite arcs add up, as they do in networkx.cut_size.
        places: dict[Any, int] = {}
        for a, b, attributes in graph.edges(data=True):
            u.append(number[a])
            v.append(number[b])
            found.append(attributes)
        merged = [
            places.setdefault(frozenset(ends), len(places)) for ends in zip(u, v, strict=True)
        ]
    else:
        merged = None
        for a, neighbors in graph.adjacency():
            i = number[a]
            for b, attributes in neighbors.items():
                if (j := number[b]) >= i:
                    u.append(i)
                    v.append(j)
                    found.append(attributes)
    if weight is None or (weight == "weight" and not any(found)):
        weights = np.ones(len(u))
    else:
        try:
            given = [attributes[weight] for attributes in found]
        except KeyError:
            _check_attributes(graph, reading)
            given = [attributes.get(weight, 1) for attributes in found]
        try:
            weights = np.fromiter(map(float, given), np.float64, len(given))
        except (TypeError, ValueError):
            raise ValueError(f"every edge's {weight!r} must be a real number") from None
    ends = np.array([u, v], np.uint32)
    if merged and not reading.keep_repeats:
        ends, weights = (
            ends[:, np.unique(merged, return_index=True)[1]],
            np.bincount(merged, weights).astype(np.float64),
        )
    return _finish(Edges(names, ends[0], ends[1], weights), reading)


def from_edge_list(given: Iterable[Any], reading: Reading) -> Edges:
    """From (u, v) or (u, v, weight), with any names."""
    edges = [tuple(edge) for edge in given]
    if {len(edge) for edge in edges} not in (set(), {2}, {3}):
        raise ValueError("the edges of a list must all be (u, v), or all be (u, v, weight)")
    if edges and isinstance(edges[0][-1], dict):
        raise ValueError("for edges with attributes, pass networkx.Graph(edges)")
    names = in_order_of_mention(name for edge in edges for name in edge[:2])
    number = {name: i for i, name in enumerate(names)}
    seen: dict[Any, Any] = {}
    for a, b, *weight in () if reading.keep_repeats else edges:
        if a != b and ((a, b) in seen or seen.get((b, a), weight) != weight):
            raise ValueError(
                f"the edge between {a!r} and {b!r} is listed twice; list it once, "
                "or pass kstep.maxcut(edges, duplicates='sum')"
            )
        seen[a, b] = weight
    u, v = (np.array([number[edge[end]] for edge in edges], np.uint32) for end in (0, 1))
    weights = as_reals([edge[2] if len(edge) == 3 else 1 for edge in edges], "the weights")
    return _finish(Edges(names, u, v, weights), reading)


def _from_edge_index(graph: EdgeIndex, reading: Reading) -> Edges:
    shape = as_array(graph.index).shape
    if len(shape) != 2 or shape[0] != 2:
        raise ValueError(
            f"an array must be a square matrix or a 2 × m edge index, not {shape}; "
            "if its rows are edges, pass them as a list of tuples"
        )
    index = as_indices(graph.index, "an edge index")
    highest = int(index.max()) if index.size else -1
    vertices = reading.vertices if graph.vertices is None else graph.vertices
    if vertices is not None and highest >= vertices:
        raise ValueError(f"the edge index's vertex {highest} is not below {vertices}")
    given = np.ones(shape[1]) if graph.weights is None else graph.weights
    weights = as_reals(given, "the weights").ravel()
    if len(weights) != shape[1]:
        raise ValueError(f"there are {len(weights)} weights for {shape[1]} edges")
    names = range(highest + 1 if vertices is None else vertices)
    return _finish(Edges(names, index[0], index[1], weights), reading)


def _is_edge_list(rows: Sequence[Any], vertices: int | None) -> bool:
    """Nested sequences could also be a matrix or an edge index, if they have few enough rows."""
    if len(rows) == 0 or not isinstance(rows[0], list | tuple) or len(rows[0]) not in (2, 3):
        return False
    count, width = len(rows), len(rows[0])
    if count not in (2, width) or any(len(row) != width for row in rows):
        return True
    if not all(isinstance(x, int | float | np.number | np.bool_) for row in rows for x in row):
        return True
    array = np.array(rows, float)
    as_tuples = isinstance(rows[0], tuple)
    if count == width:
        shaped = any(np.allclose(array, x) for x in (array.T, np.triu(array), np.tril(array)))
        if not as_tuples or (shaped and np.isin(array.diagonal(), (0, 1)).all()):
            return False
        if count == 3 and not shaped:
            return True
    elif not as_tuples and vertices not in (None, len(np.unique(array[:, :2]))):
        return False
    raise _unclear(rows)


def _unclear(rows: Any) -> ValueError:
    return ValueError(
        f"{list(rows)} could be a list of edges, a matrix or an edge index; pass a NetworkX graph, "
        "a matrix of floats or a kstep.EdgeIndex"
    )


def _is_edge_index(array: NDArray[Any], vertices: int | None) -> bool:
    # As an edge index, the weights of two edges would be vertices far from the others.
    if array.shape == (2, 3) and vertices is None and array.max() > len(np.unique(array)):
        raise _unclear(array.tolist())
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        return True
    if len(array) != 2 or array.dtype.kind not in "iu":
        return False
    if vertices in (None, 2) and array.diagonal().any() and array.min() >= 0:
        raise ValueError(
            "this 2 × 2 array could be a matrix or an edge index: give floats or an EdgeIndex, "
            "or kstep.qubo(Q) if it is a QUBO"
        )
    return vertices not in (None, 2)


def _weighted_edges(graph: Any, reading: Reading) -> Edges:
    if isinstance(graph, EdgeIndex):
        return _from_edge_index(graph, reading)
    if not is_matrix_object(graph):
        if type(graph).__name__.endswith(("EdgeView", "EdgeDataView")):
            _check_view(graph)
            return from_edge_list(graph, reading)
        if isinstance(graph, Set | Iterator):
            return from_edge_list(graph, reading)
        if isinstance(graph, list | tuple) and _is_edge_list(graph, reading.vertices):
            return from_edge_list(graph, reading)
        if hasattr(graph, "keys"):
            if not reading.is_maxcut:
                raise ValueError(f"a dictionary could hold any kind of problem; {POINT_TO_QUBO}")
            if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in graph):
                raise ValueError("the keys of a graph's dictionary must be pairs of vertices")
            return from_edge_list([(*pair, graph[pair]) for pair in graph], reading)
        array = as_array(graph)
        if array.ndim == 0 and type(graph).__name__ == "ConstrainedQuadraticModel":
            raise TypeError("turn the constraints into penalties first, with dimod.cqm_to_bqm")
        if array.ndim == 0:
            raise TypeError(f"a {type(graph).__name__} is neither a graph nor a problem")
        if _is_edge_index(array, reading.vertices):
            return _from_edge_index(EdgeIndex(array), reading)
    entries = edges_of(entries_of(graph), reading.is_maxcut, not reading.keep_repeats)
    return Edges(entries.names, entries.rows, entries.columns, entries.values)


def edges_of_graph(graph: Any, reading: Reading) -> Edges:
    if hasattr(graph, "is_multigraph"):
        return _from_networkx(graph, reading)
    if reading.weight not in ("weight", None):
        raise ValueError(f"weight={reading.weight!r} needs a NetworkX graph or a file")
    edges = _weighted_edges(graph, reading)
    return edges if reading.weight else edges._replace(weights=np.ones(len(edges.u)))
