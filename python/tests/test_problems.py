"""Every way to state a problem gets the problem that was meant, or an error."""

import itertools
import pickle

import dimod
import dimod.serialization.coo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch

import kstep


def as_dict(matrix):
    return {(i, j): value for (i, j), value in np.ndenumerate(matrix)}


FORMS = [
    np.asarray,
    np.ndarray.tolist,
    as_dict,
    pd.DataFrame,
    scipy.sparse.coo_array,
    scipy.sparse.dok_matrix,
    lambda matrix: torch.tensor(matrix).to_sparse(),
]


@pytest.mark.parametrize("form", FORMS)
def test_energies_are_those_of_the_definitions(form):
    rng = np.random.default_rng(1)
    for n in range(1, 11):
        Q, h = rng.normal(size=(n, n)), rng.normal(size=n)
        x = np.array(list(itertools.product([0, 1], repeat=n)))
        s = 2 * x - 1
        for problem, states, energies in [
            (kstep.qubo(form(Q), 2), x, 2 + np.einsum("si,ij,sj->s", x, Q, x)),
            (kstep.ising(h, form(Q)), s, s @ h + np.einsum("si,ij,sj->s", s, Q, s)),
        ]:
            solution = kstep.solve(pickle.loads(pickle.dumps(problem)), samples=2)
            assert solution.ended_by == "optimal"
            assert np.allclose(solution.objectives, np.sort(energies)[:2])
            assert list(solution.values.values()) == states[energies.argmin()].tolist()
            assert problem.objective(states[-1]) == pytest.approx(energies[-1])


def test_variables_keep_their_names():
    solution = kstep.solve(kstep.ising({"alone": -1, (1, 2): 3}, {((1, 2), 5): -1}))
    assert (solution.energy, solution.values) == (-5, {"alone": 1, (1, 2): -1, 5: -1})
    frame = pd.DataFrame([[3, -1], [-2, 0]], index=["a", "b"], columns=["b", "a"])
    assert kstep.solve(kstep.qubo(frame)).values == {"a": 0, "b": 1}
    assert kstep.solve(kstep.qubo({})).values == {}


def test_a_problem_does_not_change_with_the_arrays_that_it_was_made_from():
    matrix, weights = scipy.sparse.csr_array([[-1.0]]), np.array([2.0])
    problems = kstep.qubo(matrix), kstep.maxcut(kstep.EdgeIndex([[0], [1]], weights))
    matrix.data[:] = weights[:] = 9
    assert [kstep.solve(problem).objective for problem in problems] == [-1, 2]


def with_attributes(**attributes):
    return nx.Graph([("a", "b", attributes)])


BQM = dimod.BQM({"a": 1, "b": -1}, {"ab": 2}, 0, "BINARY")
Q = np.array([[-1.0, 2, 0], [2, -1, 2], [0, 2, -1]])


@pytest.mark.parametrize(
    "graph, options, message",
    [
        (Q, {}, "kstep.qubo"),
        (Q.astype(int).tolist(), {}, "kstep.qubo"),
        (scipy.sparse.csr_array(Q), {}, "kstep.qubo"),
        (nx.from_numpy_array(Q), {}, "kstep.qubo"),
        (as_dict(Q), {}, "kstep.qubo"),
        (dimod.to_networkx_graph(BQM), {}, "BQM"),
        (dimod.to_networkx_graph(BQM), {"weight": "bias"}, "BQM"),
        (with_attributes(weight=2), {"weight": "wieght"}, "no edge has the attribute 'wieght'"),
        (with_attributes(Weight=2), {}, "Weight"),
        (with_attributes(weight="heavy"), {}, "real number"),
        (with_attributes(weight=np.inf), {}, "between 'a' and 'b'"),
        (np.ones((3, 3)), {"weight": "cost"}, "NetworkX graph or a file"),
        ([(1, 2, 10), (2, 3, 20)], {}, "could be a list of edges"),
        ([[1, 2, 10], [2, 3, 20]], {}, "could be a list of edges"),
        ([[0, 1, 2], [1, 2, 3]], {}, "could be a list of edges"),
        (np.array([[1, 2, 10], [2, 3, 20]]), {}, "could be a list of edges"),
        (nx.MultiGraph([(0, 1), (0, 1), (1, 2)]).edges, {}, "graph itself"),
        (nx.DiGraph([(0, 1), (1, 0)]).edges(data="weight", default=1), {}, "graph itself"),
        (with_attributes(weight=3).edges, {}, "graph itself"),
        (with_attributes(edge_weight=3), {}, "edge_weight"),
        (nx.Graph([(0, 1, {"weight": 2}), (1, 2, {"wieght": 2})]), {}, "wieght"),
        (dimod.to_networkx_graph(BQM), {"weight": None}, "BQM"),
        (np.array([[1.0, -3], [-3, 0]]), {}, "kstep.qubo"),
        (-np.ones((3, 3)), {}, "kstep.qubo"),
        ([(0, 1), (2, 3)], {}, "could be a list of edges"),
        ([("a", "b", 1), ("b", "a", 2)], {}, "between 'b' and 'a' is listed twice"),
        (np.array([[0, 1j], [1j, 0]]), {}, "real numbers"),
        (np.array([[0, 1e15, 1], [1e15, 0, 0], [2, 0, 0]]), {}, "symmetric"),
        (pd.DataFrame({"source": [1, 2], "target": [2, 3]}), {}, "from_pandas_edgelist"),
        (kstep.EdgeIndex([[0], [4_000_000_000]]), {}, "past the limit"),
        (Q, {"problem": "qubo"}, "kstep.qubo"),
    ],
)
def test_what_could_be_another_problem_is_refused(graph, options, message):
    with pytest.raises(ValueError, match=message):
        kstep.solve(graph, **options)


@pytest.mark.parametrize(
    "graph, cut",
    [
        ([(0, 1, 10), (1, 2, 20), (0, 2, 5)], 30),
        ([(0, 1), (2, 3), (4, 5)], 3),
        ([("a", "b", 10), ("b", "c", 20)], 30),
        (nx.path_graph(3).edges, 2),
        (with_attributes(weight=3).edges(data="weight"), 3),
        (np.array([[0, 1, 2], [1, 2, 3]]), 3),
        (np.array([[1e-9, 2], [2, 0]]), 2),
        (np.array([[1.0, 1], [1, 0]]), 1),
        (np.array([[0, 0.5], [0.50000006, 0]]), 0.5),
        (((0, 2, 0), (2, 0, 3), (0, 3, 0)), 5),
        (with_attributes(colour="red", year=2020), 1),
        (kstep.maxcut(Q), 4),
        (kstep.maxcut([(0, 1, 2), (0, 1, 3), (1, 2, 1), (0, 1, 1)], duplicates="max"), 4),
        (np.array([[np.nan, 2], [2, np.nan]]), 2),
    ],
)
def test_what_can_mean_one_thing_is_solved(graph, cut):
    assert kstep.solve(graph).cut == cut


@pytest.mark.parametrize("form", [np.asarray, np.float32, scipy.sparse.csr_array])
def test_a_matrix_need_be_symmetric_only_up_to_rounding(form):
    matrix = np.corrcoef(np.random.default_rng(0).normal(size=(15, 40)))
    assert (matrix != matrix.T).any()
    solution = kstep.solve(form(matrix))
    across = matrix[solution.array == 0][:, solution.array == 1]
    assert solution.cut == pytest.approx(across.sum(), rel=1e-6)


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph])
def test_parallel_edges_and_opposite_arcs_count_as_in_networkx(kind):
    graph = kind()
    graph.add_weighted_edges_from(np.random.default_rng(1).integers(0, 6, (40, 3)).tolist())
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    cuts = [
        nx.cut_size(graph, set(side), set(graph) - set(side), "weight")
        for size in range(4)
        for side in itertools.combinations(graph, size)
    ]
    assert kstep.solve(graph).cut == max(cuts)


def test_files(cases, tmp_path):
    path = cases / "two_weights.csv"
    assert [kstep.solve(path, weight=w).cut for w in ("weight", "cost", None)] == [12, 3, 2]
    with pytest.raises(ValueError, match='format="matrix"'):
        kstep.solve(cases / "matrix.csv")
    assert kstep.solve(cases / "matrix.csv", format="matrix").cut == 8
    with pytest.raises(FileNotFoundError, match="absent"):
        kstep.solve(tmp_path / "absent")
    bqm = dimod.generators.gnp_random_bqm(12, 0.5, "SPIN", random_state=1)
    (tmp_path / "bqm.coo").write_text(dimod.serialization.coo.dumps(bqm, vartype_header=True))
    best = dimod.ExactSolver().sample(bqm).first
    solution = kstep.solve(pickle.loads(pickle.dumps(kstep.read(tmp_path / "bqm.coo"))))
    assert solution.values == {str(name): value for name, value in best.sample.items()}
    assert solution.energy == pytest.approx(best.energy - bqm.offset, abs=1e-4)


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: kstep.qubo(np.ones((2, 3))), "square"),
        (lambda: kstep.qubo([(0, 0, -1), (0, 1, 2), (1, 1, -1)]), "could be terms"),
        (lambda: kstep.maxcut({"ab": 1}), "pairs of vertices"),
        (lambda: kstep.qubo({"a": 1}), "pairs of variables"),
        (lambda: kstep.qubo({("a", "b"): np.nan}), r"\('a', 'b'\) is not finite"),
        (lambda: kstep.ising([1, 2], np.zeros((3, 3))), "h has 2 entries"),
        (lambda: kstep.ising({"a": 1}, np.zeros((3, 3))), "'a'"),
        (lambda: kstep.ising([1, 2], {("a", "b"): 1}), "h has 2 entries"),
    ],
)
def test_bad_terms_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_frozen_vertices_by_name_or_by_mask():
    graph, sides = [("hub", "a"), ("hub", "b"), ("hub", "c")], [0] * 4
    mask = {"a": False, "hub": True}
    for frozen in ("hub", {"hub"}, mask, pd.Series(mask), [True, False, False, False]):
        assert kstep.Oracle().label(graph, sides, 1, frozen=frozen).first_moves == ["a", "b", "c"]
    with pytest.raises(ValueError, match="booleans"):
        kstep.Oracle().label(nx.path_graph(4), sides, frozen=np.array([0, 0, 0, 1]))
