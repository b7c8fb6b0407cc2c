"""Times solves to the best known cuts of Gset, beside the published times of Toshiba's dSBM.

A time to solution gives the best known cut with 99% confidence. It is taken as 4.6 times the mean
time to reach that cut, over solves that follow one another with new seeds. A graph that no solve
reaches counts as reached at the last moment, so its time is a lower bound.
"""

import argparse
import csv
import math
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from solving import make_pool, run
from solving_report import FAMILY_OF, read_best_known

MACHINE = "Toshiba dSBM"


class Time(NamedTuple):
    seconds: float
    reached: bool


def measure(options: argparse.Namespace, job: tuple[str, str]) -> Time:
    graph, method = job
    best = read_best_known(options.data / "best_known.csv")[0]
    path = options.data / "gset" / f"{graph}.txt"
    hits, seconds = 0, 0.0
    while hits < options.hits and seconds < options.seconds:
        arm = f"{method}@{options.seconds - seconds}"
        result = run(options.release, best, (path, hits + 1, arm))
        assert result is not None
        seconds += result.seconds
        if result.merit < best[graph]:
            break
        hits += 1
    return Time(math.log(100) * seconds / max(hits, 1), hits > 0)


def plot(times: dict[str, dict[str, Time]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4.8), layout="constrained")
    axes = figure.subplots()
    graphs = sorted(times[MACHINE], key=lambda graph: (FAMILY_OF[graph], int(graph[1:])))
    for colour, (name, by_graph) in enumerate(times.items()):
        label = (
            f"{name}: published, on an FPGA or a GPU" if name == MACHINE else f"{name}: one core"
        )
        for reached in True, False:
            places = [i for i, graph in enumerate(graphs) if by_graph[graph].reached == reached]
            seconds = [by_graph[graphs[i]].seconds for i in places]
            style = f"{'o' if reached else '^'}C{colour}"
            axes.semilogy(places, seconds, style, markersize=5, label=label if reached else None)
    axes.plot([], [], "^k", markersize=5, label="not reached: a lower bound")
    families = [FAMILY_OF[graph] for graph in graphs]
    for family in set(families):
        axes.axvline(families.index(family) - 0.5, color="grey", linewidth=0.8)
        axes.text(families.index(family), 1.01, family, transform=axes.get_xaxis_transform())
    axes.set_xticks(range(len(graphs)), graphs, rotation=90)
    axes.set(ylabel="time to solution, s", xlim=(-0.5, len(graphs) - 0.5))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


def report(times: dict[str, dict[str, Time]]) -> None:
    print("graph", *times, sep="\t")
    for graph in times[MACHINE]:
        own = (by_graph[graph] for by_graph in times.values())
        print(graph, *(f"{'' if reached else '>'}{s:.3g}" for s, reached in own), sep="\t")
    ours = times["kstep"]
    for other in times.keys() - {"kstep"}:
        ratios = {graph: times[other][graph].seconds / ours[graph].seconds for graph in ours}
        known = [g for g in ours if ours[g].reached and times[other][g].reached]
        print(
            f"Beside {other}: {geometric_mean(ratios.values()):.2f} times sooner, or "
            f"{geometric_mean(ratios[g] for g in known):.2f} on the {len(known)} that both reach; "
            f"ahead on {sum(ours[g].reached and ratios[g] > 1 for g in ours)}; "
            f"over twice behind on {[g for g in ours if ratios[g] < 0.5]}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has gset/, best_known.csv and machines.csv")
    parser.add_argument("--release", type=Path, metavar="BIN", help="the programs of another build")
    parser.add_argument("--hits", type=int, default=20, help="solves of a graph, at most")
    parser.add_argument("--seconds", type=float, default=60, help="for all solves of a graph")
    parser.add_argument("--jobs", type=int, default=1, help="solves at a time")
    parser.add_argument("--plot", type=Path, metavar="PNG")
    options = parser.parse_args()
    published = {
        row["instance"]: Time(float(row["value"]), True)
        for row in csv.DictReader((options.data / "machines.csv").read_text().splitlines())
        if row["method"] == MACHINE and row["instance"] in FAMILY_OF
    }
    methods = {"kstep": "auto"} | ({"release": "release"} if options.release else {})
    jobs = [(graph, method) for graph in published for method in methods.values()]
    with make_pool(options.jobs) as pool:
        measured = dict(zip(jobs, pool.map(partial(measure, options), jobs), strict=True))
    times = {name: {g: measured[g, method] for g in published} for name, method in methods.items()}
    times[MACHINE] = published
    report(times)
    if options.plot:
        plot(times, options.plot)


if __name__ == "__main__":
    main()
