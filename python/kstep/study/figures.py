"""The plots and the table of a grid."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from kstep.study.grid import Grid, Result, Results
from kstep.study.page import Array, Page, draw_band, new_figure, percent, table

AXIS_TITLES = {"update": "updates", "labels_screened": "labels, with those screened out"}
COLUMNS = {
    "accuracy_random": "Random states",
    "accuracy_local": "Local optima",
    "accuracy_improvable": "Improvable optima",
    "accuracy_greedy_wrong": "Greedy is wrong",
    "cut_over_greedy": "Cut over greedy's",
}


def curves(result: Result, key: str) -> Array:
    """Seeds by evaluations, as far as every seed went."""
    if key not in result.runs[0].metrics[0]:
        raise ValueError(f"the runs record no {key!r}")
    together = zip(*(run.metrics for run in result.runs), strict=False)
    return np.array([[record[key] for record in each] for each in together], dtype=float).T


def _both_kinds(result: Result, prefix: str) -> Array:
    return (curves(result, f"{prefix}_random") + curves(result, f"{prefix}_local")) / 2


def _draw_accuracy(axes: Axes, title: str, arms: dict[str, Result], against: str) -> None:
    """On a scale that gives each tenfold fall in errors the same height."""
    for colour, (name, result) in enumerate(arms.items()):
        x = curves(result, against).mean(axis=0)
        if x.any():  # RL alone uses no labels.
            draw_band(axes, x, 1 - _both_kinds(result, "accuracy"), name, colour)
    greedy = 1 - _both_kinds(next(iter(arms.values())), "greedy").mean()
    axes.axhline(greedy, color="grey", linestyle=":", label="greedy")
    lowest = min(np.min(line.get_ydata()) for line in axes.lines)
    axes.set(title=title, xlabel=AXIS_TITLES.get(against, against), ylabel="accuracy, %")
    axes.set(yscale="log", ylim=(2 * greedy, max(0.7 * lowest, 1e-4)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda error, _: f"{100 * (1 - error):.4g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks([t for t in (0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3) if lowest / 2 < t < 2 * greedy])
    axes.ticklabel_format(axis="x", scilimits=(-2, 4))
    axes.legend(fontsize="small")


def _draw_learning(grid: Grid, results: Results, page: Page) -> None:
    cells = [(title, against) for title in results for against in grid.against]
    columns = len(grid.against) if len(grid.against) > 1 else math.ceil(math.sqrt(len(cells)))
    figure, axes = new_figure(math.ceil(len(cells) / columns), columns)
    places = [place for row in axes for place in row]
    for place, (title, against) in zip(places, cells, strict=False):
        _draw_accuracy(place, title, results[title], against)
    for unused in places[len(cells) :]:
        unused.remove()
    page.draw(f"{grid.name}_accuracy", figure)


def _draw_gradients(grid: Grid, results: Results, page: Page) -> None:
    chosen = {
        f"{title}: {name}": result
        for title, arms in results.items()
        for name, result in arms.items()
        if name in grid.gradients
    }
    if not chosen:
        return
    figure, (axes,) = new_figure(1, 3)
    titles = {"norm_il": "IL gradient's norm", "norm_rl": "RL gradient's norm", "cosine": "Cosine"}
    for place, (key, title) in zip(axes, titles.items(), strict=True):
        for colour, (name, result) in enumerate(chosen.items()):
            draw_band(place, curves(result, "update")[0], curves(result, key), name, colour)
        place.set(title=title, xlabel="updates")
    for place in axes[:2]:
        place.set_ylim(bottom=0)
    axes[0].legend(fontsize="small")
    page.draw(f"{grid.name}_gradients", figure)


def write_numbers(name: str, results: Results, page: Page) -> None:
    """Every figure of every evaluation, and then those on the report's own states."""
    rows = [
        [title, arm, result.rate, seed, record["update"], states, key, value]
        for title, arms in results.items()
        for arm, result in arms.items()
        for seed, (run, final) in enumerate(zip(result.runs, result.reports, strict=True), 1)
        for states, record in [
            *(("validation", each) for each in run.metrics),
            ("test", {**final, "update": run.metrics[-1]["update"]}),
        ]
        for key, value in record.items()
        if key != "update"
    ]
    headings = ["panel", "arm", "learning_rate", "seed", "update", "states", "metric", "value"]
    page.write_csv(name, headings, rows)


def report(grid: Grid, results: Results, page: Page) -> None:
    _draw_learning(grid, results, page)
    _draw_gradients(grid, results, page)
    rows = [
        [title if name == next(iter(arms)) else "", name, f"{result.rate:g}"]
        + [percent([report.get(key, math.nan) for report in result.reports]) for key in COLUMNS]
        for title, arms in results.items()
        for name, result in arms.items()
    ]
    page.write(f"{grid.name}_table", table(["", "Arm", "Rate", *COLUMNS.values()], rows))
