"""Labelled states from training's generators, and the scoring of any model on them."""

from __future__ import annotations

import io
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from google.protobuf import proto
from numpy.typing import NDArray

from kstep import _programs
from kstep._graphs import Graphs, as_array
from kstep._labels import Labels, joined, padded, real_vertices, unpack_labels
from kstep.v1.oracle_pb2 import PackedDataSet

# Far from any seed that someone would train on.
EVALUATION_SEED = 2**63

Files = Sequence[str | os.PathLike[str]]


@dataclass(frozen=True, eq=False)
class States:
    """Cuts of graphs. Arrays have a row for each state, padded to the largest graph."""

    graphs: Graphs
    sides: NDArray[np.uint8]
    k: int
    exactly: bool

    def __len__(self) -> int:
        return len(self.sides)

    @property
    def mask(self) -> NDArray[np.bool_]:
        """True for vertices, and False for padding."""
        return real_vertices(self.graphs.vertices, self.sides.shape[1])

    def couplings(self, dtype: Any = np.float32) -> NDArray[Any]:
        """J[state, u, v] = w(u, v) s(u) s(v). Its rows sum to what each single flip gains."""
        spins = 2 * self.sides.astype(dtype) - 1
        couplings = self.graphs.adjacency(dtype)
        couplings *= spins[:, :, None]
        couplings *= spins[:, None, :]
        return couplings


@dataclass(frozen=True, eq=False)
class Sample(States):
    labels: Labels


def sample(
    count: int,
    *,
    seed: int = 1,
    k: int = 3,
    exactly: bool = False,
    kind: Literal["random", "local", "mixed"] = "mixed",
    move_values: bool = False,
    files: Files = (),
    **options: Any,
) -> Sample:
    """Draws and labels states as `kstep sample` does, on random graphs or on those in `files`.

    `options` are that command's other flags: family, nodes, p, degree, weights and threads. A range
    is a tuple, as in nodes=(20, 50), and several choices are a list.
    """
    options |= {"count": count, "seed": seed, "k": k, "exactly": exactly, "kind": kind}
    options |= {"move_values": move_values, "packed": True}
    output = io.BytesIO(_programs.run("sample", options, *_paths(files)))
    parts = list(iter(lambda: proto.parse_length_prefixed(PackedDataSet, output), None))
    states = [part.states for part in parts]
    counts = (joined(states, field, np.uint32) for field in ("vertices", "edges", "u", "v"))
    vertices, edges, u, v = counts
    width = int(vertices.max())
    return Sample(
        Graphs(vertices, edges, u, v, joined(states, "weights", np.float64)),
        padded(joined(states, "sides", np.uint8), vertices, width, 0),
        k,
        exactly,
        unpack_labels([part.labels for part in parts], vertices, width, move_values),
    )


def evaluate(
    model: Callable[[States], Any],
    *,
    count: int = 5000,
    batch_size: int = 500,
    seed: int = EVALUATION_SEED,
    files: Files = (),
    **options: Any,
) -> dict[str, Any]:
    """Scores `model` on `count` random states and as many local optima, as `kstep evaluate` does.

    `model` is given batches of States, and returns a score for each vertex of each state, or the
    vertex that it flips in each. `options` are those of `sample`. Returns the command's report,
    with keys such as "accuracy_random", "accuracy_local" and "greedy_local".
    """
    queries = b""
    predictions: list[str] = []
    for kind in ("random", "local"):
        drawing = {**options, "count": count, "seed": seed, "kind": kind}
        queries += _programs.run("sample", drawing, *_paths(files))
        drawn = sample(files=files, **drawing)
        for first in range(0, count, batch_size):
            graphs = drawn.graphs[first : first + batch_size]
            sides = drawn.sides[first : first + batch_size, : graphs.vertices.max()]
            states = States(graphs, sides, drawn.k, drawn.exactly)
            predictions += _predictions(as_array(model(states)), states)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions")
        path.write_text("\n".join(predictions))
        flags = {"queries": "-", "predictions": path, "seed": seed, "json": True}
        report: dict[str, Any] = json.loads(_programs.run("evaluate", flags, text=queries))
    return report


def _paths(files: Files) -> list[str]:
    listed: Files = [files] if isinstance(files, str | os.PathLike) else files
    return [os.fspath(file) for file in listed]


def _predictions(answer: NDArray[Any], states: States) -> Iterator[str]:
    if answer.shape == (len(states),):
        yield from (json.dumps({"move": move}) for move in answer.tolist())
        return
    if answer.shape != states.sides.shape:
        raise ValueError(
            f"the model must return scores of shape {states.sides.shape} or moves of shape "
            f"({len(states)},), not {answer.shape}"
        )
    if np.isnan(answer[states.mask]).any():
        raise ValueError("the model returned a score that is NaN")
    scores = np.nan_to_num(answer.astype(np.float64)).tolist()  # JSON has no infinities.
    for row, vertices in zip(scores, states.graphs.vertices.tolist(), strict=True):
        yield json.dumps({"scores": row[:vertices]})
