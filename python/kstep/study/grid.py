"""Grids of training settings: reading one, choosing each arm's learning rate, running its seeds."""

import functools
import json
import statistics
from dataclasses import dataclass
from pathlib import Path

from kstep.study.runs import Figures, Flags, Run, Runner, kstep

TUNING_SEED = 1000
RATE_STEP = 3
MOST_RATE_STEPS = 7
# Below this accuracy a run has diverged, and a better neighbour would be better only by chance.
DIVERGED = 0.5
FIRST_RATES = {"adam": 0.01, "sgd": 0.1}
REPORT_STATES = 20_000
# Local search is tried on graphs five times the size of training's, with the same mean degree.
CUT_GRAPHS, CUT_NODES, CUT_P, CUT_STEPS = 8, 100, 0.03, 400


@dataclass(frozen=True)
class Panel:
    title: str
    arms: dict[str, Flags]


@dataclass(frozen=True)
class Grid:
    name: str
    panels: list[Panel]
    against: list[str]  # The keys of metrics.jsonl that accuracy is plotted against.
    gradients: list[str]  # The arms whose gradients are plotted.


@dataclass(frozen=True)
class Result:
    """One arm's, with an entry for each seed."""

    rate: float
    runs: list[Run]
    reports: list[Figures]


Results = dict[str, dict[str, Result]]  # By panel, then by arm.


def read(path: Path, network: str | None = None) -> Grid:
    """A panel's flags add to the grid's, and an arm's to its panel's."""
    try:
        given = json.loads(path.read_text(encoding="utf-8-sig"))
        shared = {**given.get("flags", {}), **({"network": network} if network else {})}
        panels = [
            Panel(
                title,
                {
                    name: {**shared, **panel.get("flags", {}), **flags}
                    for name, flags in panel["arms"].items()
                },
            )
            for title, panel in given["panels"].items()
        ]
        grid = Grid(path.stem, panels, given.get("against", ["update"]), given.get("gradients", []))
    except json.JSONDecodeError as error:
        raise ValueError(f"{path}: {error}") from None
    except (KeyError, TypeError, AttributeError):
        raise ValueError(
            f'{path}: expected {{"panels": {{TITLE: {{"arms": {{NAME: FLAGS}}}}}}}}'
        ) from None
    if not panels or not all(panel.arms for panel in panels):
        raise ValueError(f"{path}: a grid needs a panel, and each panel an arm")
    return grid


def _rounded(rate: float) -> float:
    return float(f"{rate:.2g}")


def choose_rate(flags: Flags, runner: Runner) -> float:
    """Climbs a ladder of rates until both neighbours end with more validation errors."""
    if "learning_rate" in flags:
        return float(str(flags["learning_rate"]))
    first = FIRST_RATES.get(str(flags.get("optimizer")), FIRST_RATES["adam"])

    @functools.cache
    def accuracy(rung: int) -> float:
        rate = _rounded(first * RATE_STEP**rung)
        last = runner.train({**flags, "learning_rate": rate, "seed": TUNING_SEED}).metrics[-1]
        return float(last["accuracy_random"] + last["accuracy_local"]) / 2

    rung = 0
    for _ in range(0 if runner.effort.quick else MOST_RATE_STEPS):
        diverged = accuracy(rung) < DIVERGED
        best = rung - 1 if diverged else max((rung, rung - 1, rung + 1), key=accuracy)
        if best == rung:
            break
        rung = best
    return _rounded(first * RATE_STEP**rung)


@functools.cache
def _mean_cut(graphs: tuple[Path, ...], **flags: object) -> float:
    """Cached, since every arm is set beside the same runs of greedy."""
    budget = {"steps": CUT_STEPS, "threads": 1}
    return statistics.fmean(kstep("solve", {**budget, **flags}, g)["cut"] for g in graphs)


def _report(run: Run, seed: int, graphs: list[Path], runner: Runner) -> Figures:
    """Accuracy on states that chose nothing, and the cuts of local search beside greedy's."""
    count = 100 if runner.effort.quick else REPORT_STATES
    network = run.settings.get("network")
    report = kstep(
        "evaluate", {"model": run.model, "network": network, "count": count, "seed": seed}
    )
    accuracies = {key: value for key, value in report.items() if isinstance(value, int | float)}
    if network:  # The solver runs only our own network.
        return accuracies
    mean_cut = functools.partial(_mean_cut, tuple(graphs), seed=seed)
    # A model knows every k up to its own, and the search takes at most 3 flips at a time.
    k = min(3, int(run.settings["k"]))
    gain = mean_cut(method="policy", model=run.model, k=k) / mean_cut(method="greedy") - 1
    return {**accuracies, "cut_over_greedy": gain}


def run(grid: Grid, runner: Runner) -> Results:
    panels = grid.panels
    if runner.effort.quick:
        panels = [Panel(panels[0].title, dict(list(panels[0].arms.items())[:2]))]
    graphs = runner.random_graphs(CUT_NODES, CUT_P, 1 if runner.effort.quick else CUT_GRAPHS)
    rates = [{name: choose_rate(arm, runner) for name, arm in p.arms.items()} for p in panels]

    def run_arm(flags: Flags, rate: float) -> Result:
        runs = {s: runner.train({**flags, "learning_rate": rate, "seed": s}) for s in runner.seeds}
        reports = [
            runner.remember(
                "report", run.folder.name, functools.partial(_report, run, seed, graphs, runner)
            )
            for seed, run in runs.items()
        ]
        return Result(rate, list(runs.values()), reports)

    return {
        panel.title: {name: run_arm(flags, chosen[name]) for name, flags in panel.arms.items()}
        for panel, chosen in zip(panels, rates, strict=True)
    }
