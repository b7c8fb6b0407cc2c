"""Times training on the CPU and on a GPU, for small and large networks, on the stated task."""

import argparse
import os
import tempfile
from pathlib import Path
from typing import Any

import programs  # noqa: F401

import kstep

TRANSFORMER = f"{Path(__file__).parent.parent}/python/examples/transformer.py:GraphTransformer"
CORES = len(os.sched_getaffinity(0))
# Batches of 4,096 labelled states, with no screening, so that the gradients are most of the work.
LARGE = {"units": 16, "unit_labels": 256, "unit_starts": 32, "screen": 1}
CASES: dict[str, tuple[str | None, dict[str, Any], int]] = {
    "ours": (None, {}, 200),
    "ours, 256 wide, large batch": (None, {"width": 256, "layers": 8, **LARGE}, 12),
    "transformer": (TRANSFORMER, {}, 100),
    "transformer, large batch": (TRANSFORMER, LARGE, 20),
}


def rate(network: str | None, settings: dict[str, Any], updates: int, device: str) -> float:
    """Updates a second, after the first quarter."""
    # Each actor that runs a module on the GPU is a process with a CUDA context of its own.
    actors = min(CORES, settings.get("units", 2), 4 if network and device == "cuda" else CORES)
    with tempfile.TemporaryDirectory() as folder:
        metrics = kstep.train(
            network,
            actors=actors,
            run_dir=folder,
            device=device,
            updates=updates,
            evaluate_every=updates // 4,
            validation_states=10,
            **settings,
        ).metrics
    first, last = metrics[1], metrics[-1]
    return float((last["update"] - first["update"]) / (last["seconds"] - first["seconds"]))


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    for name, case in CASES.items():
        cpu, gpu = (rate(*case, device) for device in ("cpu", "cuda"))
        print(
            f"{name}: {cpu:.1f} updates a second on {CORES} cores; {gpu:.1f} with the GPU",
            flush=True,
        )


if __name__ == "__main__":
    main()
