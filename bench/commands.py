"""Times every command and Python call, start-up included, on small and large random graphs."""

import functools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse
from programs import BIN, KSTEP

import kstep

SIZES = [50, 50_000, 500_000]  # Vertices, with five edges for each.


def milliseconds(call: Callable[[], object]) -> str:
    """The median of up to nine calls: fewer, where they are slow."""
    times: list[float] = []
    while len(times) < 9 and sum(times) < 0.5:
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return f"{float(f'{1000 * statistics.median(times):.2g}'):,g}"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True)


def peak_mebibytes(*command: str | Path) -> str:
    printed = subprocess.run(["time", "-f%M", *command], check=True, capture_output=True).stderr
    return f"{int(printed.split()[-1]) / 1024:.0f}"


def time_size(vertices: int, folder: Path, oracle: kstep.Oracle) -> dict[str, str]:
    random = np.random.default_rng(vertices)
    ends = np.unique(np.sort(random.integers(vertices, size=(5 * vertices, 2))), axis=0)
    ends = ends[ends[:, 0] != ends[:, 1]]
    graph, sides = folder / "graph.txt", folder / "sides.csv"
    np.savetxt(graph, ends + 1, "%d %d 1", header=f"{vertices} {len(ends)}", comments="")
    upper = scipy.sparse.csr_array((np.ones(len(ends)), ends.T), (vertices, vertices))
    matrix, state = upper + upper.T, random.integers(2, size=vertices)
    commands = {
        "info": [],
        "solve --steps=10": [f"--output={sides}"],
        "label": [f"--sides={sides}"],
        "predict": [f"--sides={sides}"],
        "evaluate --count=1": [],
        "sample --count=1 --packed": [],
    }
    calls: dict[str, Callable[[], object]] = {
        f"kstep {name}": functools.partial(run, KSTEP, *name.split(), graph, *flags)
        for name, flags in commands.items()
    }
    calls["oracle.label(matrix, sides)"] = lambda: oracle.label(matrix, state)
    calls["oracle.label_batch(matrix, 10 states)"] = lambda: oracle.label_batch(
        matrix, [state] * 10
    )
    calls["model.predict(matrix, sides)"] = lambda: kstep.load_model().predict(matrix, state)
    calls["kstep.solve(matrix, steps=10)"] = lambda: kstep.solve(matrix, steps=10)
    row = {f"`{name}`": milliseconds(call) for name, call in calls.items()}
    predict = (KSTEP, "predict", graph, f"--sides={sides}")
    return {**row, "Peak memory of `kstep predict`, MiB": peak_mebibytes(*predict)}


def time_the_rest(folder: Path) -> dict[str, str]:
    queries = folder / "queries.jsonl"
    queries.write_bytes(subprocess.check_output([KSTEP, "sample", "--count=10000"]))

    def train() -> None:
        run(
            BIN / "learner",
            "--actors=2",
            "--updates=1",
            f"--run_dir={tempfile.mkdtemp(dir=folder)}",
        )

    calls: dict[str, Callable[[], object]] = {
        "`kstep sample`, 10,000 states": lambda: run(KSTEP, "sample", "--count=10000"),
        "`kstep label`, 10,000 queries": lambda: run(KSTEP, "label", "--queries", queries),
        "`kstep predict`, the same": lambda: run(KSTEP, "predict", "--queries", queries),
        "`kstep evaluate`, 20,000 states": lambda: run(KSTEP, "evaluate"),
        "`learner --actors=2 --updates=1`": train,
        "`python -c 'import kstep'`": lambda: run(sys.executable, "-c", "import kstep"),
        "`kstep.sample(10_000)`": lambda: kstep.sample(10_000),
        "`kstep.evaluate(greedy)`, 10,000 states": lambda: kstep.evaluate(
            lambda states: states.couplings().sum(2)
        ),
    }
    return {name: milliseconds(call) for name, call in calls.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as name, kstep.Oracle() as oracle:
        columns = [time_size(vertices, Path(name), oracle) for vertices in SIZES]
        print(f"| Milliseconds | {' | '.join(f'{n:,} vertices' for n in SIZES)} |")
        print("| --- " * (1 + len(SIZES)) + "|")
        for row in columns[0]:
            print(f"| {row} | {' | '.join(column[row] for column in columns)} |")
        print("\n| On the stated task | Milliseconds |\n| --- | --- |")
        for row, cell in time_the_rest(Path(name)).items():
            print(f"| {row} | {cell} |")


if __name__ == "__main__":
    main()
