"""Times reading graph files: `kstep info`, start-up included, beside NetworkX, import excluded."""

import argparse
import gzip
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from programs import KSTEP


def after_header(delimiter: str | None, names: type) -> Callable[[Path], Any]:
    def read(path: Path) -> Any:
        with path.open() as lines:
            next(lines)
            return nx.parse_edgelist(
                lines, comments=None, delimiter=delimiter, nodetype=names, data=[("weight", float)]
            )

    return read


def weighted_list(path: Path) -> Any:
    return nx.read_weighted_edgelist(path, comments=None, nodetype=int)


# A file's name, its header, the form of a line, and NetworkX's quickest way to read it.
FORMS: list[tuple[str, str, str, Callable[[Path], Any]]] = [
    ("gset.txt", "{n} {m}\n", "{} {} {}\n", after_header(None, int)),
    ("numbers.edgelist", "", "{} {} {}\n", weighted_list),
    ("numbers.edgelist.gz", "", "{} {} {}\n", weighted_list),
    ("attributes.edgelist", "", "{} {} {{'weight': {}}}\n", nx.read_edgelist),
    ("names.csv", "source,target,weight\n", "user_{},user_{},{}\n", after_header(",", str)),
]


def write(path: Path, header: str, line: str, edges: int) -> None:
    """A random graph of mean degree 10, with its edges in random order."""
    n, random = edges // 5, np.random.default_rng(1)
    ends = np.sort(random.integers(1, n + 1, (edges + edges // 10, 2)), axis=1)
    keys = np.unique((ends[:, 0] * (n + 1) + ends[:, 1])[ends[:, 0] != ends[:, 1]])
    u, v = np.divmod(random.permutation(keys)[:edges], n + 1)
    weights = random.integers(1, 1000, edges) / 100
    lines = map(line.format, u.tolist(), v.tolist(), weights.tolist())
    data = (header.format(n=n, m=edges) + "".join(lines)).encode()
    path.write_bytes(gzip.compress(data, 1) if path.suffix == ".gz" else data)


def time_kstep(path: Path, edges: int) -> float:
    start = time.perf_counter()
    output = subprocess.check_output([KSTEP, "info", path, "--json"])
    seconds = time.perf_counter() - start
    assert json.loads(output)["edges"] == edges
    return seconds


def time_networkx(read: Callable[[Path], Any], path: Path, edges: int) -> float:
    start = time.perf_counter()
    graph = read(path)
    seconds = time.perf_counter() - start
    assert graph.number_of_edges() == edges
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="each side's best time counts")
    parser.add_argument("--files", nargs="+", choices=[form[0] for form in FORMS])
    parser.add_argument("--no_networkx", action="store_true", help="time kstep alone")
    args = parser.parse_args()
    print(f"{args.edges:,} edges      kstep, s  ns/edge  NetworkX, s  ratio")
    for name, header, line, read in FORMS:
        if args.files and name not in args.files:
            continue
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / name
            write(path, header, line, args.edges)
            ours = min(time_kstep(path, args.edges) for _ in range(args.repeats))
            row = f"{name:20} {ours:8.3f} {1e9 * ours / args.edges:8.0f}"
            if not args.no_networkx:
                theirs = min(time_networkx(read, path, args.edges) for _ in range(args.repeats))
                row += f" {theirs:12.3f} {theirs / ours:6.1f}"
            print(row, flush=True)


if __name__ == "__main__":
    main()
