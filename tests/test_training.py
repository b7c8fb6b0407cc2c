"""The learner with real actors and oracles, as a user runs it."""

import json
import os
import pty
import random
import re
import shlex
import shutil
import subprocess

import pytest


@pytest.fixture(scope="module")
def learner(bin_dir):
    def run(folder, *flags, check=True, actors=1, **options):
        command = [bin_dir / "learner", f"--actors={actors}", f"--run_dir={folder}", *flags]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
        assert (result.returncode == 0) == check, result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def trained(learner, tmp_path_factory):
    """A run to 99%, in a folder whose name a shell would misread."""
    folder = tmp_path_factory.mktemp("trained") / "it's $(a) run"
    return folder, learner(folder, "--stop_at_accuracy=0.99", actors=2)


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def model(folder):
    return (folder / "model.kstep").read_bytes()


def test_the_command_it_suggests_shows_99_percent_on_other_states(trained):
    command = trained[1].stdout.splitlines()[-1] + " --json --count=50000"
    report = json.loads(subprocess.check_output(command, shell=True))
    assert shlex.split(command)[2] == f"--model={trained[0]}/model.kstep"
    assert report["accuracy_random"] >= 0.99 and report["accuracy_local"] >= 0.99
    assert report["greedy_random"] == pytest.approx(0.92, abs=0.01)


def test_metrics_show_each_gradient_scaled_to_mu(trained):
    records = metrics(trained[0])
    assert [r["update"] for r in records] == sorted({0} | {r["update"] for r in records})
    for record in records:
        assert record["alpha_il"] * record["norm_il"] == pytest.approx(0.5)
        # RL has no gradient when every group's episodes did equally well.
        assert record["alpha_rl"] * record["norm_rl"] in (pytest.approx(0.5), 0)
        assert abs(record["cosine"]) <= 1 and record["seconds"] > 0
    assert sum(r["norm_rl"] > 0 for r in records) > len(records) / 2
    assert records[-1]["loss_il"] < records[0]["loss_il"]


@pytest.mark.parametrize("actors", [1, 3])
def test_the_model_does_not_depend_on_the_actors(learner, trained, tmp_path, actors):
    learner(tmp_path, "--stop_at_accuracy=0.99", actors=actors)
    assert model(tmp_path) == model(trained[0])


def test_a_finished_run_stays_as_it_is_and_more_updates_continue_it(learner, trained, tmp_path):
    copy = shutil.copytree(trained[0], tmp_path / "copy")
    learner(copy, "--stop_at_accuracy=0.99")
    assert (model(copy), metrics(copy)) == (model(trained[0]), metrics(trained[0]))

    updates = f"--updates={metrics(copy)[-1]['update'] + 100}"
    learner(copy, updates)
    learner(tmp_path / "whole", updates)
    assert model(copy) == model(tmp_path / "whole")
    assert [r["update"] for r in metrics(copy)] == [
        r["update"] for r in metrics(tmp_path / "whole")
    ]
    assert "past --updates=5" in learner(copy, "--updates=5", check=False).stderr


@pytest.mark.parametrize(
    "flags",
    [
        "--balance=il",
        "--balance=rl",
        "--balance=schedule --schedule_updates=150 --lag=0",
        "--balance=project --label=one",
        "--optimizer=sgd --learning_rate=0.2",
        "--optimizer=adam",
    ],
)
def test_each_way_of_training_gets_well_past_greedy(learner, tmp_path, flags):
    learner(tmp_path, "--updates=150", "--evaluate_every=150", *flags.split())
    last = metrics(tmp_path)[-1]
    for kind in ("random", "local"):
        assert 1 - last[f"accuracy_{kind}"] < 0.6 * (1 - last[f"greedy_{kind}"])


def test_the_paper_flags_learn_their_own_task(learner, kstep, root, tmp_path):
    learner(tmp_path, f"--flagfile={root}/configs/paper.flags", "--updates=100")
    path = f"--model={tmp_path}/model.kstep"
    report = json.loads(kstep("evaluate", path, "--json").stdout)
    assert report["accuracy_random"] > report["greedy_random"] + 0.01
    assert "not for k = 4" in kstep("evaluate", path, "--k=4", check=False).stderr


def test_the_normalized_update_ignores_the_scale_of_rewards(learner, tmp_path):
    for scale in (1, 128):
        learner(tmp_path / str(scale), "--updates=1", f"--reward_scale={scale}")
    small, large = metrics(tmp_path / "1")[0], metrics(tmp_path / "128")[0]
    assert large["norm_rl"] == pytest.approx(128 * small["norm_rl"], rel=1e-5)
    assert large["accuracy_local"] == pytest.approx(small["accuracy_local"], abs=1e-3)


def test_a_run_that_diverges_still_ends_with_a_finite_model(learner, kstep, tmp_path):
    flags = "--optimizer=sgd --learning_rate=1e6 --balance=sum --updates=20 --validation_states=10"
    result = learner(tmp_path, *flags.split())
    assert "skipped" in result.stderr
    assert "worse than greedy" in result.stdout and "Try it" not in result.stdout
    assert metrics(tmp_path)[-1]["skipped_updates"] > 0
    kstep("evaluate", f"--model={tmp_path}/model.kstep", "--count=10")


def test_own_graphs_fine_tune_whatever_their_order(learner, trained, root, tmp_path):
    graphs = tmp_path / "graphs"
    graphs.mkdir()
    shutil.copy(root / "examples" / "graph.txt", graphs)
    for size in (9, 11, 13):
        ring = "".join(f"{v},{(v + 1) % size},{1 + v % 3}\n" for v in range(size))
        (graphs / f"ring{size}.csv").write_text("source,target,weight\n" + ring)
    flags = [f"--init_model={trained[0]}/model.kstep", "--updates=10", "--validation_states=500"]
    assert "1 held out" in learner(tmp_path / "a", f"--graphs={graphs}", *flags).stderr
    [held_out] = (tmp_path / "a" / "held_out.txt").read_text().splitlines()
    assert held_out in map(str, graphs.iterdir())
    learner(tmp_path / "b", "--graphs", *sorted(graphs.iterdir(), reverse=True), *flags)
    assert model(tmp_path / "a") == model(tmp_path / "b")

    (graphs / "ring9.csv").unlink()
    refusal = learner(tmp_path / "a", f"--graphs={graphs}", *flags, check=False).stderr
    assert "--graphs had other contents" in refusal


def test_fine_tuning_starts_from_the_model(learner, trained, tmp_path):
    learner(tmp_path, f"--init_model={trained[0]}/model.kstep", "--updates=1", "--learning_rate=0")
    assert metrics(tmp_path)[0]["accuracy_local"] == metrics(trained[0])[-1]["accuracy_local"]


@pytest.mark.parametrize(
    ("flag", "named"),
    [
        ("--colour=red", "--colour"),
        ("--k=0", "--k"),
        ("--p=1.5", "--p"),
        ("--balance=both", "balance"),
        ("--updates=-1", "--updates"),
        ("--stop_at_accuracy=99", "--stop_at_accuracy"),
        ("--graphs=missing.txt", "missing.txt"),
        ("--init_model=/dev/null", "--init_model"),
        ("--degree=6", "--degree has no effect"),
        ("--family=torus --p=0.1", "--p has no effect"),
        ("--sweeps=9", "--sweeps has no effect"),
        ("--perturbation=0.1", "--perturbation has no effect"),
        ("--holdout=0.5", "--holdout has no effect"),
        ("--graph_share=0.5", "--graph_share has no effect"),
        ("--problem=independent_set --weights=signed", "--weights has no effect"),
        ("--problem=tsp", "independent_set"),
        ("--join=127.0.0.1:1", "no effect with --join"),
        ("--policy=sweep --k=2", "--k has no effect"),
    ],
)
def test_bad_flags_get_one_line_and_claim_no_folder(learner, tmp_path, flag, named):
    error = learner(tmp_path, *flag.split(), check=False).stderr
    assert named in error and error.count("\n") == 1
    assert not (tmp_path / "checkpoint.kstep").exists()


def test_a_flag_file_may_hold_flags_that_have_no_effect(learner, tmp_path):
    (tmp_path / "flags").write_text("--degree=6\n--sweeps=9\n")
    learner(tmp_path / "run", f"--flagfile={tmp_path}/flags", "--updates=1")


def test_trains_on_qubo_and_ising_files(learner, kstep, tmp_path):
    rng = random.Random(1)
    for i, vartype in enumerate(["BINARY", "SPIN"] * 10):
        pairs = [(u, v) for u in range(14) for v in range(u + 1) if u == v or rng.random() < 0.3]
        terms = "".join(f"{u} {v} {rng.gauss(0, 1):.2f}\n" for u, v in pairs)
        (tmp_path / f"{i}.coo").write_text(f"# vartype={vartype}\n{terms}")
    unseen, *files = sorted(tmp_path.glob("*.coo"))
    learner(tmp_path / "run", "--graphs", *files, "--updates=200", "--validation_states=200")
    report = json.loads(kstep("evaluate", unseen, f"--model={tmp_path}/run", "--json").stdout)
    assert report["accuracy_random"] > 0.9


def test_a_closed_pipe_stops_the_run_and_saves_it(bin_dir, learner, tmp_path):
    flags = ["--updates=100000", "--checkpoint_every=1h", "--validation_states=10"]
    command = [bin_dir / "learner", f"--run_dir={tmp_path}", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        shown = next(line for line in process.stderr if "states/s" in line)
        process.stderr.close()
        process.wait(60)
    saved = re.search(r"at update (\d+)", learner(tmp_path, "--updates=1", check=False).stderr)
    assert int(saved[1]) > int(re.search(r"update (\d+)", shown)[1])


def test_a_missing_gpu_is_an_error(learner, tmp_path):
    no_gpu = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    assert "no GPU" in learner(tmp_path, "--device=cuda", check=False, env=no_gpu).stderr
    refused = learner(tmp_path, "--device=cuda", "--policy=sweep", check=False)
    assert "only for --policy=lookahead" in refused.stderr


def test_own_graphs_take_a_k_above_the_default_nodes(learner, tmp_path):
    (tmp_path / "ring.txt").write_text("".join(f"v{v} v{(v + 1) % 22}\n" for v in range(22)))
    flags = ["--k=21", "--nodes=21", "--updates=1", "--units=1", "--screen=1", "--holdout=0"]
    learner(tmp_path / "run", f"--graphs={tmp_path}/ring.txt", "--validation_states=10", *flags)
    assert model(tmp_path / "run")


def test_another_runs_model_is_never_overwritten(learner, tmp_path):
    (tmp_path / "model.kstep").write_text("precious")
    assert "another --run_dir" in learner(tmp_path, "--updates=1", check=False).stderr
    assert model(tmp_path) == b"precious"


def test_a_terminal_gets_one_redrawn_line_and_a_pipe_plain_ones(bin_dir, trained, tmp_path):
    assert "states/s" in trained[1].stderr and "\x1b" not in trained[1].stderr
    screen, terminal = pty.openpty()
    command = [bin_dir / "learner", "--actors=1", "--updates=60"]
    subprocess.run(command, cwd=tmp_path, stderr=terminal, check=True, timeout=60)
    shown = os.read(screen, 1 << 16).decode()
    shown = re.sub(r"info.*\n", "", shown)  # A slow run logs what holds it back.
    assert re.search(r"(states/s|left)\x1b\[\?7h\r", shown) and "\n" not in shown
    assert (tmp_path / "runs" / "1" / "model.kstep").exists()


def test_a_new_target_first_judges_the_model_so_far_on_enough_states(learner, tmp_path):
    flags = ["--updates=60", "--validation_states=10"]
    learner(tmp_path, *flags)
    before = model(tmp_path), metrics(tmp_path)
    for target in (95, 90):
        printed = learner(tmp_path, *flags, f"--stop_at_accuracy=0.{target}").stdout
        assert f"Reached {target}% at update 60" in printed
        assert (model(tmp_path), metrics(tmp_path)) == before


def test_the_flag_file_repeats_the_run_and_never_replaces_the_users(learner, root, tmp_path):
    learner(tmp_path / "a", f"--graphs={root}/examples", "--seed=3", "--updates=2")
    mine = tmp_path / "b" / "settings.flags"
    mine.parent.mkdir()
    text = (tmp_path / "a" / "settings.flags").read_text() + "# Mine.\n--updates=2\n"
    mine.write_text(text)
    learner(mine.parent, f"--flagfile={mine}")
    assert (model(mine.parent), mine.read_text()) == (model(tmp_path / "a"), text)


def test_help_starts_with_ten_flags_and_describes_each_flag_once(bin_dir):
    text = subprocess.check_output([bin_dir / "learner", "--help"], text=True)
    first = text.split("Most runs need only these:\n")[1].split("\n\n")[0]
    assert len(re.findall(r"(?m)^  --", first)) == 10 and first.startswith("  --actors=")
    described = re.findall(r"(?m)^  --(\w+)", text)
    assert len(described) == len(set(described))


def test_a_shipped_model_is_fine_tuned_by_its_name(learner, root, tmp_path):
    for name, start in ("named", "lookahead"), ("file", root / "models/lookahead.kstep"):
        learner(tmp_path / name, f"--init_model={start}", "--updates=2")
    assert model(tmp_path / "named") == model(tmp_path / "file")
    assert "the shipped walk?" in learner(tmp_path, "--init_model=wakl", check=False).stderr
