"""Writes QUBOs whose constraints are penalties, in dimod's COO text, and their offsets.

Each problem is written twice: as NAME_tight with about the least penalty that is safe, and as
NAME_100x with a hundred times that. No line here is shared with the generators that training uses.
"""

import argparse
from collections.abc import Callable
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]


class Model(NamedTuple):
    """Minimize x'(cost)x + penalty * (|equalities x - totals|^2 + x'(conflicts)x)."""

    cost: Array
    penalty: float
    equalities: Array | None = None
    totals: Any = 1
    conflicts: Any = 0

    def qubo(self, strictness: float) -> tuple[Array, float]:
        """An upper triangular matrix, and the offset."""
        rows = np.zeros((0, len(self.cost))) if self.equalities is None else self.equalities
        totals = np.broadcast_to(self.totals, len(rows))
        broken = rows.T @ rows - 2 * np.diag(totals @ rows) + self.conflicts
        full = self.cost + strictness * self.penalty * broken
        offset = strictness * self.penalty * float(totals @ totals)
        return np.triu(full) + np.tril(full, -1).T, offset


def one_hot(groups: int, size: int) -> Array:
    return np.kron(np.eye(groups), np.ones(size))


def permutation(side: int) -> Array:
    return np.vstack([one_hot(side, side), np.tile(np.eye(side), side)])


def graph(n: int, p: float, rng: Generator) -> Array:
    return np.triu(rng.random((n, n)) < p, 1).astype(float)


def distances(n: int, rng: Generator) -> Array:
    points = 100 * rng.random((n, 2))
    lengths: Array = np.round(np.linalg.norm(points[:, None] - points, axis=2))
    return lengths


def tour(rng: Generator) -> Model:
    lengths = distances(32, rng)
    return Model(np.kron(lengths, np.roll(np.eye(32), 1, 1)), lengths.max(), permutation(32))


def assignment(rng: Generator) -> Model:
    flows, lengths = graph(25, 0.6, rng) * rng.integers(1, 10, (25, 25)), distances(25, rng)
    penalty = np.ceil((flows + flows.T).sum(1).max() * lengths.mean())
    return Model(np.kron(flows, lengths), penalty, permutation(25))


def colouring(rng: Generator) -> Model:
    return Model(np.kron(graph(300, 0.075, rng), np.eye(7)), 1, one_hot(300, 7))


def independent_set(rng: Generator) -> Model:
    return Model(-np.eye(1500), 2, conflicts=graph(1500, 0.03, rng))


def portfolio(rng: Generator) -> Model:
    exposures = rng.normal(size=(500, 20))
    risk = exposures @ exposures.T / 20
    cost = risk - np.diag(rng.normal(1, 0.5, 500))
    return Model(np.round(cost, 4), 5, np.ones((1, 500)), 50)


def bisection(rng: Generator) -> Model:
    edges = graph(600, 0.015, rng)
    edges += edges.T
    return Model(np.diag(edges.sum(1)) - edges, 10, np.ones((1, 600)), 300)


def densest_subgraph(rng: Generator) -> Model:
    return Model(-graph(600, 0.3, rng), 40, np.ones((1, 600)), 50)


def knapsack(rng: Generator) -> Model:
    weights = rng.integers(1, 101, 200)
    values = weights + rng.integers(1, 60, 200)
    capacity = int(weights.sum() // 3)
    slack = 2 ** np.arange(capacity.bit_length())
    cost = np.diag(np.concatenate([-values, 0 * slack]))
    return Model(cost, values.max(), np.concatenate([weights, slack])[None].astype(float), capacity)


def scheduling(rng: Generator) -> Model:
    """Start times for 30 jobs that share two machines, with the least weighted lateness."""
    jobs, times = 30, 50
    lengths, machines = rng.integers(1, 5, jobs), np.arange(jobs) % 2
    ends = np.arange(times) + lengths[:, None]
    late = np.maximum(ends - rng.integers(5, 30, (jobs, 1)), 0) * rng.integers(1, 6, (jobs, 1))
    starts, ends, owner = (
        np.tile(np.arange(times), jobs),
        ends.ravel(),
        np.arange(jobs).repeat(times),
    )
    overlap = (starts[:, None] < ends) & (starts < ends[:, None])
    clash = overlap & (machines[owner][:, None] == machines[owner]) & (owner[:, None] < owner)
    return Model(np.diag(late.ravel()), late.max() + 1, one_hot(jobs, times), 1, clash)


def uniform_clique(rng: Generator) -> Model:
    """Max-Cut on a complete graph, whose weights are the penalty, give or take up to 10."""
    spread = np.triu(rng.integers(-10, 11, (400, 400)), 1)
    spread += spread.T
    return Model(spread - np.diag(spread.sum(1)), 50, np.ones((1, 400)), 200)


def graph_partition(rng: Generator) -> Model:
    """Four equal parts with the fewest edges between them."""
    edges = graph(200, 0.05, rng)
    rows = np.vstack([one_hot(200, 4), np.tile(np.eye(4), 200)])
    return Model(np.kron(edges, 1 - np.eye(4)), 5, rows, np.repeat([1, 50], [200, 4]))


def set_partitioning(rng: Generator) -> Model:
    """The cheapest exact cover of 60 elements. Each element is also a set, at a high cost."""
    sets = np.array([rng.permutation(60) < rng.integers(2, 7) for _ in range(740)])
    costs = np.concatenate([np.ceil(sets.sum(1) * rng.uniform(5, 15, 740)), np.full(60, 20)])
    return Model(np.diag(costs), 21, np.vstack([sets, np.eye(60)]).T)


def latin_square(rng: Generator) -> Model:
    """A Latin square of order 10, with a cost for each symbol in each cell."""
    index = np.indices((10, 10, 10)).reshape(3, -1)
    lines = [
        (index[a] == i) & (index[b] == j)
        for a, b in combinations(range(3), 2)
        for i, j in product(range(10), repeat=2)
    ]
    return Model(np.diag(rng.integers(0, 20, 1000)), 20, np.array(lines, dtype=float))


SEEN: list[Callable[[Generator], Model]] = [
    tour,
    assignment,
    colouring,
    independent_set,
    portfolio,
    bisection,
    densest_subgraph,
    knapsack,
]
# The walk policy was trained on nothing of these kinds.
UNSEEN = [scheduling, uniform_clique, graph_partition, set_partitioning, latin_square]
FAMILIES = {family.__name__: family for family in SEEN + UNSEEN}


def write(path: Path, matrix: Array, rng: Generator) -> None:
    """The variables are shuffled, so that their order tells nothing."""
    u, v = np.nonzero(matrix + np.diag(np.diag(matrix) == 0))
    names = rng.permutation(len(matrix))
    terms = np.column_stack([names[u], names[v], matrix[u, v]])
    np.savetxt(path, terms, fmt="%d %d %.15g", header="vartype=BINARY")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the problems; the offsets go to FOLDER.csv")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--count", type=int, default=2, help="problems of each family")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    lines = ["file,best_known,offset"]
    for name, index in product(options.families, range(options.count)):
        rng = np.random.default_rng([options.seed, index])
        model = FAMILIES[name](rng)
        for kind, strictness in ("tight", 1), ("100x", 100):
            matrix, offset = model.qubo(strictness)
            write(options.folder / f"{name}_{kind}.{index}.coo", matrix, rng)
            lines.append(f"{name}_{kind}.{index}.coo,,{offset:.15g}")
    options.folder.with_suffix(".csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
