"""Times training to 99% beside the PyTorch peer, and checks each model on unseen states.

Run it on an idle machine with a Python that has torch. Our time is from launch to exit. The
peer's is the `seconds` that it prints, which leaves out its start-up and its evaluations.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import BIN, KSTEP

HERE = Path(__file__).resolve().parent
PEER_FLAGS = ["--mine=3", "--updates=1000", "--evaluations=20", "--stop-at=0.99"]


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run_ours(seed: int) -> tuple[float, float, float]:
    """Seconds, then accuracy on random states and on local optima."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--actors=2", "--stop_at_accuracy=0.99", f"--seed={seed}", f"--run_dir={folder}"]
        started = time.perf_counter()
        output(BIN / "learner", *flags)
        seconds = time.perf_counter() - started
        model = f"--model={folder}/model.kstep"
        report = json.loads(output(KSTEP, "evaluate", model, "--count=100000", "--json"))
    return seconds, report["accuracy_random"], report["accuracy_local"]


def run_peer(seed: int) -> tuple[float, float, float]:
    printed = output(sys.executable, HERE / "torch_trainer.py", *PEER_FLAGS, f"--seed={seed}")
    last = json.loads(printed.splitlines()[-1])
    return last["seconds"], last["random"], last["local"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    print("seed   kstep s  random   local    peer s  random   local")
    ours, peer = [], []
    for seed in range(1, args.seeds + 1):
        ours.append(run_ours(seed))
        peer.append(run_peer(seed))
        cells = (f"{s:10.2f}{random:8.2%}{local:8.2%}" for s, random, local in (ours[-1], peer[-1]))
        print(f"{seed:4}" + "".join(cells), flush=True)
    our_time, peer_time = (statistics.median(run[0] for run in runs) for runs in (ours, peer))
    ratio = peer_time / our_time
    print(f"median: {our_time:.2f} s against {peer_time:.1f} s, {ratio:.1f} times sooner")


if __name__ == "__main__":
    main()
