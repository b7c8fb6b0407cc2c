"""Users' modules for the tests: a sound one, and one for each mistake."""

import os
import random

import torch
from torch import nn


class Small(nn.Module):
    """It has dropout, a frozen parameter, one that is never used and a random constant buffer."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(44, 16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 1))
        self.frozen = nn.Parameter(torch.ones(22), requires_grad=False)
        self.unused = nn.Parameter(torch.ones(()))
        self.register_buffer("constant", torch.rand(22))

    def forward(self, batch):
        own = batch.features * self.frozen + self.constant
        return self.layers(torch.cat([own, batch.couplings @ own], 2))[..., 0]


class FailsLater(Small):
    """Once the file that FAULT names is there."""

    def forward(self, batch):
        if os.path.exists(os.environ["FAULT"]):
            raise KeyError("my own mistake")
        return super().forward(batch)


class WrongShape(Small):
    def forward(self, batch):
        return super().forward(batch)[..., None]


class NotANumber(Small):
    def forward(self, batch):
        return super().forward(batch) + batch.gains.log()


class NanGradient(Small):
    def forward(self, batch):
        return super().forward(batch) + (0 * self.unused).sqrt()


class Detached(Small):
    def forward(self, batch):
        return super().forward(batch).detach()


class Normalizes(Small):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm1d(1)

    def forward(self, batch):
        return self.norm(super().forward(batch)[:, None])[:, 0]


class Unrepeatable(Small):
    def forward(self, batch):
        return super().forward(batch) + random.random()


class NeedsArguments(Small):
    def __init__(self, width):
        super().__init__()


class Doubles(Small):
    def __init__(self):
        super().__init__()
        self.double()
