"""Labelled states from training's generators, and the scoring of any model on them."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from kstep._arrays import as_reals, as_whole
from kstep._batch import Graphs, padded, real_vertices
from kstep._errors import no_option
from kstep._inputs import READ_OPTIONS, as_problem
from kstep._labels import Labels, padded_labels
from kstep._model import Model, as_model
from kstep._programs import core, spell

if TYPE_CHECKING:
    from kstep import _core

# Far from any seed that someone would train on.
EVALUATION_SEED = 2**63
_DISTRIBUTION = ("family", "nodes", "p", "degree", "weights")
_KEYWORDS = ("seed", "k", "exactly", "kind", "move_values", "files", "threads")


@dataclass(frozen=True, eq=False)
class States:
    """Cuts of graphs. Arrays have a row for each state, padded to the largest graph."""

    graphs: Graphs  # Each state's problem.
    sides: NDArray[np.uint8]  # 0 or 1 for each vertex.
    k: int  # How many flips to look ahead.
    exactly: bool  # Whether a set must have all k flips.

    def __len__(self) -> int:
        return len(self.sides)

    @property
    def mask(self) -> NDArray[np.bool_]:
        """True for vertices, and False for padding."""
        return real_vertices(self.graphs.vertices, self.sides.shape[1])

    def couplings(self, dtype: Any = np.float32) -> NDArray[Any]:
        """J[state, u, v], whose row v sums to what flipping v gains.

        In Max-Cut it is w(u, v) s(u) s(v). Linear terms lie on the diagonal.
        """
        graphs, width = self.graphs, self.sides.shape[1]
        spins = 2 * self.sides.astype(dtype) - 1
        couplings = graphs.adjacency(dtype)
        fields: Any = (
            0 if graphs.linear is None else padded(graphs.linear, graphs.vertices, width, 0)
        )
        if graphs.kind == "qubo":
            couplings /= 2
            fields = fields + couplings.sum(2)
        elif graphs.kind == "ising":
            couplings *= 2
            fields = 2 * fields
        else:
            fields = -fields
        couplings *= spins[:, :, None]
        couplings *= spins[:, None, :]
        if np.ndim(fields):
            couplings[:, range(width), range(width)] = fields * spins
        return couplings


@dataclass(frozen=True, eq=False)
class Sample(States):
    """States with their exact labels, as kstep.sample draws them."""

    labels: Labels  # Their Labels. The other attributes are those of States.


def _expanded(file: Any) -> list[Any]:
    """A folder stands for the files in it."""
    if not isinstance(file, str | os.PathLike):
        return [file]
    return list(map(os.fsdecode, core.files_at(os.fsencode(file))))


def _draw_options(
    count: int, seed: int, files: Any, options: dict[str, Any], model: Model | None = None
) -> tuple[_core.DrawOptions, int]:
    """Also returns the number of threads."""
    given = {name: value for name, value in options.items() if value is not None}
    given.pop("log_level", None)  # Nothing is logged.
    k, exactly, threads = given.pop("k", None), given.pop("exactly", None), given.pop("threads", 0)
    distribution = {name: spell(given.pop(name)) for name in _DISTRIBUTION if name in given}
    if unknown := given.keys() - {"weight", *READ_OPTIONS}:
        raise ValueError(no_option(min(unknown), [*_KEYWORDS, *_DISTRIBUTION, *READ_OPTIONS]))
    listed = list(files) if isinstance(files, list | tuple | set | Iterator) else [files]
    if not listed and "problem" in given:
        distribution["problem"] = spell(given.pop("problem"))
    if given and not listed:
        raise ValueError(f"{min(given)} has no effect without files")
    given.pop("weight", None)
    listed = [each for file in listed for each in _expanded(file)]
    own = [
        (
            str(file) if isinstance(file, str | os.PathLike) else f"files[{i}]",
            as_problem(file, options.get("weight", "weight"), None, given)._native,
        )
        for i, file in enumerate(listed)
    ]
    drawing = core.draw_options(
        as_whole(count, "count", 63),
        as_whole(seed, "seed", 64),
        None if k is None else as_whole(k, "k"),
        None if exactly is None else bool(exactly),
        distribution,
        own,
        None if model is None else model._native,
    )
    return drawing, as_whole(threads, "threads")


def sample(
    count: int,
    *,
    seed: int = 1,
    k: int = 3,
    exactly: bool = False,
    kind: Literal["random", "local", "mixed"] = "mixed",
    move_values: bool = False,
    files: Sequence[Any] = (),
    **options: Any,
) -> Sample:
    """Draws and labels states as `kstep sample` does, on random graphs or on those in `files`.

    `files` may hold problems as well as paths. `options` are that command's other flags: problem,
    family, nodes, p, degree, weights and threads. A range is a tuple, and choices are a list.

    >>> kstep.sample(100, nodes=(10, 12), weights=["unit", "signed"]).labels.optimal.shape
    (100, 12)
    """
    drawing, threads = _draw_options(count, seed, files, {**options, "k": k, "exactly": exactly})
    _, fields, sides, labels = core.draw(drawing, kind, True, bool(move_values), threads)
    graphs = Graphs(*fields)
    width = int(graphs.vertices.max())
    return Sample(
        graphs,
        padded(sides, graphs.vertices, width, 0),
        drawing.k,
        drawing.exactly,
        padded_labels(labels, graphs.vertices, width, move_values),
    )


def evaluate(
    model: Callable[[States], Any] | Model | str | os.PathLike[str] | Mapping[str, Any],
    *,
    network: Any = None,
    count: int = 5000,
    batch_size: int = 500,
    seed: int = EVALUATION_SEED,
    files: Sequence[Any] = (),
    **options: Any,
) -> dict[str, Any]:
    """Scores `model` on `count` random states and as many local optima, as `kstep evaluate` does.

    `model` is a kstep model or its path, or a callable. That is given batches of States, and
    returns a score for each vertex of each state, or the vertex that it flips in each. `options`
    are those of `sample`. Returns the command's report. `network` is as for load_model.

    Given a dictionary of kstep models, it returns their reports on the same states by the same
    names, each with its paired lead over the first.

    >>> report = kstep.evaluate(kstep.load_model(), count=500)
    >>> report["accuracy_local"] > report["greedy_local"]
    True
    """
    if isinstance(model, Mapping):
        if not model or any(map(callable, model.values())):
            raise ValueError("a comparison takes one or more kstep models, or their paths")
        models = {str(name): as_model(each) for name, each in model.items()}
        for name, each in models.items():
            if "network" in each.settings and each._network is None:
                models[name] = as_model(each, network)
        drawing, threads = _draw_options(count, seed, files, options, next(iter(models.values())))
        natives = [(name, each._native) for name, each in models.items()]
        return dict(json.loads(core.compare(natives, drawing, threads)))
    if not callable(model):
        own = as_model(model, network)
        drawing, threads = _draw_options(count, seed, files, options, own)
        return dict(json.loads(core.evaluate(own._native, drawing, threads)))
    if network is not None:
        raise ValueError("network has no effect on a callable")
    drawing, threads = _draw_options(count, seed, files, options)
    batch_size = as_whole(batch_size, "batch_size") or count
    parts, scores = [], []
    for kind in ("random", "local"):
        drawn, fields, flat_sides, _ = core.draw(drawing, kind, False, False, threads)
        parts.append(drawn)
        every = Graphs(*fields)
        sides = padded(flat_sides, every.vertices, int(every.vertices.max()), 0)
        for first in range(0, len(every), batch_size):
            graphs = every[first : first + batch_size]
            rows = sides[first : first + batch_size, : graphs.vertices.max()]
            states = States(graphs, rows, drawing.k, drawing.exactly)
            scores.append(flat_scores(as_reals(model(states), "the model's answers"), states.mask))
    return dict(json.loads(core.judge(parts, np.concatenate(scores), seed, threads)))


def flat_scores(answer: NDArray[np.float64], mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    """One for each vertex of each state, from a model's padded scores or its moves."""
    if answer.shape == (len(mask),):
        moves = np.arange(mask.shape[1]) == answer[:, None]
        if not (valid := (moves & mask).any(1)).all():
            raise ValueError(f"the model's move {answer[valid.argmin()]:g} is not a vertex")
        answer = moves.astype(np.float64)
    if answer.shape != mask.shape:
        raise ValueError(
            f"the model must return scores of shape {mask.shape} or moves of shape "
            f"({len(mask)},), not {answer.shape}"
        )
    if np.isnan(scores := answer[mask]).any():
        raise ValueError("the model returned a score that is NaN")
    return np.nan_to_num(scores)
