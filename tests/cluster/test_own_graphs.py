"""Training on the user's graphs, and from the user's model."""

import json
import random
import shutil

SHORT = "--updates=30"


def write_graphs(folder, count, seed):
    rng = random.Random(seed)
    folder.mkdir()
    for i in range(count):
        pairs = [(u, v) for u in range(1, 25) for v in range(1, u) if rng.random() < 0.2]
        edges = "".join(f"{u} {v} {rng.choice([-1, 1, 2.5])}\n" for u, v in pairs)
        (folder / f"{i}.txt").write_text(f"24 {len(pairs)}\n{edges}")
    return f"--graphs={folder}"


def test_workers_fetch_the_graphs_from_the_learner(lab, undisturbed):
    flags = (SHORT, write_graphs(lab.folder / "graphs", 6, seed=1), "--graph_share=0.5")
    expected = undisturbed(*flags)
    learner = lab.learner(*flags)
    learner.says("listening")
    shutil.rmtree(lab.folder / "graphs")
    lab.actor(), lab.actor(), lab.oracle()
    learner.succeeds()
    assert lab.model == expected

    # The same names with other contents are other graphs.
    write_graphs(lab.folder / "graphs", 6, seed=2)
    lab.train(*flags).fails("--graphs")


def test_fine_tuning_starts_from_the_model(lab, undisturbed):
    start = lab.folder / "start.kstep"
    start.write_bytes(undisturbed("--updates=400"))
    accuracies = []
    for name, flags in [("tuned", [f"--init_model={start}"]), ("fresh", [])]:
        run = lab.folder / name
        lab.train(f"--run_dir={run}", "--updates=1", "--validation_states=2000", *flags).succeeds()
        last = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
        accuracies.append(last["accuracy_local"])
    assert accuracies[0] > accuracies[1] + 0.03
