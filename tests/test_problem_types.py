"""Problems other than Max-Cut, drawn at random and posed on graphs, beside brute force."""

import itertools
import json
import subprocess

import networkx
import numpy as np
import pytest

PROBLEMS = ["independent_set", "bisection", "qubo", "ising"]


def energies(graph, sides):
    """For each row of sides, from a kstep.v1.Graph in JSON."""
    x = 2 * sides - 1 if graph["problem"] == "ISING" else sides
    pairs = x[:, graph.get("u", [])] * x[:, graph.get("v", [])]
    return x @ graph["linear"] + pairs @ np.array(graph.get("weights", [1] * pairs.shape[1]))


@pytest.mark.parametrize("problem", PROBLEMS)
def test_sampled_labels_equal_brute_force(kstep, problem):
    sets = [s for size in (1, 2, 3) for s in itertools.combinations(range(20), size)]
    members = np.array([np.isin(np.arange(20), s) for s in sets])
    for line in kstep("sample", f"--problem={problem}", "--count=200").stdout.splitlines():
        query = json.loads(line)
        sides = np.array([query["sides"]], int)
        falls = energies(query["graph"], sides) - energies(query["graph"], sides ^ members)
        best = members[falls > falls.max() - 1e-9].any(0)
        assert query["label"]["firstMoves"] == np.flatnonzero(best).tolist()


@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_shipped_model_and_a_short_run_both_beat_greedy(kstep, bin_dir, tmp_path, problem):
    flags = [f"--problem={problem}", "--updates=80", "--screen=8", f"--run_dir={tmp_path}"]
    subprocess.run([bin_dir / "learner", *flags, "--validation_states=10"], check=True)
    for model, share in (([f"--problem={problem}"], 0.1), ([f"--model={tmp_path}"], 0.5)):
        report = json.loads(kstep("evaluate", *model, "--count=3000", "--json").stdout)
        for kind in ("random", "local"):
            assert 1 - report[f"accuracy_{kind}"] < share * (1 - report[f"greedy_{kind}"])


@pytest.mark.parametrize("seed", range(3))
def test_solve_poses_them_on_a_graph(kstep, tmp_path, seed):
    graph = networkx.relabel_nodes(networkx.gnm_random_graph(13, 30, seed), "v{}".format)
    networkx.write_edgelist(graph, path := tmp_path / "graph.edgelist")
    graph.remove_nodes_from(list(networkx.isolates(graph)))

    def solve(problem):
        answer = json.loads(kstep("solve", path, f"--problem={problem}", "--json").stdout)
        return answer, [name for name, value in answer["values"].items() if value]

    answer, chosen = solve("independent_set")
    largest = networkx.max_weight_clique(networkx.complement(graph), None)[1]
    assert answer["size"] == len(chosen) == largest and not graph.subgraph(chosen).edges

    answer, side = solve("bisection")
    halves = itertools.combinations(graph, len(graph) // 2)
    least = min(networkx.cut_size(graph, half) for half in halves)
    assert answer["cut"] == answer["energy"] == networkx.cut_size(graph, side) == least
    assert abs(2 * len(side) - len(graph)) == answer["imbalance"] <= 1


def test_a_file_is_read_as_one_problem(kstep, root, tmp_path):
    (qubo := tmp_path / "q.coo").write_text("# vartype=BINARY\n0 1 2\n")
    assert "says that it is" in kstep("solve", qubo, "--problem=bisection", check=False).stderr
    graph = root / "examples/graph.txt"
    assert "one problem" in kstep("solve", graph, "--problem=qubo,ising", check=False).stderr


def test_evaluate_compares_models_on_the_states_of_a_folder(kstep, root):
    def evaluate(*flags):
        return kstep("evaluate", root / "examples", "--count=2000", *flags).stdout

    task, general = (root / f"models/{name}.kstep" for name in ("lookahead", "lookahead_general"))
    both = json.loads(evaluate(f"--model=task={task},again={task}", f"--model={general}", "--json"))
    alone = json.loads(evaluate(f"--model={general}", "--json"))
    assert list(both) == ["task", "again", str(general)]
    assert alone.items() <= both[str(general)].items()
    assert both["again"]["lead_random"] == 0
    low, high = both[str(general)]["lead_random_interval"]
    assert low < alone["accuracy_random"] - both["task"]["accuracy_random"] < high
    assert "lead over a, paired" in evaluate(f"--model=a={task},b={general}")


def test_the_shipped_models_look_up_to_eight_flips_ahead(kstep):
    report = json.loads(kstep("evaluate", "--k=8", "--nodes=24", "--count=500", "--json").stdout)
    assert report["accuracy_local"] > 0.97 > 0.9 > report["greedy_local"]
    assert "k from 1 to 8" in kstep("evaluate", "--k=9", "--count=1", check=False).stderr


def test_the_default_method_finds_a_planted_bisection(kstep, tmp_path):
    graph = networkx.planted_partition_graph(2, 100, 0.1, 0.02, seed=1)
    planted = networkx.cut_size(graph, range(100))
    names = np.random.default_rng(1).permutation(200)
    (path := tmp_path / "graph").write_text(
        "".join(f"v{names[u]} v{names[v]}\n" for u, v in graph.edges)
    )
    answer = json.loads(kstep("solve", path, "--problem=bisection", "--steps=200", "--json").stdout)
    assert answer["cut"] <= planted and answer["imbalance"] == 0
    assert (answer["method"], answer["steps"], answer["ended_by"]) == ("walk", 200, "steps")
    assert json.loads(kstep("solve", path, "--steps=10", "--json").stdout)["method"] == "sweep"


def test_a_shipped_model_can_be_named(kstep, root):
    models = f"--model=file={root}/models/lookahead_general.kstep,lookahead_general"
    reports = json.loads(kstep("evaluate", models, "--count=200", "--json").stdout)
    assert reports["file"].items() <= reports["lookahead_general"].items()
