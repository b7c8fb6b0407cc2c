"""Runs solvers over a folder of problems, and reports their gaps to the best known values.

An arm is METHOD@SECONDS, with any flags of `kstep solve` after commas: sweep@1, or
anneal@2,nomerge,noreduce, or sweep@0.6,threads=2. The method `release` is the default method of the
kstep in --release. dwave_anneal and dwave_tabu are dwave-samplers', openjij is OpenJij's annealing,
and bifurcation is the simulated-bifurcation package's. Every cut or energy is recomputed here.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from instances import name_of, read_instance
from peers import MOST_VERTICES, PEERS, Answer, run_peer
from programs import KSTEP
from solving_report import Result, add_report_arguments, read_best_known, read_results, report


def run_kstep(program: Path, path: Path, seconds: float, flags: list[str], seed: int) -> Answer:
    command = [str(program), "solve", str(path), "--json", "--threads=1"]
    command += [f"--time_limit={seconds}", f"--seed={seed}", *(f"--{flag}" for flag in flags)]
    ran = subprocess.run(command, capture_output=True, text=True)
    if ran.returncode != 0:
        raise RuntimeError(ran.stderr)
    answer = json.loads(ran.stdout)
    named = answer.get("sides") or answer["values"]
    places = np.array(list(map(int, named))) - ("sides" in answer)
    values = np.zeros(places.max() + 1)
    values[places] = list(named.values())
    return values, answer["seconds"]


def run_release(program: Path, path: Path, seconds: float, flags: list[str], seed: int) -> Answer:
    """It knows Max-Cut alone."""
    graph = read_instance(path)
    if not graph.vartype:
        return run_kstep(program, path, seconds, flags, seed)
    with tempfile.TemporaryDirectory() as folder:
        graph.write_as_cut(cut := Path(folder) / "graph.txt")
        sides, took = run_kstep(program, cut, seconds, flags, seed)
    return sides[:-1] != sides[-1], took


def run(
    release: Path | None, targets: dict[str, float], job: tuple[Path, int, str]
) -> Result | None:
    """`targets` are merits to stop at."""
    path, seed, arm = job
    head, *flags = arm.split(",")
    method, seconds = head.split("@")
    graph = read_instance(path)
    if graph.size > MOST_VERTICES.get(method, graph.size):
        return None
    if name_of(path) in targets and not (method == "release" and graph.vartype):
        flags.append(f"target={targets[name_of(path)] * (-1 if graph.vartype else 1)}")
    if method in PEERS:
        sides, took = run_peer(graph, method, float(seconds), seed)
    elif method == "release" and release:
        sides, took = run_release(release / "kstep", path, float(seconds), flags, seed)
    else:
        sides, took = run_kstep(KSTEP, path, float(seconds), [f"method={method}", *flags], seed)
    return Result(name_of(path), arm, seed, graph.merit(sides), took)


def pin(cores: "multiprocessing.Queue[int]") -> None:
    os.sched_setaffinity(0, {cores.get()})


def make_pool(jobs: int) -> ProcessPoolExecutor:
    """With several jobs, each keeps to a core of its own."""
    if jobs == 1:
        return ProcessPoolExecutor(1)
    cores: multiprocessing.Queue[int] = multiprocessing.Queue()
    for core in os.sched_getaffinity(0):
        cores.put(core)
    return ProcessPoolExecutor(jobs, initializer=pin, initargs=(cores,))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "graphs", type=Path, help="a folder of files in Gset's format or dimod's COO"
    )
    parser.add_argument("arms", nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1, help="solves at a time")
    parser.add_argument("--results", type=Path, help="keeps each result, and skips those it has")
    parser.add_argument("--release", type=Path, metavar="BIN", help="the programs of another build")
    parser.add_argument("--stop_at_best", action="store_true", help="with --best_known")
    add_report_arguments(parser)
    options = parser.parse_args()
    if not 1 <= options.jobs <= len(os.sched_getaffinity(0)):
        parser.error("--jobs must be from 1 to the number of cores")

    paths = sorted(options.graphs.iterdir())
    results = read_results(options.results) if options.results and options.results.exists() else []
    done = {(result.graph, result.seed, result.arm) for result in results}
    # The arms take turns, so that a slow spell of the machine falls on all of them.
    jobs = [
        (path, seed, arm)
        for path, seed, arm in itertools.product(paths, range(1, options.seeds + 1), options.arms)
        if (name_of(path), seed, arm) not in done
    ]
    targets = read_best_known(options.best_known)[0] if options.stop_at_best else {}
    with make_pool(options.jobs) as pool, open(options.results or os.devnull, "a") as file:
        for result in filter(None, pool.map(partial(run, options.release, targets), jobs)):
            results.append(result)
            print(json.dumps(result._asdict()), file=file, flush=True)
    names = set(map(name_of, paths))
    report([result for result in results if result.graph in names], options)


if __name__ == "__main__":
    main()
