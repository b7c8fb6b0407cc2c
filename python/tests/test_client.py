"""kstep.Oracle, against brute force and in the processes that users run it in."""

import itertools
import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import kstep


@pytest.fixture(scope="module")
def oracle():
    with kstep.Oracle() as oracle:
        yield oracle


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
        nx.DiGraph,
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
        (np.ones((3, 3)), [0, 1, 1], {"k": -1}, "k must hold"),
        (np.ones((3, 3)), [0, 1, 1], {"k": 4, "exactly": True}, "too few free"),
        (np.ones((4, 3)), [0, 1, 1], {}, "square matrix or"),
        (np.full((2, 2), np.nan), [0, 1], {}, "not finite"),
        ([[0.0, 1], [2, 0]], [0, 1], {}, "repeats edge"),
        ([[1, 0], [0, 1]], [0, 1], {}, "could be a matrix or an edge index"),
        ([[0], [-1]], [0, 1], {}, "whole numbers from 0"),
        ([[0], [2]], [0, 1], {}, "vertex 2 is not below 2"),
        (nx.MultiGraph([(0, 1), (0, 1)]), [0, 1], {}, "repeats edge"),
    ],
)
def test_bad_input_is_a_value_error(oracle, graph, sides, options, message):
    with pytest.raises(ValueError, match=message):
        oracle.label(graph, sides, **options)


def test_timeouts_and_absent_oracles():
    data = kstep.sample(1, nodes=300, p=0.5)
    with kstep.Oracle(timeout=0.3) as oracle, pytest.raises(TimeoutError):
        oracle.label(data.graphs, data.sides[0], k=40)
    with socket.socket() as unused, pytest.raises(ConnectionError):
        unused.bind(("127.0.0.1", 0))
        kstep.Oracle(f"127.0.0.1:{unused.getsockname()[1]}").label([[0.0]], [0])


def test_calls_a_service_over_tls_with_its_token(tmp_path, monkeypatch):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    monkeypatch.setenv("KSTEP_TOKEN", "0123456789abcdef")
    program = Path(os.environ["KSTEP_BIN"], "oracle_service")
    command = [program, "--listen=127.0.0.1:0", f"--tls_cert={certificate}", f"--tls_key={key}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
        try:
            oracle = kstep.Oracle(service.stderr.readline().split()[-1], tls_ca=certificate)
            assert oracle.label(nx.path_graph(2), [0, 0]).improvement == 1
        finally:
            service.terminate()


def test_a_private_oracle_serves_copies_and_threads_but_no_strangers(oracle):
    with pickle.loads(pickle.dumps(oracle)) as copy:
        assert copy.label(nx.path_graph(3), [0, 0, 0]).improvement == 2
    with ThreadPoolExecutor(8) as pool:
        labels = pool.map(lambda n: oracle.label(nx.star_graph(n), [0] * (n + 1)), range(40))
    assert [label.improvement for label in labels] == list(range(40))
    with pytest.raises(PermissionError):
        kstep.Oracle(oracle.address).label([[0.0]], [0])


@pytest.mark.parametrize("ending", ["pass", f"os.kill(os.getpid(), {signal.SIGKILL})"])
def test_a_private_oracle_goes_with_the_interpreter(ending):
    script = (
        f"import kstep, os; oracle = kstep.Oracle(); print(oracle.address, flush=True); {ending}"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stderr == ""
    port = f":{int(result.stdout.split(':')[1]):04X} 0"
    deadline = time.monotonic() + 10
    while any(
        port in line and line.split()[3] == "0A"
        for table in Path("/proc/net").glob("tcp*")
        for line in table.read_text().splitlines()
    ):
        assert time.monotonic() < deadline
        time.sleep(0.01)


LOADER = """
import torch, kstep

class Labelled(torch.utils.data.Dataset):
    def __init__(self, oracle):
        self.oracle = oracle
    def __len__(self):
        return 12
    def __getitem__(self, i):
        self.oracle = self.oracle or kstep.Oracle()
        weights = torch.full((2, 2), float(i), requires_grad=True)
        return self.oracle.label(weights, torch.ones(2)).improvement

if __name__ == "__main__":
    oracle = kstep.Oracle()
    for given, context in [(oracle, "fork")] * 5 + [(None, "fork"), (oracle, "spawn")]:
        assert Labelled(oracle)[3] == 3
        loader = torch.utils.data.DataLoader(
            Labelled(given), num_workers=2, multiprocessing_context=context, timeout=60)
        for i, value in enumerate(loader):
            assert value == i == Labelled(oracle)[i]
"""


def test_works_in_data_loader_workers(tmp_path):
    (tmp_path / "load.py").write_text(LOADER)
    command = [sys.executable, tmp_path / "load.py"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=200, env=os.environ)
    assert (result.returncode, result.stderr) == (0, "")
