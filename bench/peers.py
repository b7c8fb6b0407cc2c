"""Other people's solvers. Only their sampling is timed: not building a model, nor fitting a run."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from instances import Instance
from numpy.typing import NDArray

Answer = tuple[NDArray[Any], float]  # Sides, and the seconds that they took.

PEERS = ("dwave_anneal", "dwave_tabu", "openjij", "bifurcation")
# These hold the problem as dense matrices.
MOST_VERTICES = {"dwave_tabu": 3000, "bifurcation": 5000}
# A method that takes sweeps and no time limit is run again until it fills the time.
MOST_FITTING_RUNS = 8
# With heated discrete dynamics, these did best on generated complete graphs: far better than its
# own defaults.
BIFURCATION_AGENTS = 1
BIFURCATION_TIME_STEP = 1.0


def sides_of(samples: Any, size: int) -> NDArray[Any]:
    sample = samples.first.sample
    return np.array([sample[v] for v in range(size)])


def dwave_anneal(graph: Instance, seed: int, sweeps: int) -> Answer:
    from dwave.samplers import SimulatedAnnealingSampler

    # Our range of temperatures, which suits spin glasses better than its own default.
    scale = np.sqrt(2 * (graph.weights**2).sum() / graph.size)
    betas = None if graph.vartype == "BINARY" else (1 / (0.65 * scale), 1 / (0.08 * scale))
    sampler = SimulatedAnnealingSampler()
    samples = sampler.sample(graph.bqm, num_sweeps=sweeps, beta_range=betas, seed=seed)
    return sides_of(samples, graph.size), samples.info["timing"]["sampling_ns"] / 1e9


def openjij(graph: Instance, seed: int, sweeps: int) -> Answer:
    from openjij import SASampler

    samples = SASampler().sample(graph.bqm, num_sweeps=sweeps, seed=seed)
    return sides_of(samples, graph.size), samples.info["execution_time"] / 1e6


def bifurcation(graph: Instance, seed: int, steps: int) -> Answer:
    import simulated_bifurcation
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(seed)
    fields, (u, v, weights), _ = graph.bqm.spin.to_numpy_vectors(range(graph.size))
    couplings = np.zeros((graph.size, graph.size))
    couplings[u, v] = couplings[v, u] = -weights
    ising = simulated_bifurcation.core.Ising(couplings, fields, dtype=torch.float32)
    # The pressure then rises through the whole run.
    slope = 1 / (BIFURCATION_TIME_STEP * steps)
    simulated_bifurcation.set_env(time_step=BIFURCATION_TIME_STEP, pressure_slope=slope)
    started = time.perf_counter()
    spins = ising.minimize(
        agents=BIFURCATION_AGENTS,
        max_steps=steps,
        mode="discrete",
        heated=True,
        verbose=False,
        early_stopping=False,
    )
    seconds = time.perf_counter() - started
    return max(spins.numpy().T, key=graph.merit), seconds


def fitted(run: Callable[[int], Answer], seconds: float) -> Answer:
    sweeps = 10
    for attempt in range(MOST_FITTING_RUNS):
        sides, took = run(sweeps)
        if attempt > 1 and 0.95 < took / seconds < 1.2:
            break
        sweeps = max(10, round(sweeps * (seconds if attempt else seconds / 3) / took))
    return sides, took


def run_peer(graph: Instance, method: str, seconds: float, seed: int) -> Answer:
    if method == "dwave_tabu":
        from dwave.samplers import TabuSampler

        samples = TabuSampler().sample(graph.bqm, timeout=round(1000 * seconds), seed=seed)
        return sides_of(samples, graph.size), seconds
    run = {run.__name__: run for run in (dwave_anneal, openjij, bifurcation)}[method]
    return fitted(partial(run, graph, seed), seconds)
