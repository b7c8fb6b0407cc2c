"""`kstep info` on files that other tools wrote, and on bytes as they are really saved."""

import csv
import gzip
import json
import subprocess

import networkx as nx
import numpy as np
import pytest
import scipy.io

GSET = b"4 3\n1 2 1\n2 3 2\n3 1 -4\n"


@pytest.fixture
def info(kstep):
    return lambda *arguments, **options: json.loads(
        kstep("info", "--json", *arguments, **options).stdout
    )


def size(description):
    return description["vertices"], description["edges"], description["total_weight"]


def refusal(kstep, *arguments):
    result = kstep("info", *arguments, check=False)
    assert result.returncode != 0 and result.stdout == "" and result.stderr.count("\n") == 1
    return result.stderr


def write_csv(**dialect):
    def write(graph, path):
        names = {v: f'{v}, "é"\n{v};' for v in graph}
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            rows = csv.writer(file, **dialect)
            rows.writerow(["Source", "Target", "Weight"])
            rows.writerows((names[u], names[v], w) for u, v, w in graph.edges(data="weight"))

    return write


def write_matrix(convert, **options):
    def write(graph, path):
        with path.open("wb") as file:
            scipy.io.mmwrite(file, convert(graph), **options)

    return write


WRITERS = {
    "attributes": nx.write_edgelist,
    "weighted": nx.write_weighted_edgelist,
    "commas": lambda graph, path: nx.write_weighted_edgelist(graph, path, delimiter=","),
    "tabs": lambda graph, path: nx.write_weighted_edgelist(graph, path, delimiter="\t"),
    "tabbed attributes": lambda graph, path: nx.write_edgelist(graph, path, delimiter="\t"),
    "comma attributes": lambda graph, path: nx.write_edgelist(graph, path, delimiter=","),
    "both ways": lambda graph, path: nx.write_edgelist(graph.to_directed(), path),
    "tuples": lambda graph, path: nx.write_edgelist(
        nx.relabel_nodes(graph, lambda v: (v, 0)), path
    ),
    "savetxt": lambda graph, path: np.savetxt(path, list(graph.edges(data="weight"))),
    "excel": write_csv(),
    "excel tabs": write_csv(dialect="excel-tab"),
    "all quoted": write_csv(delimiter=";", quoting=csv.QUOTE_ALL),
    "sparse": write_matrix(nx.to_scipy_sparse_array, symmetry="symmetric"),
    "general": write_matrix(nx.to_scipy_sparse_array, symmetry="general"),
    "dense": write_matrix(nx.to_numpy_array),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_what_other_tools_write(info, tmp_path, writer):
    graph, random = nx.connected_watts_strogatz_graph(60, 6, 0.5, seed=1), np.random.default_rng(1)
    for *_, attributes in graph.edges(data=True):
        attributes.update(colour="red", weight=random.normal())
    WRITERS[writer](graph, tmp_path / "graph")
    read = info(tmp_path / "graph")
    assert size(read) == (60, 180, pytest.approx(graph.size("weight")))
    assert read["max_degree"] == max(degree for _, degree in graph.degree)


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + GSET,
        GSET.replace(b"\n", b"\r"),
        GSET.replace(b"\n", b"\r\r\n"),
        gzip.compress(GSET),
        gzip.compress(GSET[:9]) + gzip.compress(GSET[9:]),
    ],
    ids=["byte-order mark", "CR", "CRCRLF", "gzip", "two gzip members"],
)
def test_bytes_as_saved(info, tmp_path, data):
    (tmp_path / "graph").write_bytes(data)
    assert size(info(tmp_path / "graph")) == (4, 3, -1)
    assert size(info("-", input=data, encoding=None)) == (4, 3, -1)


@pytest.mark.parametrize(
    "data, message",
    [
        ("a b\nb é\n".encode("latin-1"), "line 2: this is not UTF-8"),
        ("a b\n".encode("utf-16"), "line 1: this is not UTF-8"),
        ("a b\n".encode("utf-16-le"), "line 1: this is not UTF-8"),
        (gzip.compress(b"a b\nb c\n")[:-4], "the gzipped data is cut short"),
        (gzip.compress(b"a b\nb c\n")[:-8] + bytes(8), "the gzipped data is damaged"),
        (b"", "empty"),
    ],
    ids=["Latin-1", "UTF-16", "UTF-16 without a mark", "cut gzip", "damaged gzip", "empty"],
)
def test_bad_bytes(kstep, tmp_path, data, message):
    (tmp_path / "graph").write_bytes(data)
    error = refusal(kstep, tmp_path / "graph")
    assert message in error and str(tmp_path / "graph") in error


def test_bad_paths(kstep, tmp_path):
    assert "No such file" in refusal(kstep, tmp_path / "absent")
    assert "Is a directory" in refusal(kstep, tmp_path)
    assert "name a graph file" in refusal(kstep)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(3 << 30)
    assert "limit of 2 GiB" in refusal(kstep, tmp_path / "huge")


def test_what_was_dropped_or_merged_is_told(kstep, info, tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("My graph\nfrom,to,year,km\na,a,1,1\na,b,1,2\nb,a,1,2\nb,c,1,3\nb,c,2,4\n")
    assert "--weight_column" in refusal(kstep, path)
    assert "line 7" in refusal(kstep, path, "--weight_column=km")
    flags = [path, "--weight_column=km", "--duplicates=max"]
    read = info(*flags)
    assert size(read) == (3, 2, 6)
    assert read["self_loops_dropped"] == read["edges_listed_both_ways"] == 1
    assert read["duplicates_merged"] == 1
    text = kstep("info", *flags).stdout
    assert "skipped line 1 as a title" in text and 'ignored column "year"' in text


def test_commands_are_listed(kstep):
    assert "info" in kstep("--help").stdout
    assert "--duplicates" in kstep("help", "info").stdout
    assert kstep("--version").stdout.startswith("kstep ")
    assert kstep("inof", check=False).returncode == 2


def test_kstep_loads_neither_grpc_nor_torch(bin_dir):
    libraries = subprocess.check_output(["ldd", bin_dir / "kstep"], text=True)
    assert "libgrpc" not in libraries and "libtorch" not in libraries


def test_the_manual_shows_what_info_prints(root, bin_dir):
    block = (root / "docs" / "formats.md").read_text().split("```console\n$ ")[1].split("```")[0]
    command, output = block.split("\n", 1)
    environment = {"PATH": str(bin_dir)}
    assert subprocess.check_output(command, shell=True, env=environment, text=True) == output
