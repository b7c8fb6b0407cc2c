"""The networks beside conventional local search: their cuts, and the cost of one decision."""

import functools
import json
import logging
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np

from kstep import _programs
from kstep.study.page import Array, Page, draw_band, label_plainly, new_figure, percent, table
from kstep.study.runs import Flags, Runner, kstep

METHODS = ["greedy", "lookahead", "policy", "tabu", "walk", "anneal", "sweep"]
# A step is a flip, or for anneal and sweep a visit to every vertex of every replica.
SWEEPING = {"anneal", "sweep"}
FLIPS_PER_VERTEX = [0.5, 2, 8]
SWEEPS = [10, 100, 1000]
SECONDS = [0.003, 0.03, 0.3]
RANDOM_GRAPHS = {20: 0.15, 100: 0.15, 1000: 0.01}
GSET_GRAPHS = ["G1", "G14", "G32", "G55"]
DECIDERS = {"Network": "network", "Search": "our exact search", "Enumeration": "plain enumeration"}


def _budgets(method: str, graph: Path) -> list[Flags]:
    vertices = kstep("info", {}, graph)["vertices"]
    steps = SWEEPS if method in SWEEPING else [int(vertices * f) for f in FLIPS_PER_VERTEX]
    return [*({"steps": s} for s in steps), *({"time_limit": s} for s in SECONDS)]


def _solve(method: str, graph: Path, runner: Runner) -> list[list[float]]:
    """The cuts: seeds by budgets."""
    logging.getLogger(__name__).info("solve %s --method=%s", graph.name, method)
    budgets = _budgets(method, graph)
    return [
        [
            kstep("solve", {"method": method, "seed": seed, "threads": 1, **budget}, graph)["cut"]
            for budget in budgets
        ]
        for seed in runner.seeds
    ]


def _gaps(graph: Path, runner: Runner) -> dict[str, Array]:
    """For each method, how far its cuts are below the best that any run found."""
    cuts = {
        method: np.array(
            runner.remember(
                "cuts",
                [graph.name, method, runner.effort.seeds],
                functools.partial(_solve, method, graph, runner),
            )
        )
        for method in METHODS
    }
    best = max(each.max() for each in cuts.values())
    return {method: 1 - each / best for method, each in cuts.items()}


def _report_cuts(graphs: dict[str, Path], runner: Runner, page: Page) -> None:
    figure, panels = new_figure(len(graphs), 2)
    rows, numbers = [], []
    for (name, graph), (steps, time) in zip(graphs.items(), panels, strict=True):
        gaps = _gaps(graph, runner)
        for colour, (method, gap) in enumerate(gaps.items()):
            budgets = [item for budget in _budgets(method, graph) for item in budget.items()]
            numbers += [
                [name, method, seed + 1, *budgets[column], value]
                for (seed, column), value in np.ndenumerate(gap)
            ]
            x = SWEEPS if method in SWEEPING else FLIPS_PER_VERTEX
            draw_band(steps, x, 100 * gap[:, : len(x)], method, colour)
            draw_band(time, SECONDS, 100 * gap[:, len(x) :], method, colour)
        for axes, label in ((steps, "flips for each vertex, or sweeps"), (time, "seconds")):
            axes.set_yscale("symlog", linthresh=0.1)
            axes.set(title=name, xscale="log", xlabel=label, ylabel="gap, %", ylim=(-0.02, 30))
            label_plainly(axes.xaxis)
            label_plainly(axes.yaxis)
        rows.append([name, *(percent(list(gap[:, -1])) for gap in gaps.values())])
    panels[0][1].legend(fontsize="small")
    page.write_csv("search_cuts", ["graph", "method", "seed", "limit", "budget", "gap"], numbers)
    page.draw("search_cuts", figure)
    page.write("search_table", table([f"Gap at {SECONDS[-1]} s, %", *METHODS], rows))


def _time_decisions(program: Path, quick: bool) -> list[tuple[str, int, int, float]]:
    """The decider, n, k and microseconds of each case."""
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.1"]
    flags += ["--benchmark_filter=/20/", "--benchmark_min_time=0.001"] if quick else []
    printed = subprocess.run([program, *flags], check=True, capture_output=True).stdout
    cases = [
        (case["name"].split("/"), case["cpu_time"]) for case in json.loads(printed)["benchmarks"]
    ]
    return [(name, int(n), int(k), time) for (name, n, k), time in cases]


def _report_decisions(program: Path, runner: Runner, page: Page) -> None:
    cases = runner.remember(
        "decisions", None, lambda: _time_decisions(program, runner.effort.quick)
    )
    times = {(name, n, k): time for name, n, k, time in cases}
    sizes, depths = (sorted({key[i] for key in times}) for i in (1, 2))
    figure, (panels,) = new_figure(1, len(sizes))
    rows = []
    for n, axes in zip(sizes, panels, strict=True):
        for name, label in DECIDERS.items():
            row = [times.get((name, n, k), np.nan) for k in depths]
            axes.plot(depths, row, marker=".", label=label)
            cells = ["-" if np.isnan(time) else f"{float(f'{time:.2g}'):,g}" for time in row]
            rows.append([str(n), label, *cells])
        axes.set(title=f"n = {n}", xlabel="k", ylabel="µs for one decision", yscale="log")
        label_plainly(axes.yaxis)
        axes.grid(alpha=0.3)
    panels[0].legend(fontsize="small")
    page.write_csv("search_decisions", ["decider", "n", "k", "microseconds"], cases)
    page.draw("search_decisions", figure)
    page.write("decisions_table", table(["n", "µs", *(f"k = {k}" for k in depths)], rows))


def prepare(runner: Runner, gset: Path | None) -> Callable[[Page], None]:
    """Finds all that the comparison needs, and returns the call that makes it."""
    program = Path(_programs.find("learner")).parent.parent / "benchmarks" / "decision_benchmark"
    sizes = dict(list(RANDOM_GRAPHS.items())[: 1 if runner.effort.quick else None])
    graphs = {f"n = {n}, p = {p}": runner.random_graphs(n, p, 1)[0] for n, p in sizes.items()}
    if gset:
        graphs |= {name: gset / f"{name}.txt" for name in GSET_GRAPHS}
    for path in (program, *graphs.values()):
        if not path.exists():
            raise FileNotFoundError(f"{path} is missing; see docs/study.md")

    def report(page: Page) -> None:
        _report_cuts(graphs, runner, page)
        _report_decisions(program, runner, page)

    return report
