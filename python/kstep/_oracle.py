"""The oracle's client."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kstep import _connection
from kstep._graphs import (
    Graphs,
    as_array,
    as_graph,
    as_graphs,
    as_indices,
    as_sides,
    in_order,
    is_list_of_graphs,
    node_names,
    starts,
)
from kstep._labels import Label, Labels, real_vertices, unpack_labels
from kstep.v1.oracle_pb2 import PackedRequest

# A request holds about this many vertices and edges, or one state.
_REQUEST_SIZE = 250_000


class Oracle:
    """Exact labels from the oracle_service at `address`, or, with none, from a private one.

    A private oracle ends with this object or the interpreter, and uses `threads` (by default every
    core). `token` defaults to KSTEP_TOKEN, `tls_ca` is the file of the authority to trust, and
    `timeout` limits each call, in seconds. Threads, forks and pickled copies may all use it.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        tls_ca: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
        threads: int | None = None,
    ) -> None:
        self._timeout = timeout
        self._private = None
        self._closed = False
        if address is None:
            limit = None if timeout is None else "inf"
            options: dict[str, object] = {"query_threads": threads, "query_time_limit": limit}
            self._private = _connection.PrivateOracle(options)
            self._endpoint = self._private.endpoint
        else:
            authority = None if tls_ca is None else Path(tls_ca).read_bytes()
            token = os.environ.get("KSTEP_TOKEN", "") if token is None else token
            self._endpoint = _connection.Endpoint(address, token.strip(), authority)

    @property
    def address(self) -> str:
        return self._endpoint.address

    def close(self) -> None:
        self._closed = True
        if self._private is not None:
            self._private.close()
            self._private = None

    def __enter__(self) -> Oracle:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy calls the same oracle, and does not own it."""
        return {**self.__dict__, "_private": None}

    def label(
        self,
        graph: Any,
        sides: Any,
        k: int = 3,
        *,
        exactly: bool = False,
        frozen: Iterable[Any] = (),
        move_values: bool = False,
        weight: str | None = "weight",
    ) -> Label:
        """Finds the best sets of 1 to k flips (or `exactly` k) that avoid the `frozen` vertices.

        `graph` is a NetworkX graph, whose attribute `weight` is used, a SciPy sparse matrix, a
        dense matrix, a 2 × m edge index or an EdgeIndex. `sides` is a sequence in the graph's order
        or a mapping from its vertices, of 0 and 1, booleans, or −1 and +1.
        """
        nodes = node_names(graph)
        row = as_array(in_order(sides, nodes))
        if row.ndim != 1:
            raise ValueError("sides must have one dimension; label_batch takes many states")
        graph = as_graph(graph, len(row), weight)
        if graph.vertices[0] != len(row):
            raise ValueError(f"there are {len(row)} sides for {graph.vertices[0]} vertices")
        names = range(len(row)) if nodes is None else nodes
        mask = _frozen_mask(frozen, names)
        labels = self._send(
            graph, graph.vertices, len(row), as_sides(row), mask, k, exactly, move_values
        )
        values = labels.move_values
        return Label(
            float(labels.improvements[0]),
            [names[v] for v in np.flatnonzero(labels.optimal).tolist()],
            [names[v] for v in np.flatnonzero(labels.trajectories).tolist()],
            None if values is None else dict(zip(names, values[0].tolist(), strict=True)),
        )

    def label_batch(
        self,
        graphs: Any,
        sides: Any,
        k: Any = 3,
        *,
        exactly: bool = False,
        frozen: Any = None,
        move_values: bool = False,
        weight: str | None = "weight",
    ) -> Labels:
        """Labels a state for each row of `sides`, however many there are.

        `graphs` is one graph for all, a list of graphs, a states × n × n array or a Graphs. Rows
        may differ in length, or be padded to the largest graph. `k` is a number or one for each
        state, and `frozen` is a boolean mask shaped as `sides` is.
        """
        if isinstance(sides, list | tuple):
            each = graphs if is_list_of_graphs(graphs) else [graphs] * len(sides)
            if len(each) == len(sides):
                sides = [in_order(row, node_names(g)) for row, g in zip(sides, each, strict=True)]
        flat, lengths = _flatten(sides, "sides")
        graphs = as_graphs(graphs, lengths, weight)
        if len(graphs) not in (1, len(lengths)):
            raise ValueError(f"there are {len(graphs)} graphs for {len(lengths)} rows of sides")
        mask = None
        if frozen is not None:
            mask, mask_lengths = _flatten(frozen, "frozen")
            if not np.array_equal(mask_lengths, lengths) or not np.isin(mask, (0, 1)).all():
                raise ValueError("frozen must be a boolean mask shaped as sides is")
            mask = mask.astype(bool)
        vertices = np.broadcast_to(graphs.vertices, lengths.shape)
        width = int(graphs.vertices.max(initial=0))
        if (wrong := np.flatnonzero(lengths != vertices)).size:
            if (lengths != width).any():
                i = wrong[0]
                raise ValueError(f"row {i} has {lengths[i]} sides for {vertices[i]} vertices")
            real = real_vertices(vertices, width).ravel()
            flat, mask = flat[real], None if mask is None else mask[real]
        return self._send(graphs, vertices, width, as_sides(flat), mask, k, exactly, move_values)

    def _send(
        self,
        graphs: Graphs,
        vertices: NDArray[np.uint32],
        width: int,
        sides: NDArray[np.uint8],
        frozen: NDArray[np.bool_] | None,
        k: Any,
        exactly: bool,
        move_values: bool,
    ) -> Labels:
        if self._closed:
            raise ValueError("the oracle is closed")
        deadline = None if self._timeout in (None, math.inf) else time.monotonic() + self._timeout
        responses = []
        for request in _requests(graphs, vertices, sides, frozen, as_indices(k, "k").ravel()):
            request.exactly, request.with_move_values = bool(exactly), bool(move_values)
            timeout = None if deadline is None else deadline - time.monotonic()
            responses.append(_connection.call(self._endpoint, request, timeout))
        return unpack_labels(responses, vertices, width, move_values)


def _frozen_mask(frozen: Iterable[Any], names: Any) -> NDArray[np.bool_] | None:
    chosen = frozen.tolist() if hasattr(frozen, "tolist") else list(frozen)
    if not chosen:
        return None
    if len(chosen) == len(names) and all(isinstance(each, bool | np.bool_) for each in chosen):
        return np.array(chosen)
    number = {name: i for i, name in enumerate(names)}
    mask = np.zeros(len(names), bool)
    for name in chosen:
        if name not in number or isinstance(name, bool):
            raise ValueError(f"frozen: the graph has no vertex {name!r}")
        mask[number[name]] = True
    return mask


def _flatten(rows: Any, name: str) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """All the rows end to end, and their lengths."""
    if isinstance(rows, list | tuple):
        arrays = [as_array(row) for row in rows]
        if all(array.ndim == 1 for array in arrays):
            return np.concatenate(arrays or [np.empty(0)]), np.array(
                list(map(len, arrays)), np.uint32
            )
    elif (array := as_array(rows)).ndim == 2:
        return array.ravel(), np.full(len(array), array.shape[1], np.uint32)
    raise ValueError(f"{name} must have a row for each state")


def _requests(
    graphs: Graphs,
    vertices: NDArray[np.uint32],
    sides: NDArray[np.uint8],
    frozen: NDArray[np.bool_] | None,
    k: NDArray[np.uint32],
) -> Iterator[PackedRequest]:
    if len(k) not in (1, len(vertices)):
        raise ValueError(f"there are {len(k)} values of k for {len(vertices)} states")
    shared = len(graphs) == 1
    places = starts(vertices)
    sizes = places if shared else places + graphs.edge_starts
    # A large shared graph goes with enough states to be worth sending again.
    room = max(_REQUEST_SIZE, 8 * len(graphs.u) if shared else 0)
    room = min(room, 100 * _REQUEST_SIZE)
    first = 0
    while first < len(vertices):
        end = max(first + 1, int(sizes.searchsorted(sizes[first] + room, "right")) - 1)
        end = min(end, first + _REQUEST_SIZE)
        part = graphs if shared else graphs[first:end]
        by_vertex = slice(places[first], places[end])
        yield PackedRequest(
            states=end - first,
            vertices=_bytes(part.vertices, "<u4"),
            edges=_bytes(part.edges, "<u4"),
            u=_bytes(part.u, "<u4"),
            v=_bytes(part.v, "<u4"),
            weights=b"" if (part.weights == 1).all() else _bytes(part.weights, "<f8"),
            sides=sides[by_vertex].tobytes(),
            frozen=b"" if frozen is None else frozen[by_vertex].tobytes(),
            k=_bytes(k if len(k) == 1 else k[first:end], "<u4"),
            first_index=first,
        )
        first = end


def _bytes(array: NDArray[Any], dtype: str) -> bytes:
    return np.asarray(array, dtype).tobytes()
