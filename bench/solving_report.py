"""Makes the table and the plot from the results that solving.py has kept."""

import argparse
import csv
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from instances import name_of

GSET_FAMILIES = {
    "random": [*range(1, 11), *range(22, 32), *range(43, 48)],
    "planar": [*range(14, 22), *range(35, 43), *range(51, 55)],
    "torus": [11, 12, 13, 32, 33, 34, 48, 49, 50],
    "large random": [55, 56, 60, 61, 70],
    "large planar": [58, 59, 63, 64],
    "large torus": [57, 62, 65, 66, 67, 72, 77, 81],
}
FAMILY_OF = {f"G{n}": family for family, numbers in GSET_FAMILIES.items() for n in numbers}


class Result(NamedTuple):
    graph: str
    arm: str
    seed: int
    merit: float  # The cut, or minus the energy.
    seconds: float


def read_results(path: Path) -> list[Result]:
    return [Result(**json.loads(line)) for line in path.read_text().splitlines()]


def family_of(graph: str) -> str:
    return FAMILY_OF.get(graph, re.split(r"[.-]|_\d+$", graph)[0])


def read_best_known(path: Path | None) -> tuple[dict[str, float], dict[str, float]]:
    """The merits that the file has, and the offsets of energies."""
    merits, offsets = {}, {}
    for row in csv.DictReader(path.read_text().splitlines()) if path else ():
        graph, sign = name_of(row.get("instance") or row["file"]), -1 if "file" in row else 1
        if row["best_known"]:
            merits[graph] = sign * float(row["best_known"])
        offsets[graph] = float(row.get("offset", 0))
    return merits, offsets


def gaps_by_arm(
    results: list[Result], best_known: Path | None
) -> dict[str, dict[str, list[float]]]:
    """For each arm and graph, each seed's gap in percent. Passing the best known counts as 0."""
    best: dict[str, float] = {}
    for result in results:
        best[result.graph] = max(result.merit, best.get(result.graph, result.merit))
    known, offsets = read_best_known(best_known)
    best |= known
    sizes = {graph: abs(merit - offsets.get(graph, 0)) for graph, merit in best.items()}
    gaps: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for graph, arm, _, merit, _ in results:
        short = best[graph] - merit if merit < best[graph] - 1e-12 * abs(merit) else 0
        # Where the best is 0, as for a count of conflicts, the gap is that count.
        gaps[arm][graph].append(100 * short / sizes[graph] if sizes[graph] else short)
    return gaps


def print_table(results: list[Result], gaps: dict[str, dict[str, list[float]]]) -> None:
    present = {family_of(result.graph) for result in results}
    families = [f for f in GSET_FAMILIES if f in present] + sorted(present - set(GSET_FAMILIES))
    rows = [["arm", "seeds", "mean seconds", "mean gap, %", "best reached", *families]]
    rows.append(["---"] * len(rows[0]))
    for arm, by_graph in gaps.items():
        seconds = mean(result.seconds for result in results if result.arm == arm)
        reached = sum(seeds.count(0) / len(seeds) for seeds in by_graph.values())
        row = [arm, str(min(map(len, by_graph.values()))), f"{seconds:.2f}"]
        row += [f"{mean(map(mean, by_graph.values())):.4f}", f"{reached:.1f} of {len(by_graph)}"]
        for family in families:
            own = [mean(seeds) for graph, seeds in by_graph.items() if family_of(graph) == family]
            row.append(f"{mean(own):.3f}" if own else "")
        rows.append(row)
    # A row for each family, where there are too many for columns.
    if len(families) > len(gaps) + 8:
        rows = [list(column) for column in zip(rows[0], *rows[2:], strict=True)]
        rows.insert(1, ["---"] * len(rows[0]))
    for row in rows:
        print("|", " | ".join(row), "|")


def plot(gaps: dict[str, dict[str, list[float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    graphs = max(map(len, gaps.values()))
    curves = defaultdict(list)
    for arm, by_graph in gaps.items():
        head, *flags = arm.split(",")
        method, seconds = head.split("@")
        label = " --".join([method, *flags])
        if len(by_graph) < graphs:
            label += f" ({len(by_graph)} graphs)"
        curves[label].append((float(seconds), mean(map(mean, by_graph.values()))))
    figure = Figure(figsize=(8.5, 4.5), layout="constrained")
    axes = figure.subplots()
    # The legend follows the order of the curves, from the top.
    for label, points in sorted(curves.items(), key=lambda curve: -min(curve[1])[1]):
        axes.loglog(
            *zip(*sorted(points), strict=True), "o--" if "--" in label else "o-", label=label
        )
    axes.set(xlabel="time limit, s", ylabel=f"mean gap over {graphs} graphs, %")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=110)


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--best_known",
        type=Path,
        help="a CSV file of cuts (instance, best_known) or of energies (file, best_known, offset); "
        "without it, or where best_known is empty, the best found",
    )
    parser.add_argument("--plot", type=Path, help="where to save the plot of gap against time")


def report(results: list[Result], options: argparse.Namespace) -> None:
    gaps = gaps_by_arm(results, options.best_known)
    print_table(results, gaps)
    if options.plot:
        plot(gaps, options.plot)


if __name__ == "__main__":
    main_parser = argparse.ArgumentParser(description=__doc__)
    main_parser.add_argument("results", type=Path)
    add_report_arguments(main_parser)
    main_options = main_parser.parse_args()
    report(read_results(main_options.results), main_options)
