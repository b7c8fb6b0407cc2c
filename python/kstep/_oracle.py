"""Exact labels, in this process or from a service."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from kstep._arrays import as_whole
from kstep._batch import Batch
from kstep._inputs import problem_for
from kstep._labels import Label, Labels, padded_labels
from kstep._programs import core

if TYPE_CHECKING:
    from kstep._remote import Client

_QUERY_SECONDS = 60.0  # As for oracle_service.


class Oracle:
    """Exact labels, computed in this process, or by the oracle_service at `address`.

    In process, a batch uses `threads` cores (by default all). For a service, `token` defaults to
    KSTEP_TOKEN and keys the TLS, unless `tls_ca` is the file of an authority to trust. `timeout`
    limits each call, in seconds. Threads, forks and pickled copies may all use an Oracle.

    >>> kstep.Oracle().label([[0, 2.0], [2.0, 0]], [0, 0], k=1).first_moves
    [0, 1]
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        tls_ca: str | os.PathLike[str] | None = None,
        tls_server_name: str | None = None,
        timeout: float | None = None,
        threads: int | None = None,
    ) -> None:
        self.address = address
        self._timeout = math.inf if timeout is None else float(timeout)
        self._query_seconds = _QUERY_SECONDS if timeout is None else self._timeout
        self._threads = as_whole(threads or 0, "threads")
        self._closed = False
        self._client: Client | None = None
        if address is not None:
            from kstep import _remote

            self._client = _remote.Client.create(address, token, tls_ca, tls_server_name)

    def close(self) -> None:
        """Makes any further call an error. You need not call it."""
        self._closed = True

    def __enter__(self) -> Oracle:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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

        `graph` is anything that kstep.solve takes. `sides` is a sequence in the graph's order or a
        mapping from its vertices, of 0 and 1, booleans, or −1 and +1.
        """
        problem = problem_for(graph, sides, weight)
        row, names = problem._sides(sides), problem.variables
        first_moves: list[Any]
        trajectory: list[Any]
        held = [] if type(frozen) is tuple and not frozen else problem._frozen(frozen)
        if self._client is None and not self._closed:
            improvement, first_moves, trajectory, values = core.label(
                problem._native,
                row,
                as_whole(k, "k"),
                bool(exactly),
                held,
                bool(move_values),
                self._query_seconds,
            )
        else:
            mask = np.isin(np.arange(len(row)), held)[None] if held else None
            labels = self._label(Batch(problem, row[None], k, exactly, mask, move_values))
            improvement = float(labels.improvements[0])
            first_moves = np.flatnonzero(labels.optimal).tolist()
            trajectory = np.flatnonzero(labels.trajectories).tolist()
            values = [] if labels.move_values is None else labels.move_values[0].tolist()
        if type(names) is not range:
            first_moves, trajectory = (
                [names[v] for v in first_moves],
                [names[v] for v in trajectory],
            )
        by_name = dict(zip(names, values, strict=True)) if move_values else None
        return Label(improvement, first_moves, trajectory, by_name)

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

        `graphs` is one problem for all, a list of them, a states × n × n array or a Graphs. Rows
        may differ in length, or be padded to the largest graph. `k` is a number or one for each
        state, and `frozen` is a boolean mask shaped as `sides` is.
        """
        return self._label(Batch(graphs, sides, k, exactly, frozen, move_values, weight))

    def _label(self, batch: Batch) -> Labels:
        if self._closed:
            raise ValueError("the oracle is closed")
        if self._client is None:
            flat = core.label_batch(batch, self._threads, self._query_seconds, self._timeout)
        else:
            flat = self._client.label(batch, self._timeout)
        return padded_labels(flat, batch.vertices, batch.width, batch.move_values)
