"""The two networks of torch_trainer.py, with the same layers and inputs, as modules for kstep."""

import functools
import os
import time
from typing import Any

import numpy as np
import torch
import torch_trainer
from torch import Tensor

import kstep


def inputs(batch: kstep.Batch) -> Tensor:
    gains = batch.gains
    highest = gains.masked_fill(~batch.mask, -1e9).amax(1, keepdim=True)
    steps = (1 / batch.flips_left)[:, None].expand_as(gains)
    return torch.stack(
        [gains / 2, (gains - highest) / 2, batch.couplings.abs().sum(2) / 4, steps], 2
    )


def padding(batch: kstep.Batch) -> Tensor | None:
    return None if batch.mask.all() else torch_trainer.MASKED * ~batch.mask


class Coupling(torch_trainer.Coupling):
    def __init__(self) -> None:
        super().__init__(width=32, layers=3)

    def forward(self, batch: kstep.Batch) -> Tensor:  # type: ignore[override]
        return self.score(inputs(batch), batch.couplings, padding(batch))


class Transformer(torch_trainer.Transformer):
    def __init__(self) -> None:
        super().__init__(width=32, layers=3)

    def forward(self, batch: kstep.Batch) -> Tensor:  # type: ignore[override]
        return self.score(inputs(batch), batch.couplings, padding(batch))


@functools.cache
def _record() -> Any:
    """The processor time that this process has spent in the module, as a file of one number."""
    return np.memmap(f"{os.environ['MODULE_SECONDS']}/{os.getpid()}.bin", float, "w+", shape=1).data


def _timed(network: Any) -> Any:
    """Notes the processor time of each forward pass, for own_network.py."""

    class Timed(network):
        def forward(self, batch: kstep.Batch) -> Tensor:
            _ = batch.gains, batch.couplings, batch.mask, batch.flips_left  # Building them is ours.
            started = time.process_time()
            scores = super().forward(batch)
            _record()[0] += time.process_time() - started
            return scores

    return Timed


def _timed_grad(*arguments: Any, grad: Any = torch.autograd.grad, **keywords: Any) -> Any:
    started = time.process_time()
    gradient = grad(*arguments, **keywords)
    _record()[0] += time.process_time() - started
    return gradient


if "MODULE_SECONDS" in os.environ:
    torch.autograd.grad = _timed_grad
TimedCoupling, TimedTransformer = _timed(Coupling), _timed(Transformer)
