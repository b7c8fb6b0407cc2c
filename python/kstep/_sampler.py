"""The solver as a dimod sampler."""

from __future__ import annotations

import math
import secrets
from typing import Any

import numpy as np

from kstep._arrays import as_whole
from kstep._inputs import as_problem
from kstep._solve import solve_from

try:
    import dimod
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("kstep.Sampler needs dimod: pip install dimod") from error

# Without a budget, each read gets the sweeps that it has in SimulatedAnnealingSampler. One of our
# steps is a sweep of 32 replicas.
_SWEEPS = 1000
_REPLICAS = 32
_SOLVE_OPTIONS = (
    "method",
    "steps",
    "target",
    "threads",
    "fixed",
    "model",
    "progress",
    "k",
    "reduce",
    "merge",
)


class Sampler(dimod.Sampler):
    """Returns the `num_reads` best distinct samples that one solve finds.

    >>> samples = kstep.Sampler().sample_ising({"a": 1}, {("a", "b"): 2}, num_reads=3)
    >>> samples.record.energy.tolist()
    [-3.0, -1.0, 1.0]
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        own = ("num_reads", "num_sweeps", "time_limit", "seed", "initial_states")
        return {name: [] for name in (*own, *_SOLVE_OPTIONS)}

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        bqm: Any,
        *,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        time_limit: float | None = None,
        seed: int | None = None,
        initial_states: Any = None,
        **options: Any,
    ) -> Any:
        """`time_limit` is in seconds, for the whole call. With no `seed`, each call differs.

        The best sample is at least as good as each of the `initial_states`. If the problem has
        fewer states than `num_reads`, the best is repeated. `options` are those of kstep.solve.
        """
        options = self.remove_unknown_kwargs(**options)
        if not isinstance(bqm, dimod.BinaryQuadraticModel):
            raise TypeError(f"sample takes a BinaryQuadraticModel, not a {type(bqm).__name__}")
        if num_sweeps is not None and options.get("steps") is not None:
            raise ValueError("give num_sweeps or steps, not both")
        problem = as_problem(bqm)
        starts = []
        if initial_states is not None:
            states, labels = dimod.as_samples(initial_states)
            column = {label: i for i, label in enumerate(labels)}
            if len(states) and column.keys() != set(problem.variables):
                raise ValueError("initial_states must have the variables of the BQM")
            starts = [state[[column[name] for name in problem.variables]] for state in states]
        reads = max(len(starts), 1) if num_reads is None else as_whole(num_reads, "num_reads")
        if reads < 1:
            raise ValueError("num_reads must be at least 1")
        if num_sweeps is not None or (time_limit is None and options.get("steps") is None):
            sweeps = _SWEEPS if num_sweeps is None else as_whole(num_sweeps, "num_sweeps")
            options["steps"] = max(sweeps * math.ceil(reads / _REPLICAS), 1)
        seed = secrets.randbits(64) if seed is None else seed
        solution = solve_from(
            problem, starts, time_limit=time_limit, seed=seed, samples=reads, **options
        )
        found = len(solution.objectives)
        rows = np.maximum(np.arange(reads) - (reads - found), 0)
        return dimod.SampleSet.from_samples(
            (solution.samples[rows], problem.variables),
            bqm.vartype,
            np.array(solution.objectives)[rows],
            info={"steps": solution.steps, "ended_by": solution.ended_by},
        )
