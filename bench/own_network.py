"""Times the two networks of torch_trainer.py to 99%: through kstep.train, and in that script.

Run it on an idle machine. Both stop once about 10,000 validation states of each kind show 99%. Our
time is that of the whole call. The script's own count leaves out its start-up and its evaluations.
Then it measures the share of a run's processor time that is spent outside the module.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import programs  # noqa: F401
import psutil

import kstep

HERE = Path(__file__).resolve().parent
# The script's best of those tried, on other seeds.
PEER_FLAGS = {
    "Coupling": "--net=coupling --mine=3 --updates=1000",
    "Transformer": "--net=transformer --mine=3 --updates=1000 --lr=0.03 --batch=64",
}
# Three standard errors above this is 99.1%.
TARGET = 0.987


def time_ours(name: str, seed: int) -> tuple[float, float]:
    """Seconds, and the lower of its two accuracies on 50,000 other states of each kind."""
    network = f"{HERE}/peer_networks.py:{name}"
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        run = kstep.train(network, run_dir=folder, seed=seed, stop_at_accuracy=TARGET)
        seconds = time.perf_counter() - started
    report = kstep.evaluate(run.model, count=50_000)
    return seconds, min(report["accuracy_random"], report["accuracy_local"])


def time_peer(name: str, seed: int) -> tuple[float, float]:
    flags = [*PEER_FLAGS[name].split(), "--evaluations=20", "--stop-at=0.99", f"--seed={seed}"]
    printed = subprocess.check_output([sys.executable, HERE / "torch_trainer.py", *flags])
    last = json.loads(printed.splitlines()[-1])
    return last["seconds"], min(last["random"], last["local"])


def share_outside(name: str, updates: int) -> float:
    """Of all that the machine does meanwhile, the start of Python included."""

    def busy() -> float:
        times = psutil.cpu_times()
        return float(times.user + times.system + times.softirq)

    with tempfile.TemporaryDirectory() as folder:
        os.environ["MODULE_SECONDS"] = folder
        before = busy()
        network = f"{HERE}/peer_networks.py:Timed{name}"
        kstep.train(network, run_dir=f"{folder}/run", updates=updates)
        total = busy() - before
        inside = sum(float(np.fromfile(path)[0]) for path in Path(folder).glob("*.bin"))
        del os.environ["MODULE_SECONDS"]
    return 1 - inside / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    for name, updates in (("Coupling", 1000), ("Transformer", 400)):
        ours, peer = [], []
        for seed in range(1, args.seeds + 1):
            ours.append(time_ours(name, seed))
            peer.append(time_peer(name, seed))
            cells = (
                f"{seconds:.1f} s, {accuracy:.2%}" for seconds, accuracy in (ours[-1], peer[-1])
            )
            print("{}, seed {}: kstep {}; the script {}".format(name, seed, *cells), flush=True)
        our_time, peer_time = (statistics.median(run[0] for run in runs) for runs in (ours, peer))
        print(
            f"{name}: {our_time:.1f} s against {peer_time:.1f} s, {peer_time / our_time:.1f} times"
        )
        print(f"{name}: {share_outside(name, updates):.1%} outside the module", flush=True)


if __name__ == "__main__":
    main()
