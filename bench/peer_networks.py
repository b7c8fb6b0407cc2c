"""The two networks of torch_trainer.py, with the same layers and inputs, as modules for kstep."""

import torch
import torch_trainer
from torch import Tensor

import kstep


def inputs(batch: kstep.Batch) -> Tensor:
    gains = batch.gains
    highest = gains.masked_fill(~batch.mask, -1e9).amax(1, keepdim=True)
    steps = (1 / batch.flips_left)[:, None].expand_as(gains)
    return torch.stack([gains / 2, (gains - highest) / 2, batch.couplings.abs().sum(2) / 4, steps], 2)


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
