"""Training the sweep policy on the cluster, and solving with what it makes."""

import json
import subprocess
import sys

import pytest

SMALL = ["--sweeps=20..60", "--schedule_updates=150", "--evaluate_every=10"]


@pytest.fixture(scope="module")
def train(bin_dir):
    def run(folder, *flags, actors=1):
        command = [bin_dir / "learner", "--policy=sweep", f"--actors={actors}", *SMALL, *flags]
        if not any(flag.startswith("--graphs") for flag in flags):
            command.append("--nodes=200..400")
        subprocess.run([*command, f"--run_dir={folder}"], check=True, timeout=300)
        return (folder / "model.kstep").read_bytes()

    return run


@pytest.fixture(scope="module")
def trained(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    return folder, train(folder)


def test_it_learns(trained):
    lines = (trained[0] / "metrics.jsonl").read_text().splitlines()
    leads = [json.loads(line)["lead_over_annealing"] for line in lines]
    assert leads[-1] > max(leads[0], 0)


def test_the_model_depends_on_neither_actors_nor_resumes(train, trained, tmp_path):
    train(tmp_path, "--updates=70", actors=3)
    assert train(tmp_path, actors=2) == trained[1]


def test_a_model_fine_tuned_on_files_solves(train, kstep, root, tmp_path):
    graphs = tmp_path / "graphs"
    family = ["--families=independent_set", "--count=2"]
    subprocess.run([sys.executable, root / "bench/families.py", graphs, *family], check=True)
    shipped = f"--init_model={root}/models/sweep.kstep"
    train(tmp_path / "run", f"--graphs={graphs}", shipped, "--updates=40")

    def cut(*flags):
        graph = graphs / "independent_set.0"
        return json.loads(
            kstep("solve", graph, "--method=sweep", "--steps=40", "--json", *flags).stdout
        )["cut"]

    assert cut(f"--model={tmp_path}/run/model.kstep") > cut()


def test_the_shipped_policy_beats_annealing_at_twice_the_sweeps(root, tmp_path):
    """Through the benchmark's own script, which recomputes every cut."""
    family = ["--families=communities", "--count=2", "--seed=99"]
    subprocess.run([sys.executable, root / "bench/families.py", tmp_path, *family], check=True)
    arms = ["sweep@inf,steps=500", "anneal@inf,steps=1000"]
    command = [sys.executable, root / "bench/solving.py", tmp_path, *arms, "--seeds=2"]
    rows = subprocess.check_output(command, text=True).splitlines()[2:]
    sweep, anneal = (float(row.split("|")[4]) for row in rows)
    assert sweep < anneal
