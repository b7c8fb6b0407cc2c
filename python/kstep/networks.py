"""Our lookahead network as a PyTorch module, to read, change and fine-tune.

It gives the scores that the programs' own version gives, up to rounding.
"""

from __future__ import annotations

import os

import torch
from torch import Tensor, nn

from kstep._model import Model, as_model
from kstep._module_batch import Batch

INPUTS, CONTINUATION_INPUTS = 22, 10
POOLED = 3  # How many of each channel's highest values a state shares with all its vertices.
POOL_FLOOR = -2.0
LARGEST_COUPLING = 8.0
FULL_SUM = 4.0  # Past this total coupling of one sign, a sum over neighbours becomes a mean.


def _matrix(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter((2 * torch.rand(rows, columns) - 1) / rows**0.5)


class Edges:
    """A batch's edges, each with its share of its target's sum over couplings of its own sign."""

    def __init__(self, batch: Batch) -> None:
        self.sources, self.targets = batch.edge_index
        self.couplings = batch.edge_couplings.clamp(-LARGEST_COUPLING, LARGEST_COUPLING)[:, None]
        sizes = torch.cat([self.couplings, -self.couplings], 1).relu()
        totals = sizes.new_zeros(batch.mask.numel(), 2).index_add_(0, self.targets, sizes)
        self.shares = (2 * sizes / totals.clamp(min=FULL_SUM)[self.targets]).split(1, 1)


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        # Mostly negative: a negative coupling is what makes two flips worth more together.
        self.slope = nn.Parameter(torch.linspace(-2, 1, width)[None])
        self.mix = _matrix(4 * width, width)
        self.pool = _matrix(POOLED * width, width)
        self.bias = nn.Parameter(torch.zeros(1, width))
        self.out = _matrix(width, width)

    def forward(self, h: Tensor, edges: Edges, mask: Tensor) -> Tensor:
        """`h` has a row for each of the B·n places."""
        x = h * (h.square().mean(1, keepdim=True) + 1e-3).rsqrt()
        zeros, heard = torch.zeros_like(h), x.index_select(0, edges.sources)
        sums = [zeros.index_add(0, edges.targets, heard * share) for share in edges.shares]
        offers = h.index_select(0, edges.sources) + edges.couplings * self.slope
        best = zeros.scatter_reduce(0, edges.targets[:, None].expand_as(offers), offers, "amax")

        table = x.view(*mask.shape, -1).masked_fill(~mask[..., None], POOL_FLOOR)
        table = nn.functional.pad(table, (0, 0, 0, POOLED), value=POOL_FLOOR)
        context = table.topk(POOLED, 1).values.flatten(1) @ self.pool + self.bias
        mixed = (torch.cat([x, *sums, best], 1) @ self.mix).view(*mask.shape, -1)
        return h + (mixed + context[:, None]).relu().flatten(0, 1) @ self.out


class Lookahead(nn.Module):
    """With `model`, a kstep.Model or what load_model takes, it has that model's shape and weights.

    >>> from kstep.networks import Lookahead
    >>> class Tuned(Lookahead):
    ...     def __init__(self):
    ...         super().__init__(model="lookahead_general")
    >>> len(Tuned().layers)
    6
    """

    def __init__(
        self,
        width: int = 16,
        layers: int = 5,
        continuations: bool = False,
        model: Model | str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__()
        weights = [] if model is None else list(as_model(model).weights.values())
        if weights:
            (inputs, width), layers = weights[0].shape, len(weights) // 5
            continuations = inputs > INPUTS
        self.continuations = bool(continuations)
        # The parameters are listed in the order of a model's tensors.
        self.embed = _matrix(INPUTS + continuations * CONTINUATION_INPUTS, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(layers))
        self.head = nn.ParameterList([_matrix(width, 1)])
        if weights:
            if [each.shape for each in self.parameters()] != [each.shape for each in weights]:
                raise ValueError("model: it is not a model of our lookahead network")
            for parameter, values in zip(self.parameters(), weights, strict=True):
                parameter.data = torch.tensor(values)

    def forward(self, batch: Batch) -> Tensor:
        inputs = batch.features
        if self.continuations:
            inputs = torch.cat([inputs, batch.continuations], 2)
        h, edges = inputs.flatten(0, 1) @ self.embed, Edges(batch)
        for layer in self.layers:
            h = layer(h, edges, batch.mask)
        return (h @ self.head[0]).view(batch.shape)
