"""The shipped lookahead models beside greedy, on sizes, densities and weights that they never saw.

DATA, if given, has the folders gset and biqmac (docs/benchmarks.md says where to get them).
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

from programs import KSTEP

GENERATED = {
    "Erdős–Rényi, 1,000, degree 5": "--nodes=1000 --p=0.005",
    "Erdős–Rényi, 200, complete, ±1": "--nodes=200 --p=1 --weights=signed",
    "Erdős–Rényi, 40, uniform weights": "--nodes=40 --weights=uniform",
    "3-regular, 500, uniform weights": "--family=regular --degree=3 --nodes=500 --weights=uniform",
    "Barabási–Albert, 1,000": "--family=barabasi_albert --nodes=1000",
    "Torus, 900, Gaussian": "--family=torus --nodes=900 --weights=gaussian",
    "Geometric, 500, heavy-tailed": "--family=geometric --nodes=500 --weights=heavy_tailed",
    "Triangulations, 300": "--family=triangulations --nodes=300",
}
PROBLEMS = {
    "Max-Cut": "maxcut",
    "Independent set": "independent_set",
    "Bisection": "bisection",
    "QUBO": "qubo",
    "Ising with fields": "ising",
}
GSET = {
    "random": [*range(1, 6), *range(22, 27), *range(43, 48), 55, 60, 70],
    "random, ±1": [*range(6, 11), *range(27, 32), 56, 61],
    "toroidal": [11, 12, 13, 32, 33, 34, 48, 49, 50, 57, 62, 65, 66, 67, 72, 77, 81],
    "planar": [*range(14, 18), *range(35, 39), *range(51, 55), 58, 63],
    "planar, ±1": [*range(18, 22), *range(39, 43), 59, 64],
}
BIQ_MAC = ["g05_60", "g05_100", "pm1s_100", "pm1d_100", "w01_100", "pw05_100"]


def families(data: Path | None, states: int) -> dict[str, list[str]]:
    """The arguments that evaluate each."""
    found = {name: [*flags.split(), f"--count={states}"] for name, flags in GENERATED.items()}
    for name, problem in PROBLEMS.items():
        found[f"{name}, 50, p = 0.15"] = [f"--problem={problem}", "--nodes=50", f"--count={states}"]
    if data:
        files = {
            f"Gset, {name}": [data / "gset" / f"G{i}.txt" for i in GSET[name]] for name in GSET
        }
        files |= {f"Biq Mac, {n}": sorted((data / "biqmac").glob(f"{n}.*")) for n in BIQ_MAC}
        for name, paths in files.items():
            found[name] = [*map(str, paths), f"--count={-(-states // len(paths))}"]
    return found


def cell(report: dict[str, Any], key: str) -> str:
    low, high = report[f"{key}_interval"]
    return f"{100 * report[key]:.1f} ± {50 * (high - low):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, metavar="DATA")
    parser.add_argument("--states", type=int, default=1000, help="of each kind, for each family")
    args = parser.parse_args()
    keys = ["accuracy_random", "greedy_random", "accuracy_local", "greedy_local"]
    print("| Accuracy, % | Random states | Greedy | Local optima | Greedy |\n" + "| --- " * 5 + "|")
    errors = dict.fromkeys(keys, 0.0)
    for name, arguments in families(args.data, args.states).items():
        command = [str(KSTEP), "evaluate", "--json", *arguments]
        report = json.loads(subprocess.check_output(command))
        print(f"| {name} | {' | '.join(cell(report, key) for key in keys)} |", flush=True)
        for key in keys:
            errors[key] += 1 - report[key]
    for kind in ("random", "local"):
        share = errors[f"accuracy_{kind}"] / errors[f"greedy_{kind}"]
        print(f"{kind}: {share:.2f} times greedy's errors")


if __name__ == "__main__":
    main()
