"""Measures the processor time and the bytes that one update costs each program.

Usage: python3 bench/cluster_cost.py [--updates=N] [LEARNER FLAG...]

A gradient worker takes every gradient, so the learner's time is what no other machine can take
over. A short run is subtracted from a long one, which leaves out starting and ending.
"""

import argparse
import os
import re
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress

from programs import BIN

WORKERS = {
    "actor": ["actor", "--learner={}"],
    "oracle": ["oracle_service", "--learner={}"],
    "gradient worker": ["learner", "--join={}"],
}


class Relay:
    """Passes one worker's connection to the learner on, and counts its bytes each way."""

    def __init__(self, port: int) -> None:
        self.counts = [0, 0]
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
        for way, end in enumerate(ends):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass, args=(way, end, ends[1 - way]), daemon=True).start()

    def _pass(self, way: int, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 20):
                self.counts[way] += len(data)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def processor_seconds(process: "subprocess.Popen[str]") -> float:
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{process.args!r} failed")
    return usage.ru_utime + usage.ru_stime


def run(updates: int, flags: list[str]) -> dict[str, list[float]]:
    """For each program: its milliseconds, then the KiB that it sent to and got from the learner."""
    with tempfile.TemporaryDirectory() as run_dir:
        command = [f"{BIN}/learner", "--actors=0", "--listen=127.0.0.1:0", "--threads=1", *flags]
        command += [f"--run_dir={run_dir}", f"--updates={updates}", "--evaluate_every=1000000"]
        command += (
            [] if {"--policy=sweep", "--policy=walk"} & {*flags} else ["--validation_states=10"]
        )
        learner = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        assert learner.stderr is not None
        line = ""
        for line in learner.stderr:
            if port := re.search(r"listening on \S+:(\d+)", line):
                break
        else:
            raise SystemExit(line)
        relays = {name: Relay(int(port[1])) for name in WORKERS}
        workers = {
            name: subprocess.Popen(
                [BIN / program, flag.format(relays[name].address), "--log_level=error"], text=True
            )
            for name, (program, flag) in WORKERS.items()
        }
        learner.stderr.read()
        costs = {"learner": [1000 * processor_seconds(learner), 0, 0]}
        for name, worker in workers.items():
            costs[name] = [
                1000 * processor_seconds(worker),
                *(n / 1024 for n in relays[name].counts),
            ]
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--updates", type=int, default=300)
    options, flags = parser.parse_known_args()
    few = max(1, options.updates // 10)
    short, long = run(few, flags), run(options.updates, flags)
    costs = {
        name: [
            (b - a) / (options.updates - few) for a, b in zip(short[name], long[name], strict=True)
        ]
        for name in long
    }
    print("For one update           ms  KiB to the learner  KiB from it")
    for name, (time, sent, received) in costs.items():
        print(f"{name:16}{time:11.2f}{sent:20.0f}{received:13.0f}")
    fed = sum(costs[name][0] for name in WORKERS) / costs["learner"][0]
    print(f"One core of the learner keeps {fed:.0f} cores of workers busy.")


if __name__ == "__main__":
    main()
