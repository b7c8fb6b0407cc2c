"""The curves of runs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.image import imread

from kstep import plot


def make_run(folder, *records, end=""):
    folder.mkdir()
    (folder / "metrics.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records) + end)
    return folder


def curves(figure):
    return {
        axes.get_title(): [
            line.get_xydata().tolist() for line in axes.lines if len(line.get_xdata())
        ]
        for axes in figure.axes
    }


def test_one_command_draws_a_real_run(tmp_path):
    learner = Path(os.environ["KSTEP_BIN"], "learner")
    subprocess.run([learner, "--actors=1", "--updates=20", f"--run_dir={tmp_path}/run"], check=True)
    subprocess.run([sys.executable, "-m", "kstep.plot", "run"], cwd=tmp_path, check=True)
    assert imread(tmp_path / "curves.png").std() > 0.05
    drawn = curves(plot.draw({"run": plot.read_metrics(tmp_path / "run")}))
    assert set(drawn) == {
        p.title for p in plot.PANELS if not p.title.endswith(("annealing", "tabu search"))
    }


def test_each_run_shows_what_it_has(tmp_path):
    a = make_run(
        tmp_path / "a", {"update": 1, "seconds": 9, "cosine": 0.5}, end='{"update": 2, "co'
    )
    b = make_run(tmp_path / r"$\b$", {"update": 3, "seconds": 8, "lead_over_annealing": -0.25})
    drawn = curves(plot.draw({str(run): plot.read_metrics(run) for run in (a, b)}, x="seconds"))
    assert list(drawn) == ["Lead over annealing", "Cosine between the gradients"]
    assert [[8, -0.25]] in drawn["Lead over annealing"]
    assert [[9, 0.5]] in drawn["Cosine between the gradients"]
    plot.main([str(a), str(b), "--keys=cosine", f"--output={tmp_path}/both.svg"])
    assert (tmp_path / "both.svg").stat().st_size > 0


def test_bad_input_gets_one_line(tmp_path):
    good = str(make_run(tmp_path / "good", {"update": 1}))
    for arguments, message in [
        ([str(tmp_path)], "No such file"),
        ([str(make_run(tmp_path / "new"))], "no evaluation"),
        ([str(make_run(tmp_path / "bad", {"update": 1}, end="7\n"))], "line 2"),
        ([good, "--keys=speed"], "'speed'; there are: update"),
        ([good, f"--output={tmp_path}/curves.xyz"], "xyz"),
    ]:
        with pytest.raises(SystemExit, match=message):
            plot.main(arguments)
