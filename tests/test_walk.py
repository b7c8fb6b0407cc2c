"""The walk on problems with constraints, and training its policy on the cluster."""

import itertools
import json
import subprocess
import sys

import numpy as np
import pytest

SMALL = ["--flips=2..10", "--schedule_updates=60", "--evaluate_every=60"]
GENERATED = ["--problem=maxcut,colouring,portfolio", "--nodes=150..250", "--p=0.05"]


def write_qubo(path, matrix):
    u, v = np.nonzero(matrix)
    np.savetxt(path, np.c_[u, v, matrix[u, v]], fmt="%d %d %.15g", header="vartype=BINARY")
    return path


def squares(rows, total):
    """Of |rows x - total|^2, without its constant."""
    return rows.T @ rows - 2 * total * np.diag(rows.sum(0))


@pytest.fixture(scope="module")
def solve(kstep):
    return lambda *flags: json.loads(kstep("solve", *flags, "--json").stdout)


@pytest.mark.parametrize("strictness", [1, 100])
@pytest.mark.parametrize("method", ["auto", "walk", "tabu"])
def test_a_shuffled_tour_is_the_shortest(kstep, solve, tmp_path, method, strictness):
    rng, m = np.random.default_rng(1), 9
    lengths = rng.integers(1, 100, (m, m)) * (1 - np.eye(m))
    tours = np.array([(0, *rest) for rest in itertools.permutations(range(1, m))])
    shortest = lengths[tours, np.roll(tours, -1, 1)].sum(1).min()
    rows = np.vstack([np.kron(np.eye(m), np.ones(m)), np.tile(np.eye(m), m)])
    penalty, order = 100 * strictness, rng.permutation(m * m)
    matrix = np.kron(lengths, np.roll(np.eye(m), 1, 1)) + penalty * squares(rows, 1)
    file = write_qubo(tmp_path / "tour.coo", matrix[order][:, order])
    assert "a permutation of 9" in kstep("info", file).stdout
    answer = solve(file, f"--method={method}", "--steps=3000")
    assert answer["energy"] + 2 * m * penalty == shortest
    assert answer["method"] == method.replace("auto", "walk")
    for sample in solve(file, f"--method={method}", "--steps=30000", "--samples=30")["samples"]:
        values = np.array([sample["values"][str(v)] for v in np.argsort(order)])
        assert (rows @ values == 1).all()


@pytest.mark.parametrize("strictness", [1, 100])
@pytest.mark.parametrize("form", ["plain", "with an idle variable", "of the items left out"])
def test_a_knapsack_with_slack_bits_is_packed_as_dynamic_programming_would(
    solve, tmp_path, strictness, form
):
    rng, capacity = np.random.default_rng(2), 520
    weights = rng.integers(1, 50, 60)
    values = weights + rng.integers(1, 40, 60)
    best = np.zeros(capacity + 1)
    for weight, value in zip(weights, values, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    loads, penalty = np.r_[weights, 2 ** np.arange(10)][None], 100 * strictness
    matrix = penalty * squares(loads, capacity) - np.diag(np.r_[values, np.zeros(10)])
    offset = penalty * capacity**2
    if form == "with an idle variable":
        matrix = np.pad(matrix, (0, 1))
        matrix[:5, -1], matrix[-1, -1] = [1, -1, 1, -1, 1], 3
    if form == "of the items left out":
        total, loads = weights.sum() - capacity, np.r_[weights, -(2 ** np.arange(10))][None]
        matrix = penalty * squares(loads, total) + np.diag(np.r_[values, np.zeros(10)])
        offset = penalty * total**2 - values.sum()
    answer = solve(write_qubo(tmp_path / "knapsack.coo", matrix), "--steps=10000")
    assert answer["energy"] + offset == -best[-1]


def test_a_penalty_too_weak_to_hold_does_not_hide_the_optimum(solve, tmp_path):
    """Each variable's many small rewards outweigh its group's penalty."""
    groups = np.kron(np.eye(12), np.ones(3))
    matrix = 20 * squares(groups, 1) - 4 * np.triu(1 - groups.T @ groups)
    answer = solve(write_qubo(tmp_path / "weak.coo", matrix), "--method=walk", "--steps=20000")
    assert answer["energy"] == matrix.sum()


@pytest.fixture(scope="module")
def train(bin_dir):
    def run(folder, *flags, actors=2):
        command = [bin_dir / "learner", "--policy=walk", f"--actors={actors}", *SMALL, *flags]
        subprocess.run([*command, f"--run_dir={folder}"], check=True, timeout=300)
        lines = (folder / "metrics.jsonl").read_text().splitlines()
        return (folder / "model.kstep").read_bytes(), list(map(json.loads, lines))

    return run


def test_reinforcement_learns(train, tmp_path):
    metrics = train(tmp_path, *GENERATED, "--units=4")[1]
    assert metrics[-1]["ahead_of_tabu"] > metrics[0]["ahead_of_tabu"] + 0.05


def test_imitation_alone_learns_its_labels(train, tmp_path):
    metrics = train(tmp_path, *GENERATED, "--balance=il")[1]
    assert metrics[-1]["loss_il"] < metrics[0]["loss_il"] and metrics[-1]["norm_rl"] == 0


def test_the_hybrids_model_depends_on_neither_actors_nor_resumes(train, tmp_path):
    flags = [*GENERATED, "--balance=normalized"]
    model, metrics = train(tmp_path / "a", *flags, actors=1)
    assert metrics[-1]["norm_il"] > 0 and metrics[-1]["norm_rl"] > 0
    train(tmp_path / "b", *flags, "--updates=25", actors=3)
    assert train(tmp_path / "b", *flags)[0] == model


def test_a_model_fine_tuned_on_files_goes_to_the_walk(train, solve, root, tmp_path):
    problems, run = tmp_path / "problems", tmp_path / "run"
    script = [sys.executable, root / "bench/constrained.py", problems]
    subprocess.run([*script, "--families=set_partitioning", "--count=1"], check=True)
    train(run, f"--graphs={problems}", f"--init_model={root}/models/walk.kstep", "--updates=10")
    flags = [problems / "set_partitioning_tight.0.coo", "--steps=20"]
    tuned = solve(*flags, f"--model={run}")
    assert tuned["method"] == "walk"
    assert tuned["values"] != solve(*flags)["values"]
