"""A sparse message-passing network, whose cost grows with the edges and not with n².

It has PyTorch Geometric's layout: a row for each vertex of each state, `edge_index` and a row of
attributes for each edge. So a layer of that library, such as GINEConv, can replace Convolution.

    learner --network=python/examples/message_passing.py:MessagePassing --stop_at_accuracy=0.99
"""

import torch
from torch import Tensor, nn

import kstep


class Convolution(nn.Module):
    """Sums each vertex's neighbours, each gated by its edge."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(2, width, bias=False)
        self.own, self.heard = nn.Linear(width, width), nn.Linear(width, width, bias=False)

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        sources, targets = edge_index
        messages = x.index_select(0, sources) * self.gate(edge_attr)
        return self.own(x) + self.heard(torch.zeros_like(x).index_add_(0, targets, messages))


class MessagePassing(nn.Module):
    def __init__(self, width: int = 32, layers: int = 3) -> None:
        super().__init__()
        self.embed, self.head = nn.Linear(22, width), nn.Linear(width, 1)
        self.convolutions = nn.ModuleList(Convolution(width) for _ in range(layers))
        self.pools = nn.ModuleList(nn.Linear(width, width) for _ in range(layers))

    def forward(self, batch: kstep.Batch) -> Tensor:
        edge_attr = torch.stack([batch.edge_couplings, -batch.edge_couplings], 1).relu()
        padding = -1e9 * ~batch.mask[..., None]
        h = self.embed(batch.features)
        for convolution, pool in zip(self.convolutions, self.pools, strict=True):
            heard = convolution(h.flatten(0, 1), batch.edge_index, edge_attr).view_as(h)
            h = h + (heard + pool((h + padding).amax(1, keepdim=True))).relu()
        return self.head(h)[..., 0]


if __name__ == "__main__":
    run = kstep.train(MessagePassing, updates=200)
    print(kstep.evaluate(run.model)["accuracy_local"])
