"""The two networks of torch_trainer.py, with the same layers and inputs, as modules for kstep."""

import functools
import os
import time
from typing import Any, TextIO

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
def _record() -> TextIO:
    return open(f"{os.environ['MODULE_SECONDS']}/{os.getpid()}.txt", "w", buffering=1)


def _timed(network: Any) -> Any:
    """Notes the processor time of each forward and backward pass, for own_network.py."""

    class Timed(network):
        def forward(self, batch: kstep.Batch) -> Tensor:
            _ = (
                batch.gains,
                batch.couplings,
                batch.mask,
                batch.flips_left,
            )  # Building these is ours.
            started = time.process_time()
            scores = super().forward(batch)
            print(time.process_time() - started, file=_record())
            if scores.requires_grad:
                # A backward pass goes from the scores to the first layer.
                scores.register_hook(lambda _: setattr(self, "started", time.process_time()))
                if not hasattr(self, "hook"):
                    self.hook = self.embed.weight.register_hook(
                        lambda _: print(time.process_time() - self.started, file=_record())
                    )
            return scores

    return Timed


TimedCoupling, TimedTransformer = _timed(Coupling), _timed(Transformer)
