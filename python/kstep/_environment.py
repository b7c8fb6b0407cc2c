"""Local searches that a policy steps from Python."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kstep._arrays import as_indices, as_reals, as_whole
from kstep._batch import Batch, Graphs, as_problems, concatenate, padded, real_vertices
from kstep._labels import Labels
from kstep._model import Model, as_model
from kstep._oracle import Oracle
from kstep._problem import Problem
from kstep._programs import core
from kstep._sample import States, flat_scores


class Environment:
    """A batch of searches: `starts` of them on the first problem, then on the second, and so on.

    They begin at `sides`, a row for each search, or else at random. Arrays have a row for each
    search, padded to the largest problem, and moves are column numbers.

    >>> env = kstep.Environment([("a", "b"), ("b", "c")], sides=[[0, 0, 0]])
    >>> env.gains
    array([[1., 2., 1.]])
    >>> env.step([1]), env.best_values
    (array([2.]), array([2.]))
    """

    def __init__(
        self,
        problems: Any,
        starts: int = 1,
        *,
        sides: Any = None,
        seed: int = 1,
        weight: str | None = "weight",
    ) -> None:
        self.problems = as_problems(problems, weight)
        self.starts = as_whole(starts, "starts")
        if not self.problems or not self.starts or not all(map(len, self.problems)):
            raise ValueError("an environment needs a start, a problem, and a variable in each")
        if len({problem.kind for problem in self.problems}) > 1:
            raise ValueError("the problems must be of one kind: all Max-Cut, all QUBO or all Ising")
        if sides is not None and len(self.problems) == self.starts == 1:
            self.starts = len(sides)
        self._each = [problem for problem in self.problems for _ in range(self.starts)]
        self._vertices = np.array(list(map(len, self._each)), np.uint32)
        self._seed, self._episode = as_whole(seed, "seed", 64), 0
        self.mask = real_vertices(self._vertices, int(self._vertices.max()))  # False for padding.
        self.reset(sides)

    def __len__(self) -> int:
        return len(self._each)

    def reset(self, sides: Any = None) -> None:
        """Starts every search again, at `sides` or at new random ones."""
        flat = None if sides is None else Batch(self._each, sides, 1).sides
        if flat is not None and len(flat) != self._vertices.sum():
            raise ValueError(f"sides must have a row for each of the {len(self)} searches")
        natives = [problem._native for problem in self._each]
        self._native = core.Searches(natives, flat, self._seed, self._episode)
        self._episode += 1
        self.flips = 0  # How many each search has made.
        self.last_flipped = np.zeros(self.mask.shape, np.int64)  # Its flip number, or 0.

    def step(self, moves: Any) -> NDArray[np.float64]:
        """Flips one vertex in each search, and returns what that gained."""
        chosen = as_indices(moves, "moves")
        if chosen.shape != (len(self),):
            raise ValueError(f"moves must have the shape ({len(self)},), not {chosen.shape}")
        gains = self._native.flip(chosen)
        self.flips += 1
        self.last_flipped[np.arange(len(self)), chosen] = self.flips
        return gains

    def choose(self, scores: Any) -> NDArray[np.int64]:
        """Each search's top-scored move among those that lead somewhere new, if any does."""
        return self._native.choose(flat_scores(as_reals(scores, "the scores"), self.mask))

    def _rows(self, flat: NDArray[Any], fill: Any) -> NDArray[Any]:
        return padded(flat, self._vertices, self.mask.shape[1], fill)

    @property
    def gains(self) -> NDArray[np.float64]:
        """What each flip would add to the cut, or take from the energy. Padding has −∞."""
        return self._rows(self._native.gains(), -np.inf)

    @property
    def sides(self) -> NDArray[np.uint8]:
        """Each search's present state."""
        return self._rows(self._native.sides(), 0)

    @property
    def best_sides(self) -> NDArray[np.uint8]:
        """The best state that each search has met."""
        return self._rows(self._native.best_sides(), 0)

    @property
    def values(self) -> NDArray[np.float64]:
        """Each search's cut or energy."""
        return self._native.values()

    @property
    def best_values(self) -> NDArray[np.float64]:
        """The best of those since its start."""
        return self._native.best_values()

    @property
    def unvisited(self) -> NDArray[np.bool_]:
        """True for each flip that leads to a state where that search has not been."""
        return self._rows(self._native.unvisited(), 0).view(np.bool_)

    @cached_property
    def graphs(self) -> Graphs:
        """Each search's problem."""
        # As given, a problem may list a pair twice, and its linear terms among its pairs.
        merged = [Problem(each.kind, each.variables, each._native) for each in self.problems]
        return concatenate([problem for problem in merged for _ in range(self.starts)])

    def couplings(self, dtype: Any = np.float32) -> NDArray[Any]:
        """As States.couplings gives them: row v sums to what flipping v gains."""
        return States(self.graphs, self.sides, 1, False).couplings(dtype)

    def labels(self, k: Any = 3, **options: Any) -> Labels:
        """The oracle's labels of the present states. `options` are those of Oracle.label_batch."""
        return Oracle().label_batch(self._for_batches, self.sides, k, **options)

    @property
    def _for_batches(self) -> Any:
        return self.problems[0] if len(self.problems) == 1 else self.graphs


@dataclass(frozen=True, eq=False)
class Rollout:
    """A policy's cuts or energies. Column f of a curve is after f flips."""

    values: NDArray[np.float64]  # problems × starts × (flips + 1)
    best_values: NDArray[np.float64]  # problems × (flips + 1): the best so far, over all starts.
    best_sides: list[NDArray[np.uint8]]  # For each problem.


def rollout(
    policy: Callable[[Environment], Any] | Model | str | os.PathLike[str],
    problems: Any,
    *,
    starts: int = 50,
    flips: int | None = None,
    k: int | None = None,
    seed: int = 1,
    weight: str | None = "weight",
) -> Rollout:
    """Follows a policy from random starts. By default that is ECO-DQN's protocol: 50 starts, each
    with twice as many flips as the problem has vertices, and the best state met is the answer.

    `policy` is a lookahead model, which looks `k` flips ahead, or a callable. That is given the
    Environment, and returns a score for each vertex of each search, or a move for each search. A
    flip back to a state that the search has been in gives way to the next best, so none cycles.
    A smaller problem's curves are flat once its own flips are spent.

    >>> ring = [(0, 1), (1, 2), (2, 3), (3, 0)]
    >>> kstep.rollout(lambda env: env.gains, ring).best_values[:, -1]
    array([4.])
    """
    if callable(policy) and k is not None:
        raise ValueError("k has no effect on a callable")
    model = None if callable(policy) else as_model(policy)
    env = Environment(problems, starts, seed=seed, weight=weight)
    budgets = np.array(
        [2 * len(p) if flips is None else as_whole(flips, "flips") for p in env.problems]
    )
    sign = 1 if env.problems[0].kind == "maxcut" else -1
    shape = (len(env.problems), env.starts)
    values = np.empty((*shape, budgets.max() + 1))
    best = np.empty((shape[0], budgets.max() + 1))
    best_sides = [np.empty(0, np.uint8)] * shape[0]
    while True:
        going = budgets >= env.flips
        records = sign * env.best_values.reshape(shape)
        values[going, :, env.flips] = env.values.reshape(shape)[going]
        best[going, env.flips] = sign * records.max(1)[going]
        for i in np.flatnonzero(budgets == env.flips):
            row = env.best_sides[i * env.starts + records[i].argmax()]
            best_sides[i] = row[: len(env.problems[i])].copy()
            values[i, :, env.flips :] = values[i, :, env.flips, None]
            best[i, env.flips :] = best[i, env.flips]
        if env.flips == budgets.max():
            return Rollout(values, best, best_sides)
        if model is None:
            assert callable(policy)
            scores = policy(env)
        else:
            ahead = np.minimum(model._k if k is None else k, env._vertices)
            scores = model.predict_batch(env._for_batches, env.sides, ahead).scores
        env.step(env.choose(scores))
