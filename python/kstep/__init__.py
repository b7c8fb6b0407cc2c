"""Exact k-flip labels, data sets, scoring and a solver for Max-Cut."""

from kstep._graphs import EdgeIndex, Graphs
from kstep._labels import Label, Labels
from kstep._oracle import Oracle
from kstep._sample import Sample, States, evaluate, sample
from kstep._solve import Solution, solve

__all__ = [
    "EdgeIndex",
    "Graphs",
    "Label",
    "Labels",
    "Oracle",
    "Sample",
    "Solution",
    "States",
    "evaluate",
    "sample",
    "solve",
]
