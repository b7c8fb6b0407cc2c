"""Times training to a given accuracy beside its peers, and checks each model on unseen states.

Run it on an idle machine with a Python that has torch. A learner's time is from launch to exit. The
PyTorch script's is the `seconds` that it prints, which leaves out its start-up and its evaluations.
"""

import argparse
import functools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from programs import BIN, KSTEP

HERE = Path(__file__).resolve().parent
PEER_FLAGS = ["--mine=3", "--updates=1000", "--evaluations=20", "--stop-at=0.99"]

Result = tuple[float, float, float]  # Seconds, then accuracy on random states and on local optima.


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run_learner(programs: Path, accuracy: float, seed: int) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--stop_at_accuracy={accuracy}", f"--seed={seed}", f"--run_dir={folder}"]
        started = time.perf_counter()
        output(programs / "learner", "--actors=2", *flags)
        seconds = time.perf_counter() - started
        report = json.loads(
            output(KSTEP, "evaluate", f"--model={folder}", "--count=100000", "--json")
        )
    return seconds, report["accuracy_random"], report["accuracy_local"]


def run_script(seed: int) -> Result:
    printed = output(sys.executable, HERE / "torch_trainer.py", *PEER_FLAGS, f"--seed={seed}")
    last = json.loads(printed.splitlines()[-1])
    return last["seconds"], last["random"], last["local"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--accuracy", type=float, default=0.99, help="the script runs only to 0.99")
    parser.add_argument("--release", type=Path, metavar="BIN", help="another build's programs")
    args = parser.parse_args()
    trainers: dict[str, Callable[[int], Result]] = {
        name: functools.partial(run_learner, programs, args.accuracy)
        for name, programs in [("kstep", BIN), ("release", args.release)]
        if programs
    }
    if args.accuracy == 0.99:
        trainers["script"] = run_script
    times: dict[str, list[float]] = {name: [] for name in trainers}
    for seed in range(11, 11 + args.seeds):  # Lower ones served for tuning.
        for name, train in trainers.items():
            seconds, random, local = train(seed)
            times[name].append(seconds)
            print(f"seed {seed}, {name:8}{seconds:7.2f} s{random:8.2%}{local:8.2%}", flush=True)
    for name, each in times.items():
        median = statistics.median(each)
        print(
            f"{name}: {median:.2f} s, {median / statistics.median(times['kstep']):.2f} times ours"
        )


if __name__ == "__main__":
    main()
