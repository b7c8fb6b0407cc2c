"""kstep.sample, kstep.evaluate, kstep.solve and the example."""

import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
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


def test_sample_reads_files_and_names_a_bad_option(tmp_path):
    (tmp_path / "-edges.txt").write_text("a b\nb c\n")
    assert kstep.sample(3, files=[tmp_path / "-edges.txt"]).sides.shape == (3, 3)
    with pytest.raises(ValueError, match="--p must be"):
        kstep.sample(3, p=2)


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


def test_solve_answers_in_the_names_and_weights_of_the_graph():
    graph = nx.les_miserables_graph()
    graph.add_node(("alone", 1))
    first = kstep.solve(graph, time_limit=0.05, method="tabu", seed=3)
    assert list(first.sides) == list(graph)
    assert first.cut == nx.cut_size(graph, [v for v in graph if first.sides[v]], weight="weight")
    assert first.method == "tabu"
    assert kstep.solve(graph, start=first.sides, method="greedy", steps=1).cut >= first.cut


def test_solve_takes_matrices_and_files(tmp_path):
    ring = 0.1 * nx.to_numpy_array(nx.cycle_graph(5))
    assert kstep.solve(ring, time_limit="20ms", start=[1, -1, 1, 1, 1]).cut == pytest.approx(0.4)
    assert kstep.solve(nx.Graph(), time_limit=0.01).sides == {}
    (tmp_path / "edges.csv").write_text("from,to\nx,y\ny,z\n")
    solution = kstep.solve(tmp_path / "edges.csv", time_limit=0.02, start=dict.fromkeys("xyz", 0))
    assert solution.sides["x"] == solution.sides["z"] != solution.sides["y"]
    with pytest.raises(ValueError, match="choose one of"):
        kstep.solve(ring, method="magic")


def test_the_example_learns_well_past_greedy():
    example = Path(__file__).parent.parent / "examples" / "train_network.py"
    output = subprocess.check_output([sys.executable, example, "--updates=200"], text=True)
    network, greedy = re.search(r"local: (\S+)% \(greedy: (\S+)%\)", output).groups()
    assert float(network) > float(greedy) + 8


def test_the_manual_runs():
    page = Path(__file__).parents[2] / "docs" / "python.md"
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)), names)
    names["oracle"].close()
    assert names["labels"].optimal.shape == (1000, 77)
    assert names["data"].labels.optimal.shape == (10_000, 50)
    assert names["better"].cut >= names["solution"].cut
