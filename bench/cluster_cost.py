"""Measures the processor time that the learner, an actor and an oracle spend on one work unit.

Usage: python3 bench/cluster_cost.py [--updates=N] [LEARNER FLAG...]

A short run is subtracted from a long one, which leaves out starting and ending.
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from programs import BIN

PROGRAMS = ("learner", "actor", "oracle_service")


def processor_seconds(process: "subprocess.Popen[str]") -> float:
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{process.args!r} failed")
    return usage.ru_utime + usage.ru_stime


def run(updates: int, flags: list[str]) -> tuple[int, list[float]]:
    """Returns the number of units, and each program's processor time."""
    with tempfile.TemporaryDirectory() as run_dir:
        command = [f"{BIN}/learner", "--actors=0", "--listen=127.0.0.1:0"]
        command += ["--validation_states=10", *flags]
        command += [f"--run_dir={run_dir}", f"--updates={updates}", "--evaluate_every=1000000"]
        learner = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        assert learner.stderr is not None
        line = ""
        for line in learner.stderr:
            if address := re.search(r"listening on (\S+)", line):
                break
        else:
            raise SystemExit(line)
        worker_flags = [f"--learner={address[1]}", "--log_level=error"]
        workers = [subprocess.Popen([BIN / p, *worker_flags], text=True) for p in PROGRAMS[1:]]
        learner.stderr.read()
        seconds = [processor_seconds(process) for process in [learner, *workers]]
        units = re.findall(r"^--units=(\d+)", Path(run_dir, "settings.flags").read_text(), re.M)
    return updates * int(units[0]), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--updates", type=int, default=300)
    options, flags = parser.parse_known_args()
    few, short = run(max(1, options.updates // 10), flags)
    many, long = run(options.updates, flags)
    costs = [(b - a) / (many - few) for a, b in zip(short, long, strict=True)]
    for program, cost in zip(PROGRAMS, costs, strict=True):
        print(f"{program:15} {1000 * cost:8.2f} ms a unit")
    print(f"One learner keeps {costs[1] / costs[0]:.1f} actor cores busy,", end=" ")
    print(f"and {costs[2] / costs[0]:.1f} oracle cores.")


if __name__ == "__main__":
    main()
