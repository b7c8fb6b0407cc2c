"""Trains in a new folder, and reports the run's time, memory and accuracy.

Memory is that of the learner and its children together, in each quarter of the run. Accuracy is on
100,000 states of each kind that played no part in training or in stopping.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from programs import BIN, KSTEP


def mebibytes(pid: str) -> float:
    """Resident, with shared libraries counted once for each process."""
    total = 0.0
    with suppress(OSError):
        pages = int(Path("/proc", pid, "statm").read_text().split()[1])
        total = pages * os.sysconf("SC_PAGE_SIZE") / 2**20
        for children in Path("/proc", pid).glob("task/*/children"):
            total += sum(map(mebibytes, children.read_text().split()))
    return total


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-") or Path(sys.argv[1]).exists():
        sys.exit(f"usage: long_run.py RUN_DIR [FLAGS]\n\n{__doc__}")
    folder, flags = sys.argv[1], ["--actors=2", "--log_level=warning", *sys.argv[2:]]
    started, samples = time.perf_counter(), []
    learner = subprocess.Popen([BIN / "learner", f"--run_dir={folder}", *flags])
    while learner.poll() is None:
        samples.append(mebibytes(str(learner.pid)))
        time.sleep(0.1)
    if learner.returncode != 0:
        sys.exit(learner.returncode)
    quarters = [samples[i * len(samples) // 4 :][: len(samples) // 4 + 1] for i in range(4)]
    peaks = ", ".join(f"{max(quarter):.0f}" for quarter in quarters)
    print(f"{time.perf_counter() - started:.1f} s; peak MiB by quarter: {peaks}", flush=True)
    model = f"--model={folder}/model.kstep"
    subprocess.run([KSTEP, "evaluate", model, "--count=100000"], check=True)


if __name__ == "__main__":
    main()
