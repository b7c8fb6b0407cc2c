"""Trains the walk policy by the hybrid, by IL and by RL, and compares the answers that each finds.

Every model solves the problems in the folder, for the same number of moves.
"""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from statistics import mean

from programs import BIN
from solving import make_pool, run

ARMS = {
    "untrained": ["--balance=rl", "--learning_rate=0", "--updates=1"],
    "IL": ["--balance=il"],
    "hybrid": ["--balance=normalized"],
    "RL": ["--balance=rl"],
}
SMALL = ["--policy=walk", "--nodes=200..600", "--flips=2..60", "--units=4", "--log_level=error"]


def train(folder: Path, arm: str, seed: int, updates: int, jobs: int) -> Path:
    flags = [f"--schedule_updates={updates}", f"--evaluate_every={updates}", f"--seed={seed}"]
    run_dir = folder / f"{arm}{seed}"
    command = [str(BIN / "learner"), *SMALL, *flags, *ARMS[arm], f"--actors={jobs}"]
    subprocess.run([*command, f"--run_dir={run_dir}"], check=True, capture_output=True)
    return run_dir


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--updates", type=int, default=400)
    parser.add_argument("--moves", type=int, default=50_000)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    paths, seeds = sorted(options.problems.iterdir()), range(1, options.seeds + 1)
    budget = f"@inf,steps={options.moves}"
    with tempfile.TemporaryDirectory() as folder, make_pool(options.jobs) as pool:

        def merits(arm: str, seed: int) -> list[float]:
            results = pool.map(partial(run, None, {}), [(path, seed, arm) for path in paths])
            return [result.merit for result in results if result]

        baselines = [merits(f"tabu{budget}", seed) for seed in seeds]
        print("| Training | Beside tabu search, % of problems: better | equal | worse |")
        for arm in ARMS:
            shares = []
            for seed, baseline in zip(seeds, baselines, strict=True):
                model = train(Path(folder), arm, seed, options.updates, options.jobs)
                pairs = list(
                    zip(merits(f"walk{budget},model={model}", seed), baseline, strict=True)
                )
                signs = [(a > b + 1e-6) - (a < b - 1e-6) for a, b in pairs]
                shares.append([100 * signs.count(sign) / len(signs) for sign in (1, 0, -1)])
            cells = [
                f"{mean(c):.0f} ({min(c):.0f} to {max(c):.0f})" for c in zip(*shares, strict=True)
            ]
            print("|", " | ".join([arm, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
