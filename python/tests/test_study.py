"""The study's quick form, on the real cluster."""

import csv
import json
import math
from pathlib import Path

import pytest
from matplotlib.image import imread

from kstep.study import __main__ as study
from kstep.study import grid, page
from kstep.study.runs import Effort, Run


def run_study(monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", ["study", "--quick", "--seeds=2", *map(str, arguments)])
    study.main()


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_papers_figure_for_a_users_network(monkeypatch, tmp_path):
    network = f"{Path(__file__).parents[2]}/tests/modules.py:Small"
    run_study(monkeypatch, "paper", f"--network={network}", f"--runs={tmp_path}")
    assert imread(tmp_path / "study/paper.png").shape[:2] == (750, 1050)
    assert (tmp_path / "study/paper.pdf").read_bytes().startswith(b"%PDF")
    rows = [row for row in read_csv(tmp_path / "paper.csv") if row["metric"] == "accuracy_random"]
    runs = [(run / "metrics.jsonl").read_text() for run in tmp_path.glob("run-*/")]
    recorded = [json.loads(line)["accuracy_random"] for text in runs for line in text.splitlines()]
    assert sorted(recorded) == sorted(
        float(r["value"]) for r in rows if r["states"] == "validation"
    )
    assert {row["update"] for row in rows} == {"0", "2", "4"}


def test_the_quick_form_draws_everything_and_then_has_nothing_left_to_do(monkeypatch, tmp_path):
    manual = tmp_path / "page.md"
    manual.write_text("Mine.\n<!-- begin search_table -->\nold\n<!-- end search_table -->\nAlso.\n")
    arguments = [f"--runs={tmp_path}/runs", f"--page={manual}"]
    run_study(monkeypatch, *arguments)
    text = manual.read_text()
    assert text.startswith("Mine.") and "Also." in text and "\nold\n" not in text
    for name in ("hybrid_accuracy", "balance_gradients", "search_cuts", "search_decisions"):
        assert f"(page/{name}.png)" in text
        assert (tmp_path / "page" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    for name in ("hybrid", "few_labels", "balance", "search_cuts", "search_decisions"):
        assert len(read_csv(tmp_path / "runs" / f"{name}.csv")) > 10

    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/run-*/*")}
    run_study(monkeypatch, *arguments)
    assert manual.read_text() == text
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/run-*/*")} == written


def test_a_users_grid_keeps_its_names_as_text_and_its_errors_clear(monkeypatch, tmp_path):
    mine = tmp_path / "mine.json"
    mine.write_text(json.dumps({"panels": {"=Depth": {"arms": {"$\\x$ | <b>": {"layers": 1}}}}}))
    run_study(monkeypatch, mine, f"--runs={tmp_path}")
    assert r"| =Depth | $\\x$ \| \<b\> | 0.01 |" in (tmp_path / "study.md").read_text()
    assert read_csv(tmp_path / "mine.csv")[0]["panel"] == "'=Depth"

    for text, message in [
        ('{"panels": {"A": {"arms": {"a": {"depth": 1}}}}}', "unknown flag --depth"),
        ('{"panels": []}', "mine.json: expected"),
        ("{", "line 1"),
    ]:
        mine.write_text(text)
        with pytest.raises(SystemExit, match=message):
            run_study(monkeypatch, mine, f"--runs={tmp_path}")


@pytest.mark.parametrize(("peak", "rate"), [(0.25, 0.27), (0.0004, 0.00037)])
def test_the_ladder_finds_the_best_rate(tmp_path, peak, rate):
    class Peaked:
        effort = Effort(seeds=2, quick=False)

        def train(self, flags):
            above = math.log(flags["learning_rate"] / peak)
            accuracy = 0 if above > 2 else 0.99 - abs(above) / 100  # Far above, it diverges.
            return Run(tmp_path, [{"accuracy_random": accuracy, "accuracy_local": accuracy}])

    assert grid.choose_rate({}, Peaked()) == rate


def test_intervals_are_students():
    assert page.percent([0.01, 0.02, 0.03, 0.04, 0.05]) == "3.00 ± 1.96"
