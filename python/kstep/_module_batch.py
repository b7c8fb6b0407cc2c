"""What a module's forward is given."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor


class Batch:
    """B states, padded to n vertices. Each field is built when it is first used.

    Gains and couplings are in units of their problem's typical coupling. A vertex that an episode
    has flipped is left out, since all that it does is in the others' gains. Padding holds zeros.
    """

    def __init__(self, states: int, width: int, fetch: Callable[[str], Any], device: str) -> None:
        self.shape = (states, width)
        self._fetch, self._device = fetch, device

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<kstep.Batch: {self.shape[0]} states of up to {self.shape[1]} vertices>"

    def _field(self, name: str, dtype: Any, *shape: int) -> Tensor:
        import torch

        values = np.frombuffer(self._fetch(name), dtype)
        # A copy in PyTorch's own memory: how a kernel rounds can depend on alignment.
        return torch.tensor(values, device=self._device).view(
            shape if values.size else shape[:-1] + (0,)
        )

    @cached_property
    def gains(self) -> Tensor:
        """B × n: what flipping each vertex gains."""
        return self._field("gains", np.float32, *self.shape)

    @cached_property
    def couplings(self) -> Tensor:
        """B × n × n: flipping u and v gains gains[u] + gains[v] − 2·couplings[u, v]."""
        return self._field("couplings", np.float32, *self.shape, -1)

    @cached_property
    def mask(self) -> Tensor:
        """B × n: true where a vertex may be flipped, and false for padding."""
        return self._field("mask", np.bool_, *self.shape)

    @cached_property
    def flips_left(self) -> Tensor:
        """B whole numbers, from 1 to k."""
        return self._field("flips_left", np.int64, -1)

    @cached_property
    def features(self) -> Tensor:
        """B × n × 22: the inputs of our own network."""
        return self._field("features", np.float32, *self.shape, -1)

    @cached_property
    def continuations(self) -> Tensor:
        """B × n × 10: its further inputs, on what greedy flips after each vertex would gain."""
        return self._field("continuations", np.float32, *self.shape, -1)

    @cached_property
    def edge_index(self) -> Tensor:
        """2 × E, as in PyTorch Geometric: each edge both ways, over the B·n rows, by target."""
        return self._field("edge_index", np.int64, 2, -1)

    @cached_property
    def edge_couplings(self) -> Tensor:
        """E: the coupling of each of those."""
        return self._field("edge_couplings", np.float32, -1)
