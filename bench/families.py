"""Writes graphs, in Gset's format, of families that the sweep policy was not trained on."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
Edges = tuple[Array, Array, Array]  # The two ends, from 0, and the weights.


def simple(u: Array, v: Array) -> tuple[Array, Array]:
    """Drops loops and repeats."""
    u, v = np.minimum(u, v), np.maximum(u, v)
    return np.divmod(np.unique((u << 32 | v)[u != v]), 1 << 32)


def signed(sizes: list[int], count: int, rng: Generator) -> Array:
    return np.multiply(rng.choice(sizes, count), rng.choice([-1, 1], count))


def cubic_lattice(rng: Generator) -> Edges:
    """18 x 18 x 18, wrapped round, with weights from ±1 to ±3."""
    ids = np.arange(18**3).reshape(18, 18, 18)
    v = np.concatenate([np.roll(ids, 1, axis).ravel() for axis in range(3)])
    return np.tile(ids.ravel(), 3), v, signed([1, 2, 3], len(v), rng)


def small_world(rng: Generator) -> Edges:
    """A ring of 5,000 with degree 10, three edges in ten rewired, with exponential weights."""
    n = 5000
    u = np.repeat(np.arange(n), 5)
    near = (u + np.tile(np.arange(1, 6), n)) % n
    u, v = simple(u, np.where(rng.random(len(u)) < 0.3, rng.integers(n, size=len(u)), near))
    return u, v, np.ceil(rng.exponential(100, len(u)))


def chimera(rng: Generator) -> Edges:
    """A 24 x 24 grid of K(4,4) cells, as in quantum annealers, with weights from ±5 to ±7."""
    ids = np.arange(24 * 24 * 8).reshape(24, 24, 2, 4)
    left, right = ids[:, :, 0], ids[:, :, 1]
    ends = [(left, np.roll(right, shift, 2)) for shift in range(4)]
    ends += [(left[:-1], left[1:]), (right[:, :-1], right[:, 1:])]
    u, v = (np.concatenate([pair[end].ravel() for pair in ends]) for end in range(2))
    return u, v, signed([5, 6, 7], len(u), rng)


def communities(rng: Generator) -> Edges:
    """40 groups of 100, with degree 16, two edges in three inside a group, and weights 1 to 10."""
    u = rng.integers(4000, size=32000)
    inside = u // 100 * 100 + rng.integers(100, size=len(u))
    anywhere = rng.integers(4000, size=len(u))
    u, v = simple(u, np.where(rng.random(len(u)) < 2 / 3, inside, anywhere))
    return u, v, rng.integers(1, 11, len(u))


def hopfield(rng: Generator) -> Edges:
    """A complete graph of 800 vertices, with the Hebbian weights of 401 random patterns."""
    patterns = rng.choice([-1, 1], (401, 800))
    u, v = np.triu_indices(800, 1)
    return u, v, -(patterns.T @ patterns)[u, v]


def independent_set(rng: Generator) -> Edges:
    """The largest independent set of 1,500 vertices of degree 20. One more vertex marks the set."""
    n = 1500
    u, v = simple(*rng.integers(n, size=(2, 10 * n)))
    degrees = np.bincount(np.concatenate([u, v]), minlength=n)
    weights = np.concatenate([np.ones(len(u)), degrees - 2])
    return np.concatenate([u, np.arange(n)]), np.concatenate([v, np.full(n, n)]), weights


def million(rng: Generator) -> Edges:
    """A million vertices and five million random edges of weight 1."""
    u, v = simple(*rng.integers(10**6, size=(2, 5_000_200)))
    kept = rng.permutation(len(u))[:5_000_000]
    return u[kept], v[kept], np.ones(len(kept))


HELD_OUT: list[Callable[[Generator], Edges]] = [
    cubic_lattice,
    small_world,
    chimera,
    communities,
    hopfield,
]
FAMILIES = {family.__name__: family for family in [*HELD_OUT, independent_set, million]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--families", nargs="+", choices=FAMILIES, default=[f.__name__ for f in HELD_OUT]
    )
    parser.add_argument("--count", type=int, default=4, help="graphs of each family")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.families:
        for index in range(options.count):
            u, v, weights = FAMILIES[name](np.random.default_rng([options.seed, index]))
            np.savetxt(
                options.folder / f"{name}.{index}",
                np.column_stack([u + 1, v + 1, weights]),
                fmt="%d",
                header=f"{max(u.max(), v.max()) + 1} {len(u)}",
                comments="",
            )


if __name__ == "__main__":
    main()
