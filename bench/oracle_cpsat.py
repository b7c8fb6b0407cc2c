#!/usr/bin/env python3
"""Times the oracle beside OR-Tools CP-SAT on the same local optima, each on one thread.

The oracle finds every tie and is timed from Python. CP-SAT finds one best set, and
building its model is not timed. It needs NumPy 2, so give it an environment of its own:

    python3 -m venv build/cpsat && build/cpsat/bin/pip install ortools==9.15.6755 ./python
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

import kstep


def build_model(graph: kstep.Graphs, sides: Any, k: int, strengthened: bool) -> Any:
    n, spins = int(graph.vertices[0]), 2 * sides.astype(int) - 1
    couplings = graph.weights.astype(int) * spins[graph.u] * spins[graph.v]
    gains = np.bincount(graph.u, couplings, n) + np.bincount(graph.v, couplings, n)
    model = cp_model.CpModel()
    flips = [model.new_bool_var("") for _ in range(n)]
    terms = [int(gain) * flip for gain, flip in zip(gains, flips, strict=True)]
    partners: list[list[Any]] = [[] for _ in range(n)]
    for u, v, coupling in zip(graph.u, graph.v, couplings.tolist(), strict=True):
        both = model.new_bool_var("")
        terms.append(-2 * coupling * both)
        if coupling > 0:
            model.add_bool_or([~flips[u], ~flips[v], both])
            continue
        for end in (u, v):
            model.add_implication(both, flips[end])
            partners[end].append(both)
    if strengthened:
        for flip, edges in zip(flips, partners, strict=True):
            model.add(sum(edges) <= (k - 1) * flip)
    model.add_linear_constraint(sum(flips), 1, k)
    model.maximize(sum(terms))
    return model


def time_cpsat(data: kstep.Sample, strengthened: bool, limit: float) -> tuple[float, bool]:
    """The mean time of a state, and whether every answer was proved best."""
    seconds, proved = 0.0, True
    for i, sides in enumerate(data.sides):
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.max_time_in_seconds = limit
        solver.parameters.linearization_level = 2 if strengthened else 1
        status = solver.solve(build_model(data.graphs[i], sides, data.k, strengthened))
        seconds += solver.wall_time
        proved &= status == cp_model.OPTIMAL
        assert status != cp_model.OPTIMAL or solver.objective_value == data.labels.improvements[i]
    return seconds / len(data), proved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", type=Path, help="files with whole weights")
    parser.add_argument("--limit", type=float, default=10, help="CP-SAT's seconds for a state")
    args = parser.parse_args()
    cases = [
        (path.stem, kstep.sample(1, k=k, kind="local", files=[path]))
        for path in args.graphs
        for k in (3, 6)
    ]
    sizes = [] if cases else [(100, 20, 3), (100, 20, 5), (5, 100, 3), (3, 100, 6)]
    cases += [(f"n={n}", kstep.sample(count, k=k, kind="local", nodes=n)) for count, n, k in sizes]
    oracle = kstep.Oracle(threads=1)
    for name, data in cases:
        times = []
        for _ in range(5):
            start = time.perf_counter()
            oracle.label_batch(data.graphs, data.sides, data.k)
            times.append((time.perf_counter() - start) / len(data))
        ours = float(np.median(times))
        # CP-SAT gets the better of a plain model and one with a tighter relaxation.
        theirs, proved = min(time_cpsat(data, tight, args.limit) for tight in (False, True))
        over = "" if proved else "over "
        print(
            f"{name:8} k={data.k}  oracle {1e3 * ours:8.4f} ms  CP-SAT {over}{1e3 * theirs:.1f} ms"
            f"  ratio {over}{theirs / ours:.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
