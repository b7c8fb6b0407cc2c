"""Trained policies."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kstep._arrays import as_whole
from kstep._batch import Batch
from kstep._in_process import check_device, serve
from kstep._inputs import problem_for
from kstep._modules import find_class
from kstep._programs import core

if TYPE_CHECKING:
    from kstep import _core


@dataclass(frozen=True, eq=False)
class Prediction:
    """The policy's choice in one state. The arrays are in the order of the problem's variables."""

    move: Any  # The name of the vertex with the highest score.
    gain: float  # What that flip adds to the cut, or takes from the energy.
    probabilities: NDArray[np.float32]  # The softmax of the scores.
    scores: NDArray[np.float32]  # -inf for a frozen vertex.


@dataclass(frozen=True, eq=False)
class Predictions:
    """A Prediction with a row for each state."""

    moves: NDArray[np.int64]  # The column with the highest score.
    gains: NDArray[np.float64]  # What that flip gains.
    probabilities: NDArray[np.float32]  # A column for each vertex, padded with 0.
    scores: NDArray[np.float32]  # Likewise, padded with -inf.

    def __len__(self) -> int:
        return len(self.moves)


class Model:
    """A trained policy, made by kstep.load_model. Threads may share one."""

    def __init__(self, native: _core.Model, network: Any = None, device: str = "cpu") -> None:
        device = check_device(device)
        if network is not None:
            native = native.with_network(serve(network, device), device == "cuda")
        elif device != "cpu":
            raise ValueError("device has no effect without network")
        self._native, self._network, self._device = native, network, device
        self.policy = native.policy  # "lookahead", "sweep" or "walk".
        self.settings = native.settings  # What it was trained for, as the text of flags.
        self.updates = native.updates  # The number of updates that it has had.
        self._k = int(self.settings.get("k", 3))
        self._exactly = self.settings.get("exactly") == "true"

    def __repr__(self) -> str:
        return f"<kstep.Model: {self.policy}, {self.updates} updates>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._native.built_in:
            return load_model, ()
        return _decode, (self._native.encode(), self._network, self._device)

    @cached_property
    def weights(self) -> dict[str, NDArray[np.float32]]:
        """Read-only arrays by name, in the network's order."""
        tensors = self._native.tensors()
        weights = {}
        # Our own network's file gives every layer's tensors the same five names.
        is_ours = self.policy == "lookahead" and "network" not in self.settings
        for i, (name, shape, values) in enumerate(tensors):
            in_layer = is_ours and 0 < i < len(tensors) - 1
            weights[f"layers.{(i - 1) // 5}.{name}" if in_layer else name] = values.reshape(shape)
        for array in weights.values():
            array.flags.writeable = False
        return weights

    def module(self) -> Any:
        """A new torch.nn.Module that has these weights: the user's, or kstep.networks.Lookahead."""
        from kstep._runner import Runner
        from kstep.networks import Lookahead

        if self._network is None:
            return Lookahead(model=self)
        runner = Runner(find_class(self._network), self._device, [])
        runner.load(np.concatenate([array.ravel() for array in self.weights.values()]))
        return runner.module

    def predict(
        self,
        graph: Any,
        sides: Any,
        k: int | None = None,
        *,
        frozen: Iterable[Any] = (),
        weight: str | None = "weight",
    ) -> Prediction:
        """Scores each vertex as the first of the next k flips, by default as many as it learned.

        The arguments are those of Oracle.label.

        >>> kstep.load_model().predict([("hub", "a"), ("hub", "b"), ("hub", "c")], [0] * 4, 1).move
        'hub'
        """
        problem = problem_for(graph, sides, weight)
        move, gain, probabilities, scores = self._native.predict(
            problem._native,
            problem._sides(sides),
            self._k if k is None else as_whole(k, "k"),
            self._exactly,
            [] if type(frozen) is tuple and not frozen else problem._frozen(frozen),
        )
        return Prediction(problem.variables[move], gain, probabilities, scores)

    def predict_batch(
        self,
        graphs: Any,
        sides: Any,
        k: Any = None,
        *,
        frozen: Any = None,
        weight: str | None = "weight",
    ) -> Predictions:
        """Predicts for each row of `sides`, on all cores, with the arguments of label_batch."""
        batch = self._batch(graphs, sides, k, frozen, weight)
        moves, gains, probabilities, scores = self._native.predict_batch(batch)
        return Predictions(moves, gains, batch.rows(probabilities, 0), batch.rows(scores, -np.inf))

    def inputs(
        self,
        graph: Any,
        sides: Any,
        k: int | None = None,
        *,
        frozen: Iterable[Any] = (),
        weight: str | None = "weight",
    ) -> NDArray[np.float32]:
        """What the network sees of a state: a row for each vertex, of zeros if it is frozen."""
        problem = problem_for(graph, sides, weight)
        mask = np.isin(np.arange(len(problem)), problem._frozen(frozen))
        rows = self.inputs_batch(problem, problem._sides(sides)[None], k, frozen=mask[None])
        return rows.reshape(rows.shape[1:])

    def inputs_batch(
        self,
        graphs: Any,
        sides: Any,
        k: Any = None,
        *,
        frozen: Any = None,
        weight: str | None = "weight",
    ) -> NDArray[np.float32]:
        """The same for each row of `sides`: states × n × inputs, padded with zeros."""
        if self.policy != "lookahead":
            raise ValueError(f"this is a {self.policy} model, not a lookahead model")
        batch = self._batch(graphs, sides, k, frozen, weight)
        inputs, count = core.inputs(batch, self.settings.get("continuations") == "true")
        return batch.rows(inputs.reshape(-1, count), 0)

    def _batch(self, graphs: Any, sides: Any, k: Any, frozen: Any, weight: str | None) -> Batch:
        return Batch(
            graphs, sides, self._k if k is None else k, self._exactly, frozen, False, weight
        )


def _decode(encoded: bytes, network: Any, device: str) -> Model:
    return Model(core.decode_model(encoded), network, device)


def load_model(
    path: str | os.PathLike[str] | None = None, network: Any = None, *, device: str = "cpu"
) -> Model:
    """Opens a model file, a checkpoint or a run's folder, or names a built-in model.

    Those are "lookahead", "lookahead_general", "lookahead_deep", "sweep", "sweep_lattice" and
    "walk". With no path, each problem gets the lookahead model that suits it, and `weights` are
    those of "lookahead_general". A file holds no code, so a model of the user's own module needs
    that as `network` to predict.
    """
    native = core.default_model() if path is None else core.read_model(os.fsencode(path))
    return Model(native, network, device)


def as_model(given: Any, network: Any = None) -> Model:
    if isinstance(given, Model):
        return given if network is None else Model(given._native, network)
    if given is None or isinstance(given, str | os.PathLike):
        return load_model(given, network)
    if hasattr(given, "parameters"):
        raise TypeError("train a module with kstep.train, and give run.model to kstep.rollout")
    kind = type(given).__name__
    raise TypeError(f"model must be a path or a kstep.Model, such as run.model, not {kind}")
