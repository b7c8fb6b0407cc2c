"""ECO-DQN's protocol: the best of 50 runs of 2n flips, with no reduction and no merging."""

import argparse
import csv
from pathlib import Path
from statistics import mean
from typing import Any

import programs  # noqa: F401
from instances import Instance, name_of

import kstep

RUNS = 50


def best_cut(path: Path, method: str) -> float:
    graph, problem = Instance(path), kstep.read(path)
    options: dict[str, Any] = {
        "method": method,
        "steps": 2 * graph.size,
        "reduce": False,
        "merge": False,
    }
    answers = [kstep.solve(problem, seed=seed, **options) for seed in range(1, RUNS + 1)]
    return graph.merit(max(answers, key=lambda answer: answer.cut).array)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds gset/, best_known.csv and published.csv")
    parser.add_argument("methods", nargs="*", default=["walk", "tabu"])
    options = parser.parse_args()
    with open(options.data / "best_known.csv") as file:
        best = {row["instance"]: float(row["best_known"]) for row in csv.DictReader(file)}
    with open(options.data / "published.csv") as file:
        names = {row["instance"] for row in csv.DictReader(file) if row["method"] == "ECO-DQN"}
    paths = [path for path in (options.data / "gset").iterdir() if name_of(path) in names]
    for method in options.methods:
        gap = mean(100 * (1 - best_cut(path, method) / best[name_of(path)]) for path in paths)
        print(f"{method}: a mean gap of {gap:.2f}% on {len(paths)} graphs", flush=True)


if __name__ == "__main__":
    main()
