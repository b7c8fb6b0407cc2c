"""`kstep solve`, as users run it."""

import csv
import json
import random
import signal
import subprocess

import pytest

METHODS = ["sweep", "anneal", "tabu", "greedy", "lookahead", "policy"]


@pytest.fixture(scope="module")
def edges():
    rng = random.Random(1)
    names = [f'né "{i}", x' for i in range(300)]
    pairs = {tuple(sorted(rng.sample(names, 2))) for _ in range(1200)}
    return [(u, v, round(rng.gauss(0, 1), 3)) for u, v in sorted(pairs)]


@pytest.fixture(scope="module")
def graph(edges, tmp_path_factory):
    path = tmp_path_factory.mktemp("solve") / "edges.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("source", "target", "weight"), *edges])
    return path


def check(answer, edges):
    sides = answer["sides"]
    assert answer["cut"] == pytest.approx(sum(w for u, v, w in edges if sides[u] != sides[v]))
    gains = dict.fromkeys(sides, 0.0)
    for u, v, w in edges:
        for end in (u, v):
            gains[end] += w if sides[u] == sides[v] else -w
    assert max(gains.values()) < 1e-9


@pytest.mark.parametrize("method", METHODS)
def test_answers_in_the_files_own_names_and_weights(kstep, graph, edges, method):
    flags = [f"--method={method}", "--time_limit=50ms", "--json"]
    answer = json.loads(kstep("solve", graph, *flags).stdout)
    check(answer, edges)
    assert (answer["method"], answer["ended_by"]) == (method, "time_limit")


def test_a_partition_file_is_read_back(kstep, graph, tmp_path):
    sides = tmp_path / "sides.csv"
    summary = kstep("solve", graph, "--steps=500", f"--output={sides}").stdout
    again = kstep("solve", graph, "--method=greedy", "--steps=1", f"--start={sides}").stdout
    assert summary.startswith("cut ")
    assert again.splitlines()[0] == summary.splitlines()[0]


def test_steps_repeat_and_lift_the_time_limit(kstep, graph):
    first, second = (
        json.loads(kstep("solve", graph, "--steps=300", "--threads=2", "--json").stdout)
        for _ in range(2)
    )
    assert first["sides"] == second["sides"]
    assert (first["steps"], first["ended_by"]) == (600, "steps")


def test_keeps_isolated_vertices(kstep):
    answer = json.loads(kstep("solve", "-", "--json", input="4 1\n1 2 5\n").stdout)
    assert list(answer["sides"]) == ["1", "2", "3", "4"]
    assert (answer["cut"], answer["ended_by"]) == (5, "optimal")


def test_shows_progress_and_returns_the_best_on_ctrl_c(bin_dir, graph, edges):
    with subprocess.Popen(
        [bin_dir / "kstep", "solve", graph, "--time_limit=1m", "--threads=1", "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        progress = process.stderr.readline()
        process.send_signal(signal.SIGINT)
        answer = json.loads(process.stdout.read())
    assert process.returncode == 0
    assert answer["ended_by"] == "interrupted"
    assert answer["cut"] >= float(progress.split()[-1]) - 1e-9 > 0
    check(answer, edges)


@pytest.mark.parametrize(
    "flag",
    [
        "--time_limit=soon",
        "--time_limit=-1s",
        "--time_limit=nan",
        "--steps=0",
        "--threads=-2",
        "--target=many",
        "--method=magic",
        "--model={root}/models/lookahead.kstep",
        "--model=",
        "--output=/no/such/folder/sides.csv",
        "--output={graph}",
    ],
)
def test_a_bad_flag_is_named(kstep, root, graph, flag):
    result = kstep("solve", graph, flag.format(graph=graph, root=root), check=False)
    assert result.returncode != 0
    assert flag[2:].split("=")[0] in result.stderr
    assert not result.stdout
