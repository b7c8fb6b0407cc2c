"""Starts, watches and ends the real programs, for the tests beside it."""

import os
import re
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("KSTEP_BIN", ROOT / "build/bin")).resolve()
PATIENCE = 60
NOT_INHERITED = ("KSTEP_TOKEN", "GRPC_DNS_RESOLVER")
# Small units, so that a run spends its time on the messages.
SETTINGS = ("--seed=7", "--unit_labels=4", "--unit_starts=4", "--screen=2", "--layers=1",
            "--validation_states=50", "--units=3", "--schedule_updates=100000")  # fmt: skip
ENDLESS = "--updates=100000000"


def until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.005)
    return result


def free_address():
    """A loopback address below the ports that the kernel hands out, so it stays free."""
    while True:
        port = 10000 + int.from_bytes(os.urandom(2), "big") % 20000
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return f"127.0.0.1:{port}"


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Program(subprocess.Popen):
    def __init__(self, command, log, **options):
        self.log_path = log
        self.metrics_address = free_address()
        command = [*command, f"--metrics_listen={self.metrics_address}"]
        with open(log, "w") as out:
            super().__init__(command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, **options)

    @property
    def log(self):
        return self.log_path.read_text()

    def says(self, pattern):
        def match():
            ended = self.poll() is not None
            found = re.search(pattern, self.log)
            assert found or not ended, f"ended without {pattern!r}:\n{self.log}"
            return found

        return until(match, pattern)

    def succeeds(self):
        assert self.wait(PATIENCE) == 0, self.log
        return self

    def fails(self, pattern):
        assert self.wait(PATIENCE) > 0, self.log
        assert re.search(pattern, self.log.splitlines()[-1]), self.log

    def metric(self, name):
        """The value of a Prometheus metric, or 0 while there is none."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            text = direct.open(f"http://{self.metrics_address}/metrics", timeout=10).read().decode()
        except OSError:
            return 0
        found = re.search(rf"^{re.escape(name)} (\S+)$", text, re.MULTILINE)
        return float(found[1]) if found else 0

    def reaches(self, name, value):
        def check():
            assert self.poll() is None, self.log
            return self.metric(name) >= value

        until(check, f"{name} to reach {value}")

    def advances(self, updates=5):
        name = "kstep_learner_updates_total"
        self.reaches(name, self.metric(name) + updates)

    def children(self, name=None):
        found = psutil.Process(self.pid).children()
        return [c for c in found if not is_gone(c) and name in (None, _name_of(c))]


def _name_of(process):
    try:
        return process.name()
    except psutil.NoSuchProcess:
        return ""


class Lab:
    """One run's folder and address, and the processes started for it."""

    def __init__(self, folder):
        self.folder = folder
        self.run = folder / "run"
        self.address = free_address()
        self.started = []

    def start(self, program, *flags, env=None, **options):
        inherited = {k: v for k, v in os.environ.items() if k not in NOT_INHERITED}
        log = self.folder / f"{len(self.started)}-{Path(program).name}.log"
        command = [BIN / program, *flags]
        self.started.append(Program(command, log, env=inherited | (env or {}), **options))
        return self.started[-1]

    def train(self, *flags, program="learner", **options):
        """Starts a learner that has workers of its own."""
        has_module = any(flag.startswith("--network") for flag in flags)
        settings = [flag for flag in SETTINGS if not (has_module and flag.startswith("--layers"))]
        return self.start(program, f"--run_dir={self.run}", *settings, *flags, **options)

    def learner(self, *flags, **options):
        return self.train("--actors=0", f"--listen={self.address}", *flags, **options)

    def actor(self, *flags, **options):
        return self.start("actor", f"--learner={self.address}", *flags, **options)

    def oracle(self, *flags, **options):
        return self.start("oracle_service", f"--learner={self.address}", *flags, **options)

    def gradient_worker(self, *flags, **options):
        return self.start("learner", f"--join={self.address}", *flags, **options)

    @property
    def model(self):
        return (self.run / "model.kstep").read_bytes()

    def close(self):
        for program in self.started:
            program.kill()
            program.wait()
        for program in self.started:
            assert "Sanitizer" not in program.log, program.log
