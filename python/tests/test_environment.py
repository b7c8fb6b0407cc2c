"""Environment and rollout, beside the problems' own objectives."""

import networkx
import numpy as np
import pytest

import kstep


def some_problems(kind):
    graphs = kstep.sample(3, problem=kind, nodes=(4, 9), p=0.6, weights="gaussian").graphs
    # With a diagonal, and each pair twice.
    matrix = np.random.default_rng(2).normal(size=(5, 5))
    stated = {"qubo": kstep.qubo(matrix), "ising": kstep.ising(matrix[0], matrix)}
    return [graphs[0]._only(), graphs[1]._only(), stated.get(kind, graphs[2]._only())]


@pytest.mark.parametrize("kind", ["maxcut", "qubo", "ising"])
def test_every_figure_follows_the_flips(kind):
    problems, rng = some_problems(kind), np.random.default_rng(1)
    env, sign = kstep.Environment(problems, 2), 1 if kind == "maxcut" else -1
    met = [{} for _ in range(6)]
    for _ in range(15):
        labels = env.labels(1)
        for i, problem in enumerate(p for p in problems for _ in range(2)):
            n = len(problem)
            sides = env.sides[i, :n]
            value = met[i][sides.tobytes()] = problem.objective(sides)
            near = sides ^ np.eye(n, dtype=np.uint8)
            gains = [sign * (problem.objective(row) - value) for row in near]
            best = sign * max(sign * each for each in met[i].values())
            assert env.values[i] == pytest.approx(value)
            assert env.gains[i, :n] == pytest.approx(gains)
            assert env.couplings(float)[i, :n].sum(1) == pytest.approx(gains)
            assert env.best_values[i] == problem.objective(env.best_sides[i, :n]) == best
            assert env.unvisited[i, :n].tolist() == [row.tobytes() not in met[i] for row in near]
            assert labels.improvements[i] == pytest.approx(max(gains))
        moves = rng.integers(env.mask.sum(1))
        expected = env.gains[range(6), moves]
        assert (env.step(moves) == expected).all()
        assert (env.last_flipped[range(6), moves] == env.flips).all()


def test_a_bad_step_changes_nothing():
    env = kstep.Environment(networkx.path_graph(3), sides=[[0, 0, 0], [1, 1, 0]])
    for moves in ([0, 3], [0], [0, -1], [0.5, 1]):
        with pytest.raises(ValueError):
            env.step(moves)
    assert env.sides.tolist() == [[0, 0, 0], [1, 1, 0]] and env.flips == 0


@pytest.mark.parametrize("policy", [lambda env: env.gains, lambda env: env.gains.argmax(1)])
def test_a_greedy_rollout_never_meets_a_state_twice(policy):
    met = []

    def spy(env):
        met.append(env.sides.copy())
        return policy(env)

    result = kstep.rollout(spy, networkx.gnp_random_graph(20, 0.3, seed=1))
    assert result.values.shape == (1, 50, 41)
    for states in np.swapaxes(met, 0, 1):
        assert len(np.unique(states, axis=0)) == 40


@pytest.mark.parametrize("kind", ["maxcut", "qubo"])
def test_a_models_rollout_reaches_the_optimum_and_its_curves_agree(kind):
    problems = some_problems(kind)
    result = kstep.rollout(kstep.load_model(), problems, starts=10)
    better = np.maximum if kind == "maxcut" else np.minimum
    assert result.best_values == pytest.approx(
        better.accumulate(better.reduce(result.values, 1), 1)
    )
    for problem, best, sides in zip(problems, result.best_values, result.best_sides, strict=True):
        assert best[-1] == problem.objective(sides) == problem.objective(kstep.solve(problem).array)


def test_a_problem_is_posed_on_a_graph_in_memory():
    graph = networkx.relabel_nodes(networkx.petersen_graph(), "v{}".format)
    chosen = kstep.solve(graph, problem="independent_set").values
    assert sum(chosen.values()) == 4 and not any(chosen[u] & chosen[v] for u, v in graph.edges)
    halves = kstep.rollout(lambda env: env.gains, kstep.pose("bisection", graph))
    assert halves.best_values[0, -1] == 5
    report = kstep.evaluate(kstep.load_model(), files=[graph], problem="bisection", count=100)
    assert report["accuracy_random"] >= report["greedy_random"]
    with pytest.raises(ValueError, match=r"kstep\.qubo"):
        kstep.solve(graph, problem="qubo")
