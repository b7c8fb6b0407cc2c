"""Times the calls that Python users make in loops, beside dwave-samplers, on one core."""

import functools
import os
import statistics
import time
import timeit
from collections.abc import Callable
from typing import Any

import dimod
import networkx as nx
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

import kstep

ANNEALER = SimulatedAnnealingSampler()


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def small_graphs(p: float) -> None:
    """Annealing gets the quickest of its settings that comes within 0.1% of the optima."""
    graphs = [nx.gnp_random_graph(20, p, seed=seed) for seed in range(1000)]

    def anneal(reads: int, sweeps: int) -> float:
        total = 0.0
        for graph in graphs:
            couplings = dict.fromkeys(graph.edges, 1)
            samples = ANNEALER.sample_ising(
                {}, couplings, num_reads=reads, num_sweeps=sweeps, beta_range=(0.3, 3), seed=1
            )
            total += (len(couplings) - samples.record.energy.min()) / 2
        return total

    ours, our_time = timed(lambda: sum(kstep.solve(graph).cut for graph in graphs))
    settings = [(reads, sweeps) for reads in (1, 3, 10) for sweeps in (10, 30, 100, 300)]
    runs = [timed(functools.partial(anneal, *setting)) for setting in settings]
    their_time, theirs = min((seconds, cut) for cut, seconds in runs if cut >= 0.999 * ours)
    print(
        f"1,000 graphs of 20 vertices, p = {p}: {our_time:.3f} s for a mean cut of {ours / 1000}; "
        f"annealing {their_time:.3f} s for {theirs / 1000}: {their_time / our_time:.1f} times"
    )


def distinct_samples(density: float) -> None:
    """Annealing repeats its best state, so it is judged by its 100 best distinct reads."""

    def mean_of_best(samples: Any) -> float:
        energies = np.sort(samples.aggregate().record.energy)[:100]
        return float(energies.mean()) if len(energies) == 100 else np.inf

    rows = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        quadratic = np.triu(rng.normal(size=(200, 200)) * (rng.random((200, 200)) < density), 1)
        bqm = dimod.BQM(rng.normal(size=200), quadratic, 0, "SPIN")
        ours, our_time = timed(
            functools.partial(kstep.Sampler().sample, bqm, num_reads=100, seed=1)
        )
        plain, plain_time = timed(functools.partial(ANNEALER.sample, bqm, num_reads=100, seed=1))
        # In the same time, shorter reads give it more distinct states.
        best = min(
            mean_of_best(ANNEALER.sample(bqm, num_reads=100_000 // sweeps, num_sweeps=sweeps))
            for sweeps in (30, 100, 300)
        )
        distinct = len(plain.aggregate())
        rows.append([mean_of_best(ours), our_time, best, plain_time, distinct])
    energy, seconds, their_energy, their_seconds, count = np.mean(rows, 0)
    print(
        f"100 distinct samples of 200 spins, density {density}: mean energy {energy:.2f} in "
        f"{seconds:.3f} s; annealing's 100 reads take {their_seconds:.3f} s and {count:.0f} "
        f"differ, and its best split of those sweeps has {their_energy:.2f}"
    )


def single_calls() -> None:
    rng = np.random.default_rng(1)
    problems = {
        "dense QUBO": kstep.qubo(rng.normal(size=(20, 20))),
        "sparse graph": kstep.maxcut(nx.gnp_random_graph(20, 0.15, seed=1)),
    }
    calls = {"model.predict": kstep.load_model().predict, "oracle.label": kstep.Oracle().label}
    states = rng.integers(0, 2, (2000, 20))

    def loop(call: Any, problem: kstep.Problem) -> None:
        for state in states:
            call(problem, state, k=3)

    for name, call in calls.items():
        for kind, problem in problems.items():
            times = timeit.repeat(functools.partial(loop, call, problem), number=1)
            print(f"{name}, {kind} of 20: {1e6 * statistics.median(times) / len(states):.1f} µs")


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    kstep.solve([[0.0]])  # Loads the extension.
    for probability in (0.15, 0.5):
        small_graphs(probability)
    for share in (0.05, 0.5):
        distinct_samples(share)
    single_calls()
