"""Runs solvers over a folder of problems, and reports their gaps to the best known values.

An arm is METHOD@SECONDS, with any flags of `kstep solve` after commas: sweep@1, or
anneal@2,nomerge,noreduce, or sweep@0.6,threads=2. The methods dwave_anneal and dwave_tabu are
dwave-samplers', and openjij is OpenJij's annealing. Every cut or energy is recomputed here.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from instances import Instance, name_of
from numpy.typing import NDArray
from programs import KSTEP
from solving_report import Result, add_report_arguments, read_results, report

# dwave-samplers' tabu search holds the graph as several dense matrices.
MOST_TABU_VERTICES = 3000
# Annealing takes sweeps and no time limit, so it is run again until it fills the time.
MOST_FITTING_RUNS = 8


Answer = tuple[NDArray[Any], float]  # Sides, and the seconds that they took.


def run_kstep(path: Path, method: str, seconds: float, flags: list[str], seed: int) -> Answer:
    command = [str(KSTEP), "solve", str(path), "--json", "--threads=1"]
    command += [f"--method={method}", f"--time_limit={seconds}", f"--seed={seed}"]
    command += ["--log_level=error", *(f"--{flag}" for flag in flags)]
    answer = json.loads(subprocess.check_output(command))
    named = answer.get("sides") or answer["values"]
    places = np.array(list(map(int, named))) - ("sides" in answer)
    values = np.zeros(places.max() + 1)
    values[places] = list(named.values())
    return values, answer["seconds"]


def anneal(graph: Instance, model: Any, method: str, sweeps: int, seed: int) -> tuple[Any, float]:
    """One read, and the seconds of its sampling."""
    if method == "openjij":
        import openjij

        samples = openjij.SASampler().sample(model, num_sweeps=sweeps, seed=seed)
        return samples, samples.info["execution_time"] / 1e6
    from dwave.samplers import SimulatedAnnealingSampler

    # Our range of temperatures, which suits spin glasses better than its own default.
    scale = np.sqrt(2 * (graph.weights**2).sum() / graph.size)
    betas = None if graph.vartype == "BINARY" else (1 / (0.65 * scale), 1 / (0.08 * scale))
    sampler = SimulatedAnnealingSampler()
    samples = sampler.sample(model, num_sweeps=sweeps, beta_range=betas, seed=seed)
    return samples, samples.info["timing"]["sampling_ns"] / 1e9


def run_peer(graph: Instance, method: str, seconds: float, seed: int) -> Answer:
    """Only the sampling counts: not building the model, nor finding how many sweeps fit."""
    model = graph.bqm()
    if method == "dwave_tabu":
        from dwave.samplers import TabuSampler

        samples = TabuSampler().sample(model, timeout=round(1000 * seconds), seed=seed)
    else:
        sweeps = 10
        for attempt in range(MOST_FITTING_RUNS):
            samples, took = anneal(graph, model, method, sweeps, seed)
            if attempt > 1 and 0.95 < took / seconds < 1.2:
                break
            sweeps = max(10, round(sweeps * (seconds if attempt else seconds / 3) / took))
        seconds = took
    return np.array([samples.first.sample[v] for v in range(graph.size)]), seconds


def run(job: tuple[Path, int, str]) -> Result | None:
    path, seed, arm = job
    head, *flags = arm.split(",")
    method, seconds = head.split("@")
    graph = Instance(path)
    if method == "dwave_tabu" and graph.size > MOST_TABU_VERTICES:
        return None
    if method in ("dwave_anneal", "dwave_tabu", "openjij"):
        sides, took = run_peer(graph, method, float(seconds), seed)
    else:
        sides, took = run_kstep(path, method, float(seconds), flags, seed)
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
        for seed, path, arm in itertools.product(range(1, options.seeds + 1), paths, options.arms)
        if (name_of(path), seed, arm) not in done
    ]
    with make_pool(options.jobs) as pool, open(options.results or os.devnull, "a") as file:
        for result in filter(None, pool.map(run, jobs)):
            results.append(result)
            print(json.dumps(result._asdict()), file=file, flush=True)
    names = set(map(name_of, paths))
    report([result for result in results if result.graph in names], options)


if __name__ == "__main__":
    main()
