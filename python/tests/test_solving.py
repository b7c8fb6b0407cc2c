"""kstep.solve, kstep.solve_many and kstep.Sampler."""

import csv
import json
import os
import pickle
import signal
import threading
import unittest

import dimod
import dimod.testing
import networkx as nx
import numpy as np
import pytest

import kstep

GRAPH = nx.gnp_random_graph(150, 0.1, seed=1)


def test_solve_answers_in_the_names_and_weights_of_the_graph(tmp_path):
    graph = nx.les_miserables_graph()
    graph.add_node(("alone", 1))
    output, trace = tmp_path / "sides.csv", tmp_path / "trace.csv"
    first = kstep.solve(graph, time_limit=0.05, method="tabu", seed=3, output=output, trace=trace)
    assert list(first.sides) == list(graph) and list(first.sides.values()) == first.array.tolist()
    assert first.cut == nx.cut_size(graph, [v for v in graph if first.sides[v]], weight="weight")
    assert (first.method, first.ended_by) == ("tabu", "time_limit")
    rows = list(csv.DictReader(output.open()))
    assert {row["vertex"]: int(row["side"]) for row in rows} == {
        str(name): side for name, side in first.sides.items()
    }
    assert trace.read_text().endswith(f",{first.trace[-1].steps},{first.cut}\n")
    for start in (first.sides, output):
        assert kstep.solve(graph, start=start, method="greedy", steps=1).cut >= first.cut


def test_solve_takes_matrices_and_files(tmp_path):
    ring = 0.1 * nx.to_numpy_array(nx.cycle_graph(5))
    assert kstep.solve(ring, time_limit="20ms", start=[1, -1, 1, 1, 1]).cut == 0.4
    assert kstep.solve(nx.Graph(), time_limit=0.01).sides == {}
    edges = tmp_path / "edges.csv"
    edges.write_text("from,to\nx,y\ny,z\n")
    solution = kstep.solve(edges, time_limit=0.02, start=dict.fromkeys("xyz", 0), fixed={"y": 1})
    assert solution.sides == {"x": 0, "y": 1, "z": 0}
    with pytest.raises(ValueError):
        kstep.solve(edges, output=edges)
    assert edges.read_text().startswith("from")


def test_a_budget_in_steps_gives_the_commands_answer(command, tmp_path):
    nx.write_edgelist(GRAPH, tmp_path / "graph.el")
    printed = json.loads(command("solve", tmp_path / "graph.el", "--steps=100", "--json"))
    solution = kstep.solve(GRAPH, steps=1e2)
    assert list(solution.sides.values()) == list(printed["sides"].values())
    assert (solution.steps, solution.ended_by) == (100, "steps")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"method": "magic"}, "method: choose one of"),
        ({"steps": 1.5}, "steps must be a whole number"),
        ({"seed": -1}, "seed must be"),
        ({"time_limit": 0}, "time_limit must be more than 0"),
        ({"k": 2}, "k has no effect with method='auto'"),
        ({"time_limt": 1}, "no option 'time_limt'"),
        ({"fixed": {"x": 1}}, "no vertex 'x'"),
        ({"model": "lookahead"}, "model: "),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        kstep.solve(GRAPH, **options)


def test_many_problems_get_the_answers_that_each_would_alone():
    problems = [nx.gnp_random_graph(40 + n, 0.2, seed=n) for n in range(20)] + [kstep.qubo([[-1]])]
    solutions = pickle.loads(pickle.dumps(kstep.solve_many(problems, steps=50, samples=2)))
    for problem, solution in zip(problems, solutions, strict=True):
        assert (solution.samples == kstep.solve(problem, steps=50, samples=2).samples).all()
    with pytest.raises(ValueError, match="problem 1: .*diagonal"):
        kstep.solve_many([GRAPH, np.diag([1.0, 2, 3])])


def test_a_solution_prints_briefly_and_is_drawn():
    solution = kstep.solve(nx.relabel_nodes(GRAPH, {0: "$^$"}), steps=10)
    assert len(repr(solution)) < 100 and str(solution.cut) in repr(solution)
    assert not hasattr(solution, "energy")
    small = kstep.solve([("$^$", "b"), ("b", "c"), ("c", "$^$")])
    axes = small.draw()
    axes.figure.canvas.draw()
    assert sorted(axes.collections[1].get_linewidths()) == [0.6, 1.2, 1.2]


def interrupted(call, delay):
    timer = threading.Timer(delay, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    try:
        return call()
    finally:
        timer.join()


def test_ctrl_c_keeps_the_best_answer_and_twice_ends_a_loop(capsys):
    solution = interrupted(lambda: kstep.solve(GRAPH, time_limit=100, progress=True), 1.5)
    assert solution.ended_by == "interrupted" and solution.cut >= kstep.solve(GRAPH, steps=9).cut
    assert f"best cut {solution.cut} after" in capsys.readouterr().err
    with pytest.raises(KeyboardInterrupt) as raised:
        interrupted(lambda: kstep.solve(GRAPH, time_limit=100), 0.2)
    assert raised.value.solution.ended_by == "interrupted"
    data = kstep.sample(1, nodes=300, p=0.5)
    with pytest.raises(KeyboardInterrupt):
        interrupted(lambda: kstep.Oracle().label(data.graphs, data.sides[0], k=40), 0.1)


@dimod.testing.load_sampler_bqm_tests(kstep.Sampler)
class TestDimodsOwnSuite(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(kstep.Sampler())


@pytest.mark.parametrize("vartype", ["BINARY", "SPIN"])
def test_the_sampler_returns_the_lowest_distinct_states(vartype):
    bqm = dimod.generators.gnp_random_bqm(list("qwertyuiopas"), 0.5, vartype, random_state=2)
    samples = kstep.Sampler().sample(bqm, num_reads=50)
    dimod.testing.assert_sampleset_energies(samples, bqm)
    exact = np.sort(dimod.ExactSolver().sample(bqm).record.energy)
    assert np.allclose(samples.record.energy, exact[:50])
    assert len(kstep.Sampler().sample_qubo({(0, 1): 1}, num_reads=10)) == 10


def test_the_sampler_takes_the_annealers_arguments():
    bqm = dimod.generators.ran_r(5, 80, seed=1)
    sampler = kstep.Sampler()
    good = sampler.sample(bqm, num_reads=20, time_limit=0.05, seed=1)
    dimod.testing.assert_sampleset_energies(good, bqm)
    assert len(good.aggregate()) == 20
    again = sampler.sample(bqm, initial_states=good, num_sweeps=1)
    assert len(again) == 20 and again.first.energy <= good.first.energy
    assert sampler.sample(bqm, num_reads=5, seed=3) == sampler.sample(bqm, num_reads=5, seed=3)
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        sampler.sample(bqm, beta_range=(0.1, 5))
