"""Trains a small PyTorch network to find the first move of the best 3 flips, and scores it."""

import argparse

import torch
from torch import nn

import kstep


class Network(nn.Module):
    """Passes messages along positive and negative couplings, and through a pool of all vertices."""

    def __init__(self, width: int = 24, depth: int = 3) -> None:
        super().__init__()
        self.embed, self.head = nn.Linear(2, width), nn.Linear(width, 1)
        self.layers = nn.ModuleList(nn.Linear(4 * width, width) for _ in range(depth))

    def forward(self, states: kstep.States) -> torch.Tensor:
        couplings = torch.from_numpy(states.couplings()) / 2
        gains = couplings.sum(2)
        h = self.embed(torch.stack([gains, gains - gains.amax(1, keepdim=True)], 2))
        for layer in self.layers:
            pool = h.amax(1, keepdim=True).expand_as(h)
            heard = [h, couplings.relu() @ h, (-couplings).relu() @ h, pool]
            h = h + layer(torch.cat(heard, 2)).relu()
        return self.head(h)[..., 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=400)
    updates = parser.parse_args().updates

    torch.manual_seed(0)
    torch.set_num_threads(1)
    network = Network()
    optimizer = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=updates)
    for update in range(updates):
        batch = kstep.sample(128, seed=update)
        optimal = torch.from_numpy(batch.labels.optimal)
        # Any optimal first move will do, so the loss is that of picking none of them.
        log_p = network(batch).log_softmax(1)
        loss = -log_p.masked_fill(~optimal, -1e9).logsumexp(1).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()

    report = kstep.evaluate(network)
    for kind in ("random", "local"):
        print(f"{kind}: {report[f'accuracy_{kind}']:.1%} (greedy: {report[f'greedy_{kind}']:.1%})")


if __name__ == "__main__":
    main()
