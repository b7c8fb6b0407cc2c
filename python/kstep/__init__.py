"""Learned solvers, exact k-flip labels and data sets for Max-Cut, QUBO and Ising problems."""

from typing import TYPE_CHECKING, Any

from kstep._batch import Graphs
from kstep._environment import Environment, Rollout, rollout
from kstep._graphs import EdgeIndex
from kstep._inputs import ising, maxcut, pose, qubo, read
from kstep._labels import Label, Labels
from kstep._model import Model, Prediction, Predictions, load_model
from kstep._module_batch import Batch
from kstep._oracle import Oracle
from kstep._problem import Problem
from kstep._sample import Sample, States, evaluate, sample
from kstep._solution import Solution, TracePoint
from kstep._solve import solve, solve_many
from kstep._train import Run, train

if TYPE_CHECKING:
    from kstep._sampler import Sampler as Sampler

# Sampler is left out, so that `from kstep import *` needs no dimod.
__all__ = [
    "Batch",
    "EdgeIndex",
    "Environment",
    "Graphs",
    "Label",
    "Labels",
    "Model",
    "Oracle",
    "Prediction",
    "Predictions",
    "Problem",
    "Rollout",
    "Run",
    "Sample",
    "Solution",
    "States",
    "TracePoint",
    "evaluate",
    "ising",
    "load_model",
    "maxcut",
    "pose",
    "qubo",
    "read",
    "rollout",
    "sample",
    "solve",
    "solve_many",
    "train",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            from importlib.metadata import version

            return version("kstep")
        if name != "Sampler":
            raise AttributeError(f"module 'kstep' has no attribute {name!r}")
        from kstep._sampler import Sampler

        return Sampler
