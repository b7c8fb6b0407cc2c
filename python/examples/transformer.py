"""A graph transformer: every vertex attends to every other, with a bias from their coupling.

learner --network=python/examples/transformer.py:GraphTransformer --stop_at_accuracy=0.99
"""

import torch
from torch import Tensor, nn

import kstep


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.bias = nn.Parameter(torch.randn(2, heads, 1, 1))
        self.before = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.after = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, h: Tensor, positive: Tensor, negative: Tensor, padding: Tensor) -> Tensor:
        states, n, width = h.shape
        query, key, value = self.before(h).view(states, n, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        logits = query @ key.transpose(2, 3) / (width / self.heads) ** 0.5
        logits = logits + 3 * (self.bias[0] * positive + self.bias[1] * negative) + padding
        h = h + self.after((logits.softmax(3) @ value).transpose(1, 2).flatten(2))
        return h + self.feed(h)


class GraphTransformer(nn.Module):
    def __init__(self, width: int = 32, layers: int = 3, heads: int = 4) -> None:
        super().__init__()
        self.embed, self.head = nn.Linear(22, width), nn.Linear(width, 1)
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(layers))

    def forward(self, batch: kstep.Batch) -> Tensor:
        couplings = batch.couplings[:, None]
        padding = -1e9 * ~batch.mask[:, None, None]
        h = self.embed(batch.features)
        for block in self.blocks:
            h = block(h, couplings.relu(), (-couplings).relu(), padding)
        return self.head(h)[..., 0]


if __name__ == "__main__":
    run = kstep.train(GraphTransformer, updates=200)
    print(kstep.evaluate(run.model)["accuracy_local"])
