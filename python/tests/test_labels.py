"""kstep.Oracle, in process and as a client, against brute force."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch

import kstep


def random_matrix(rng, n):
    upper = np.triu(rng.integers(-3, 4, (n, n)) * (rng.random((n, n)) < 0.4), 1)
    return (upper + upper.T).astype(float)


def move_values(matrix, sides, k, exactly=False, frozen=()):
    def cut(sides):
        return matrix[sides == 0][:, sides == 1].sum()

    values = np.full(len(sides), -np.inf)
    free = [v for v in range(len(sides)) if v not in frozen]
    for size in range(k if exactly else 1, k + 1):
        for flips in map(list, itertools.combinations(free, size)):
            flipped = sides.copy()
            flipped[flips] ^= 1
            values[flips] = np.maximum(values[flips], cut(flipped) - cut(sides))
    return values


def both_ways(matrix):
    index = np.array(np.nonzero(matrix))
    return kstep.EdgeIndex(index, matrix[tuple(index)])


def split_entries(matrix):
    rows, columns = np.nonzero(matrix)
    entries = np.tile(matrix[rows, columns] / 2, 2), (np.tile(rows, 2), np.tile(columns, 2))
    return scipy.sparse.coo_matrix(entries, matrix.shape)


@pytest.mark.filterwarnings("ignore:Sparse CSR tensor support")
@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.triu,
        np.ndarray.tolist,
        scipy.sparse.csr_array,
        split_entries,
        both_ways,
        nx.Graph,
        lambda matrix: nx.DiGraph(np.tril(matrix)),
        pd.DataFrame,
        lambda matrix: torch.tensor(matrix).bfloat16(),
        lambda matrix: torch.tensor(matrix).to_sparse(),
        lambda matrix: torch.tensor(matrix).to_sparse_csr(),
    ],
)
def test_every_form_of_a_graph_gets_the_right_label(oracle, form):
    rng = np.random.default_rng(1)
    matrices = [random_matrix(rng, n) for n in (9, 5, 7)]
    rows = [rng.integers(0, 2, len(matrix)) for matrix in matrices]
    batch = oracle.label_batch([form(matrix) for matrix in matrices], rows, move_values=True)
    for i, (matrix, sides) in enumerate(zip(matrices, rows, strict=True)):
        expected = move_values(matrix, sides, 3, exactly=True, frozen=[1])
        for spelling in (sides, sides.astype(bool), 2.0 * sides - 1, dict(enumerate(sides))):
            label = oracle.label(form(matrix), spelling, exactly=True, frozen=[1], move_values=True)
            assert list(label.move_values.values()) == expected.tolist()
            assert label.first_moves == np.flatnonzero(expected == label.improvement).tolist()
            assert len(label.trajectory) == 3
        padding = [-np.inf] * (9 - len(sides))
        assert batch.move_values[i].tolist() == move_values(matrix, sides, 3).tolist() + padding
        shared = oracle.label_batch(form(matrix), [sides, 1 - sides])
        assert (shared.optimal == batch.optimal[i, : len(sides)]).all()


def test_networkx_names_and_weights(oracle):
    graph = nx.Graph([("a", (1, 2), {"weight": 5, "cost": 1}), ((1, 2), 7), ("a", "a")])
    graph.add_edge("a", "z", cost=9)
    sides = dict.fromkeys(reversed(list(graph)), 0)
    assert oracle.label(graph, sides, 1) == kstep.Label(6, ["a", (1, 2)], ["a"], None)
    assert oracle.label(graph, sides, 1, frozen=["a"]).first_moves == [(1, 2)]
    assert oracle.label(graph, sides, 1, weight="cost").improvement == 10
    assert oracle.label(graph, sides, 1, weight=None).improvement == 2
    assert oracle.label_batch(graph, [sides]).improvements.tolist() == [7]


def test_a_plain_edge_index_keeps_isolated_vertices(oracle):
    label = oracle.label(np.array([[0, 1], [1, 2]]), [0, 1, 0, 1], k=1)
    assert (label.improvement, label.first_moves) == (0, [3])


def test_a_large_batch_is_split_and_errors_keep_their_index(oracle):
    data = kstep.sample(30_000, nodes=(12, 20), weights=["unit", "gaussian"])
    labels = oracle.label_batch(data.graphs, data.sides)
    assert (labels.optimal == data.labels.optimal).all()
    assert (labels.improvements == data.labels.improvements).all()
    k = np.full(len(data), 3)
    k[29_000] = 0
    with pytest.raises(ValueError, match=r"queries\[29000\]\.k"):
        oracle.label_batch(data.graphs, data.sides, k)


def test_a_batch_of_matrices_with_its_own_k_and_frozen_vertices(oracle):
    rng = np.random.default_rng(2)
    matrices = np.array([random_matrix(rng, 8) for _ in range(20)])
    sides, k = rng.integers(0, 2, (20, 8)), rng.integers(1, 5, 20)
    frozen = rng.random((20, 8)) < 0.2
    labels = oracle.label_batch(matrices, sides, k, frozen=frozen)
    for i in range(20):
        expected = move_values(matrices[i], sides[i], k[i], frozen=np.flatnonzero(frozen[i]))
        assert labels.improvements[i] == expected.max()
        assert (labels.optimal[i] == (expected == expected.max())).all()
    assert oracle.label_batch(matrices[:0], sides[:0]).improvements.shape == (0,)
    assert len(oracle.label_batch([], [])) == 0


@pytest.mark.parametrize(
    "graph, sides, options, message",
    [
        (np.ones((3, 3)), [0, 1], {}, "2 sides for 3 vertices"),
        (np.ones((3, 3)), [0, 1, -1], {}, "sides must be"),
        (np.ones((3, 3)), [0, 1, 0.5], {}, "sides must be"),
        (np.ones((3, 3)), {0: 1, 1: 0, 5: 1}, {}, "no side for vertex 2"),
        (np.ones((3, 3)), [0, 1, 1], {"frozen": [-1]}, "no vertex -1"),
        (np.ones((3, 3)), [0, 1, 1], {"k": -1}, "k must"),
        (np.ones((3, 3)), [0, 1, 1], {"k": 4, "exactly": True}, "too few free"),
        (np.ones((4, 3)), [0, 1, 1], {}, "square matrix or"),
        (np.full((2, 2), np.nan), [0, 1], {}, "not finite"),
        ([[0.0, 1], [2, 0]], [0, 1], {}, r"\(0, 1\) is 1.0 and \(1, 0\) is 2.0"),
        ([[1, 0], [0, 1]], [0, 1], {}, "could be a matrix or an edge index"),
        ([[0], [-1]], [0, 1], {}, "whole numbers from 0"),
        ([[0], [2]], [0, 1], {}, "vertex 2 is not below 2"),
        (np.array([[0, 0, 0], [1, 1, 1]]), [0, 1], {}, "between vertices 0 and 1"),
        (np.diag([2.0, 3]), [0, 1], {}, "kstep.qubo"),
    ],
)
def test_bad_input_is_a_value_error(oracle, graph, sides, options, message):
    with pytest.raises(ValueError, match=message):
        oracle.label(graph, sides, **options)


def test_series_and_frames_are_read_by_label(oracle):
    star = nx.Graph([("hub", "a"), ("hub", "b"), ("hub", "c")])
    sides = pd.Series({"c": 0, "b": 0, "a": 1, "hub": 0})
    expected = oracle.label(star, sides.to_dict(), 1, move_values=True)
    assert expected.move_values == {"hub": 1, "a": -1, "b": 1, "c": 1}
    assert oracle.label(star, sides, 1, move_values=True) == expected
    for rows in ([sides], sides.to_frame().T):
        labels = oracle.label_batch(star, rows, 1, move_values=True)
        assert labels.move_values.tolist() == [[1, -1, 1, 1]]
    backwards = pd.Series([1, 0, 0], index=[2, 1, 0])
    assert oracle.label(nx.to_numpy_array(nx.path_graph(3)), backwards, 1).first_moves == [0]


@pytest.mark.parametrize("vartype", ["BINARY", "SPIN"])
def test_the_labels_of_a_bqm_are_the_falls_in_dimods_energies(oracle, vartype):
    rng = np.random.default_rng(3)
    bqms, rows, all_falls = [], [], []
    for _ in range(30):
        bqm = dimod.BQM(rng.integers(-4, 5, 7) / 4, random_matrix(rng, 7), 1.5, vartype)
        bqm.relabel_variables(dict(enumerate("gfedcba")))
        low = min(bqm.vartype.value)
        values = {name: rng.choice([low, 1]) for name in bqm.variables}
        falls = dict.fromkeys(bqm.variables, -np.inf)
        for size in (1, 2, 3):
            for flips in itertools.combinations(values, size):
                after = values | {name: low + 1 - values[name] for name in flips}
                for name in flips:
                    falls[name] = max(falls[name], bqm.energy(values) - bqm.energy(after))
        label = oracle.label(bqm, values, k=3, move_values=True)
        assert label.move_values == falls and label.improvement == max(falls.values())
        assert label.first_moves == [name for name in falls if falls[name] == label.improvement]
        bqms.append(bqm), rows.append(values), all_falls.append(list(falls.values()))
    assert oracle.label_batch(bqms, rows, move_values=True).move_values.tolist() == all_falls


def test_copies_and_threads_may_use_it(oracle):
    with pickle.loads(pickle.dumps(oracle)) as copy:
        assert copy.label(nx.path_graph(3), [0, 0, 0]).improvement == 2
    with pytest.raises(ValueError, match="closed"):
        copy.label(nx.path_graph(3), [0, 0, 0])
    with ThreadPoolExecutor(8) as pool:
        labels = pool.map(lambda n: oracle.label(nx.star_graph(n), [0] * (n + 1)), range(40))
    assert [label.improvement for label in labels] == list(range(40))


def test_a_timeout_ends_a_search(oracle, token):
    data = kstep.sample(1, nodes=300, p=0.5)
    hasty = kstep.Oracle(oracle.address, token=token, timeout=0.2)
    with pytest.raises(TimeoutError):
        hasty.label(data.graphs, data.sides[0], k=40)
    with pytest.raises(TimeoutError):
        hasty.label_batch(data.graphs, data.sides, k=40)
