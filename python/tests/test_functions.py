"""kstep.sample, kstep.evaluate, and every example."""

import doctest
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kstep


def test_a_sample_depends_on_its_seed_alone():
    options = {"nodes": (8, 15), "family": ["regular", "erdos_renyi"], "weights": "signed"}
    few, many = kstep.sample(50, threads=1, **options), kstep.sample(5000, threads=3, **options)
    assert (few.couplings() == many.couplings()[:50]).all()
    assert (few.labels.optimal == many.labels.optimal[:50]).all()
    assert not np.array_equal(few.sides, kstep.sample(50, seed=2, **options).sides)
    assert set(many.mask.sum(1)) == set(range(8, 16))
    assert set(many.graphs.weights) == {-1, 1}


def test_one_flip_gains_the_sum_of_its_couplings():
    data = kstep.sample(200, k=1, kind="local", weights="gaussian", move_values=True)
    gains = data.couplings(np.float64).sum(2)
    assert np.allclose(data.labels.move_values, gains)
    assert gains.max() < 1e-6


@pytest.mark.parametrize("make", [kstep.qubo, lambda matrix: kstep.ising(matrix[0], matrix)])
def test_with_linear_terms_too(make):
    problem = make(np.random.default_rng(1).normal(size=(9, 9)))
    data = kstep.sample(50, k=1, files=[problem], move_values=True)
    flipped = data.sides[0] ^ np.eye(9, dtype=np.uint8)
    falls = [problem.objective(data.sides[0]) - problem.objective(row) for row in flipped]
    assert np.allclose(data.labels.move_values[0], falls)
    assert np.allclose(data.labels.move_values, data.couplings(np.float64).sum(2))
    again = kstep.Oracle().label_batch(data.graphs[10:], data.sides[10:], 1)
    assert np.allclose(again.improvements, data.labels.improvements[10:])


def test_a_sample_is_the_commands(command):
    lines = command("sample", "--count=20", "--nodes=5..9", "--seed=4").splitlines()
    data = kstep.sample(20, nodes=(5, 9), seed=4)
    for i, query in enumerate(map(json.loads, lines)):
        assert query["graph"]["u"] == data.graphs[i].u.tolist()
        assert query["sides"] == data.sides[i][data.mask[i]].tolist()
        assert query["label"]["firstMoves"] == np.flatnonzero(data.labels.optimal[i]).tolist()


def test_sample_reads_files_and_names_a_bad_option(tmp_path):
    (tmp_path / "-edges.txt").write_text("a b\nb c\n")
    assert kstep.sample(3, files=[tmp_path / "-edges.txt"]).sides.shape == (3, 3)
    with pytest.raises(ValueError, match="p must be"):
        kstep.sample(3, p=2)
    with pytest.raises(ValueError, match="degree has no effect"):
        kstep.sample(3, degree=6)


def test_evaluate_gives_the_oracle_full_marks_and_greedy_its_own():
    with kstep.Oracle() as oracle:

        def perfect(states):
            assert not hasattr(states, "labels")
            labels = oracle.label_batch(states.graphs, states.sides, states.k, exactly=True)
            return labels.optimal.argmax(1)

        report = kstep.evaluate(perfect, count=300, k=4, exactly=True, nodes=(10, 20), batch_size=7)
    assert report["accuracy_random"] == report["accuracy_local"] == 1
    assert report["states_random"] + report["states_local"] == 600

    report = kstep.evaluate(lambda states: states.couplings().sum(2), count=2000)
    for kind in ("random", "local"):
        assert report[f"accuracy_{kind}"] == pytest.approx(report[f"greedy_{kind}"], abs=0.03)
        assert report[f"accuracy_{kind}"] < 0.95


@pytest.mark.parametrize(
    "answer, message",
    [(np.zeros((5, 3)), "shape"), (np.full((5, 20), np.nan), "NaN"), (np.full(5, 20), "a vertex")],
)
def test_evaluate_refuses_a_bad_answer(answer, message):
    with pytest.raises(ValueError, match=message):
        kstep.evaluate(lambda states: answer, count=5)


def test_the_example_learns_well_past_greedy():
    example = Path(__file__).parent.parent / "examples" / "train_network.py"
    output = subprocess.check_output([sys.executable, example, "--updates=200"], text=True)
    network, greedy = re.search(r"local: (\S+)% \(greedy: (\S+)%\)", output).groups()
    assert float(network) > float(greedy) + 8


@pytest.mark.parametrize("name", [*kstep.__all__, "Sampler"])
def test_the_docstrings_run(name):
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(getattr(kstep, name), globs={"kstep": kstep}):
        assert runner.run(test).failed == 0


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = Path(__file__).parents[2] / "docs" / "python.md"
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)), names)
    names["oracle"].close()
    assert names["labels"].optimal.shape == (1000, 77)
    assert names["data"].labels.optimal.shape == (10_000, 50)
    assert names["better"].cut >= names["solution"].cut
