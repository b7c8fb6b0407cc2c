"""The ARM64 programs, under qemu, give the same bytes as this machine's."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif("ARM64_BIN" not in os.environ, reason="see make test-arm64")


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    """A folder of the programs, as scripts that start qemu."""
    folder = tmp_path_factory.mktemp("arm64")
    for program in Path(os.environ["ARM64_BIN"]).iterdir():
        script = f'#!/bin/sh\nexec qemu-aarch64 -L "$ARM64_SYSROOT" "{program}" "$@"\n'
        (folder / program.name).write_text(script)
        (folder / program.name).chmod(0o755)
    return folder


@pytest.fixture
def both(arm, bin_dir):
    return lambda *words: [
        subprocess.check_output([folder / "kstep", *words], text=True) for folder in (bin_dir, arm)
    ]


@pytest.mark.parametrize(
    "draw",
    [
        "--k=3",
        "--k=6 --nodes=30..70 --weights=gaussian",
        "--k=2 --nodes=300 --family=torus,barabasi_albert --weights=signed,uniform",
        "--k=4 --problem=qubo,ising,independent_set,bisection",
    ],
)
def test_samples_labels_and_scores(both, tmp_path, draw):
    here, there = both("sample", "--count=40", *draw.split())
    assert here == there
    (queries := tmp_path / "queries.jsonl").write_text(here)
    for command in ["label"], ["predict", "--scores"]:
        here, there = both(*command, f"--queries={queries}")
        assert here == there and len(here.splitlines()) == 40


def write_graph(path, vertices, edges, weight):
    rng = random.Random(1)
    pairs = {tuple(sorted(rng.sample(range(1, vertices + 1), 2))) for _ in range(edges)}
    rows = "".join(f"{u} {v} {weight(rng)}\n" for u, v in sorted(pairs))
    path.write_text(f"{vertices} {len(pairs)}\n{rows}")


def assert_same_answer(both, path, *flags):
    here, there = map(json.loads, both("solve", path, "--json", "--seed=3", *flags))
    assert here | {"seconds": 0} == there | {"seconds": 0}


GRAPHS = {  # One for each of the sweep's kernels, and one that is enumerated.
    "unit": (400, 2400, lambda rng: rng.choice([-1, 1])),
    "weighted": (400, 2400, lambda rng: rng.gauss(0, 1)),
    "dense": (520, 60_000, lambda rng: rng.randint(-100, 100)),
    "huge": (40_000, 160_000, lambda rng: 1),
    "small": (22, 150, lambda rng: rng.random()),
}


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("method", ["auto", "anneal"])
def test_sweeps(both, tmp_path, graph, method):
    write_graph(tmp_path / "graph.txt", *GRAPHS[graph])
    steps = 20 if graph == "huge" else 400
    assert_same_answer(both, tmp_path / "graph.txt", f"--method={method}", f"--steps={steps}")


@pytest.mark.parametrize("method", ["walk", "tabu", "greedy", "lookahead", "policy"])
def test_single_moves(both, root, tmp_path, method):
    write_graph(tmp_path / "graph.txt", *GRAPHS["weighted"])
    steps = 200 if method == "policy" else 2000  # qemu is slow at floating point.
    for path in tmp_path / "graph.txt", root / "tests/cases/one_hot.txt":
        assert_same_answer(both, path, f"--method={method}", f"--steps={steps}")


@pytest.mark.parametrize(
    "task",
    [
        "--k=3 --weights=gaussian --screen=4 --validation_states=20",
        "--policy=sweep --nodes=100 --sweeps=20 --unit_runs=1",
        "--policy=walk --nodes=60 --flips=2 --unit_runs=1",
    ],
)
def test_an_arm_learner_with_workers_of_both_kinds_trains_the_same_model(
    arm, bin_dir, tmp_path, task
):
    flags = [*task.split(), "--updates=6", "--log_level=error"]
    subprocess.run([bin_dir / "learner", *flags, f"--run_dir={tmp_path}/x86"], check=True)
    command = [arm / "learner", *flags, "--log_level=info", f"--run_dir={tmp_path}/arm",
               "--actors=0", "--listen=127.0.0.1:0"]  # fmt: skip
    started = [learner := subprocess.Popen(command, stderr=subprocess.PIPE, text=True)]
    try:
        address = next(line for line in learner.stderr if "listening on" in line).split()[-1]
        for program in arm / "oracle_service", arm / "actor", bin_dir / "actor":
            started.append(subprocess.Popen([program, f"--learner={address}"]))
        log = learner.communicate(timeout=300)[1]
    finally:
        for program in started:
            program.kill()
            program.wait()
    assert learner.returncode == 0 and "refused" not in log, log
    assert (tmp_path / "arm/model.kstep").read_bytes() == (
        tmp_path / "x86/model.kstep"
    ).read_bytes()
