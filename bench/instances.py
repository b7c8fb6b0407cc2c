"""Benchmark problems, read and scored without kstep, so that they can check it."""

import gzip
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def name_of(path: Path | str) -> str:
    return Path(path).name.removesuffix(".gz").removesuffix(".txt").removesuffix(".coo")


class Instance:
    """A graph in Gset's format, or a QUBO or an Ising model in dimod's COO text."""

    def __init__(self, path: Path) -> None:
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        first, _, rest = text.decode().partition("\n")
        terms = np.fromstring(rest, sep=" ").reshape(-1, 3)
        self.vartype = first.partition("vartype=")[2].strip()  # Empty for a graph.
        self.u, self.v = terms[:, :2].astype(int).T - (0 if self.vartype else 1)
        self.weights = terms[:, 2]
        self.size = 1 + int(terms[:, :2].max()) if self.vartype else int(first.split()[0])

    def merit(self, values: NDArray[Any]) -> float:
        """The cut, or minus the energy. `values` are 1 on one side, and 0 or -1 on the other."""
        x = values == 1
        if not self.vartype:
            return float(self.weights[x[self.u] != x[self.v]].sum())
        s = x if self.vartype == "BINARY" else 2 * x - 1
        return -float(self.weights @ np.where(self.u == self.v, s[self.u], s[self.u] * s[self.v]))

    def write_as_cut(self, path: Path) -> None:
        """As Max-Cut in Gset's format. One more vertex, the last, marks the values 0 or -1."""
        loops = self.u == self.v
        u, v, weights = self.u[~loops], self.v[~loops], self.weights[~loops]
        fields = np.bincount(self.u[loops], self.weights[loops], self.size)
        if self.vartype == "BINARY":
            fields = 2 * fields + np.bincount(np.r_[u, v], np.r_[weights, weights], self.size)
        spokes = np.flatnonzero(fields)
        rows = np.r_[
            np.c_[u + 1, v + 1, weights],
            np.c_[spokes + 1, np.full(len(spokes), self.size + 1), -fields[spokes]],
        ]
        np.savetxt(path, rows, "%d %d %.17g", header=f"{self.size + 1} {len(rows)}", comments="")

    @cached_property
    def bqm(self) -> Any:
        import dimod

        loops = self.u == self.v
        linear = np.bincount(self.u[loops], self.weights[loops], self.size).astype(float)
        quadratic = self.u[~loops], self.v[~loops], self.weights[~loops]
        vartype = self.vartype or "SPIN"
        return dimod.BQM.from_numpy_vectors(linear, quadratic, 0, vartype)


@lru_cache(maxsize=1)
def read_instance(path: Path) -> Instance:
    return Instance(path)
