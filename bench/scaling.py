"""Measures how training on the large task (k = 6, 50 vertices) speeds up with more cores.

Run it on an idle machine. `cores` pins real ones. `containers` emulates a cluster with processor
quotas, and needs Docker and an image (`deploy/test_image.sh kstep:test` builds one). `--release`
names the programs of another build, to run beside ours.
"""

import argparse
import os
import re
import secrets
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from programs import BIN

LARGE = ["--k=6", "--nodes=50", "--updates=1000000", "--log_level=error"]
# Validation then happens only before the clock starts.
LARGE += ["--evaluate_every=1000000", "--validation_states=10"]
QUOTA = 0.1  # Of a core, for each container of the emulated cluster.
# Containers: actors, oracles and gradient workers. The learner is one more.
CLUSTERS = {4: (1, 1, 1), 8: (2, 3, 2), 12: (3, 5, 3), 16: (4, 7, 4)}
# The larger ones finish sooner, and so feel more of a shared machine's changes of speed.
REPEATS = {4: 1, 8: 1, 12: 2, 16: 5}
FIRST_TIMED = 4
METRICS = "127.0.0.1:19090"


def metric(name: str) -> float:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        text = direct.open(f"http://{METRICS}/metrics", timeout=20).read().decode()
    except OSError:
        return 0
    found = re.search(rf"^kstep_learner_{name} (\S+)$", text, re.MULTILINE)
    return float(found[1]) if found else 0


def await_update(number: int) -> tuple[float, float]:
    """Returns the time and the count of updates, once it has reached this number."""
    while (update := metric("updates_total")) < number:
        time.sleep(0.25)
    return time.perf_counter(), update


def rate(updates: int) -> float:
    """Updates a second. Their cost changes with training, so every run times the same ones."""
    started, first = await_update(FIRST_TIMED)
    ended, last = await_update(FIRST_TIMED + updates)
    return (last - first) / (ended - started)


@contextmanager
def learner(programs: Path, cores: int, *flags: str) -> Iterator[psutil.Popen]:
    pinned = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    with tempfile.TemporaryDirectory() as folder:
        command = ["taskset", "-c", pinned, programs / "learner", *LARGE, f"--run_dir={folder}"]
        process = psutil.Popen(
            [*command, f"--actors={cores}", f"--metrics_listen={METRICS}", *flags],
            stderr=subprocess.DEVNULL,
        )
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def tree_seconds(process: psutil.Popen) -> tuple[float, float]:
    """Processor time: of the whole tree, and of the learner's threads other than those that take
    gradients. Those are its loop and its network thread, with gRPC's own."""
    tree = [process, *process.children(recursive=True)]
    threads = {
        thread: int((thread / "schedstat").read_text().split()[0]) / 1e9
        for thread in Path(f"/proc/{process.pid}/task").iterdir()
    }
    serial = sum(
        s for thread, s in threads.items() if (thread / "comm").read_text() != "gradients\n"
    )
    return sum(each.cpu_times().user + each.cpu_times().system for each in tree), serial


def measure_cores(name: str, programs: Path, updates: int) -> None:
    rates: dict[float, float] = {}
    most = len(os.sched_getaffinity(0))
    for cores in sorted({min(2**i, most) for i in range(most.bit_length() + 1)}):
        with learner(programs, cores) as process:
            await_update(FIRST_TIMED)
            before = tree_seconds(process)
            rates[cores] = rate(updates)
            total, serial = (b - a for a, b in zip(before, tree_seconds(process), strict=True))
        print(
            f"{name}, {cores} cores: {rates[cores]:.2f} updates a second, "
            f"{rates[cores] / rates[1]:.2f} times one core's; {serial / total:.1%} on one thread",
            flush=True,
        )


def measure_memory() -> None:
    with tempfile.TemporaryDirectory() as folder:
        flags = [*LARGE, "--units=1000", "--updates=2", f"--run_dir={folder}"]
        ran = subprocess.run(
            ["time", "-f%M", BIN / "learner", *flags], capture_output=True, text=True, check=True
        )
    print(f"--units=1000: {int(ran.stderr.split()[-1]) / 1024:.0f} MiB", flush=True)


@contextmanager
def container(image: str, cores: float, token: str, *command: str) -> Iterator[None]:
    options = ["--detach", "--rm", "--network=host", f"--cpus={cores}", "--env=KSTEP_TOKEN"]
    started = subprocess.check_output(
        ["docker", "run", *options, image, *command], env={**os.environ, "KSTEP_TOKEN": token}
    )
    try:
        yield
    finally:
        subprocess.run(["docker", "rm", "--force", started.strip()], capture_output=True)


def rate_in_containers(image: str, count: int, spread: bool, updates: int) -> float:
    """With `count` quotas: each in a container of its own, or else all in one."""
    token, address = secrets.token_hex(), "127.0.0.1:17070"
    train = ["learner", *LARGE, "--run_dir=/tmp/run", f"--metrics_listen={METRICS}"]
    workers = [
        ["actor", f"--learner={address}"],
        ["oracle_service", f"--learner={address}"],
        ["learner", f"--join={address}"],
    ]
    with ExitStack() as running:
        if not spread:
            running.enter_context(container(image, round(count * QUOTA, 2), token, *train))
            return rate(updates)
        for command, copies in zip(workers, CLUSTERS[count], strict=True):
            for _ in range(copies):
                running.enter_context(container(image, QUOTA, token, *command))
        running.enter_context(
            container(image, QUOTA, token, *train, "--actors=0", f"--listen={address}")
        )
        return rate(updates)


def measure_containers(image: str, updates: int, plot: Path | None) -> None:
    rates = {}
    for count, repeats in REPEATS.items():
        pairs = [
            [rate_in_containers(image, count, spread, updates) for spread in (False, True)]
            for _ in range(repeats)
        ]
        rates[count] = [statistics.median(column) for column in zip(*pairs, strict=True)]
        shares = sorted(many / one for one, many in pairs)
        print(
            f"{count} containers: {rates[count][1]:.2f} updates a second; one: "
            f"{rates[count][0]:.2f}; {statistics.median(shares):.0%} "
            f"({shares[0]:.0%} to {shares[-1]:.0%})",
            flush=True,
        )
    if plot is None:
        return
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for column, label in enumerate(
        ["one container with all the quota", "a container for each tenth"]
    ):
        axes.plot(list(rates), [pair[column] for pair in rates.values()], "o-", label=label)
    axes.set(
        xlabel="tenths of a core", ylabel="updates a second", xticks=[0, *rates], ylim=(0, None)
    )
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(plot, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="+", choices=["cores", "memory", "containers"])
    parser.add_argument("--release", type=Path, metavar="BIN")
    parser.add_argument("--image", default="kstep:test")
    parser.add_argument("--updates", type=int, default=12, help="for each measurement")
    parser.add_argument("--plot", type=Path, metavar="PNG")
    args = parser.parse_args()
    for name, programs in [("kstep", BIN)] + [("release", args.release)] * bool(args.release):
        if "cores" in args.what:
            measure_cores(name, programs, args.updates)
    if "memory" in args.what:
        measure_memory()
    if "containers" in args.what:
        measure_containers(args.image, args.updates, args.plot)


if __name__ == "__main__":
    main()
