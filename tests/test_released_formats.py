"""Models and checkpoints of every released format version must open, whole, for ever.

Each folder of formats/ is a run, named by its policy and format version. Never write one again.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

RUNS = sorted(filter(Path.is_dir, (Path(__file__).parent / "formats").iterdir()))


def resume(bin_dir, folder, *flags):
    command = [bin_dir / "learner", "--actors=1", f"--run_dir={folder}"]
    settings = f"--flagfile={folder}/settings.flags"
    subprocess.run([*command, settings, *flags], check=True, capture_output=True, timeout=120)


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_the_model_gives_the_answers_that_it_gave(kstep, root, run):
    expected = json.loads((run / "expected.json").read_text())
    printed = kstep(*expected["command"], f"--model={run}/model.kstep", cwd=root).stdout
    for key, value in expected["prints"].items():
        assert json.loads(printed)[key] == pytest.approx(value, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_the_checkpoint_holds_that_model_and_trains_on(kstep, bin_dir, root, tmp_path, run):
    expected = json.loads((run / "expected.json").read_text())
    copy = shutil.copytree(run, tmp_path / "run")
    (copy / "model.kstep").unlink()
    resume(bin_dir, copy, f"--updates={expected['updates']}")
    answers = [
        json.loads(kstep(*expected["command"], f"--model={folder}/model.kstep", cwd=root).stdout)
        for folder in (run, copy)
    ]
    assert all(answers[0][key] == answers[1][key] for key in expected["prints"])

    resume(bin_dir, copy, f"--updates={expected['updates'] + 1}")
    last = json.loads((copy / "metrics.jsonl").read_text().splitlines()[-1])
    assert (last["update"], last["skipped_updates"]) == (expected["updates"] + 1, 0)
