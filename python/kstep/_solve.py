"""The solver."""

from __future__ import annotations

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kstep import _programs
from kstep._graphs import Graphs, as_array, as_graph, as_sides, in_order, node_names


@dataclass(frozen=True)
class Solution:
    cut: float
    sides: dict[Any, int]  # 0 or 1 for each vertex, by the name that the graph gave it.
    method: str
    seconds: float


def solve(
    graph: Any,
    *,
    time_limit: float | str | None = None,
    method: str | None = None,
    seed: int | None = None,
    start: Any = None,
    weight: str | None = "weight",
    **options: Any,
) -> Solution:
    """Finds a large cut, as `kstep solve` does, in `time_limit` seconds (by default 1).

    `graph` is any that Oracle.label takes, or the path of a graph file. `start` gives sides to
    start from, and the answer is never worse. `options` are the command's other flags, such as
    threads, steps and target.
    """
    options |= {"time_limit": time_limit, "method": method, "seed": seed, "json": True}
    names: Any = None
    if isinstance(graph, str | os.PathLike):
        path, text = os.fspath(graph), b""
    else:
        names = node_names(graph)
        start = None if start is None else in_order(start, names)
        packed = as_graph(graph, None if start is None else len(start), weight)
        names = range(packed.vertices[0]) if names is None else names
        path, text, options["format"] = "-", gset_text(packed), "gset"
    with tempfile.TemporaryDirectory() as folder:
        if start is not None:
            options["start"] = Path(folder, "start")
            options["start"].write_text(_partition(start))
        answer = json.loads(_programs.run("solve", options, path, text=text))
    sides = answer["sides"]
    if names is not None:
        sides = dict(zip(names, sides.values(), strict=True))
    return Solution(answer["cut"], sides, answer["method"], answer["seconds"])


def gset_text(graph: Graphs) -> bytes:
    weights: Any = graph.weights
    if (abs(weights) < 2**53).all() and (weights == weights.round()).all():
        weights = weights.astype(int)  # They are much quicker to print.
    numbers = [0] * (3 * len(weights))
    for start, column in enumerate((graph.u + 1, graph.v + 1, weights)):
        numbers[start::3] = column.tolist()
    # One call formats every line, which is much quicker than a call for each.
    lines = b"%d %d %r\n" * len(weights) % tuple(numbers)
    return b"%d %d\n" % (graph.vertices[0], len(weights)) + lines


def _partition(start: Any) -> str:
    if hasattr(start, "keys"):
        sides = as_sides(as_array(list(start.values()))).tolist()
        return json.dumps({"sides": dict(zip(map(str, start), sides, strict=True))})
    return "".join(f"{side}\n" for side in as_sides(as_array(start)).tolist())
