"""Trains grids of settings on real clusters, compares the solvers, and draws the results.

It keeps every finished run, so the same command resumes.
"""

import argparse
import logging
import sys
from pathlib import Path

from kstep.study import figures, grid, paper, searches
from kstep.study.page import Page
from kstep.study.runs import Effort, Runner

GRIDS = Path(__file__).parent / "grids"
QUESTIONS = {"hybrid": ["hybrid", "few_labels"], "balance": ["balance"], "search": []}
SUBJECTS = {**QUESTIONS, "paper": ["paper"]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m kstep.study", description=__doc__)
    parser.add_argument(
        "subjects",
        nargs="*",
        default=list(QUESTIONS),
        metavar="QUESTION|GRID.json",
        help=f"{', '.join(QUESTIONS)} (all three by default), paper, or a grid of your own",
    )
    parser.add_argument("--runs", type=Path, default="runs/study", help="(%(default)s)")
    parser.add_argument(
        "--page",
        type=Path,
        help="the Markdown page whose figures and tables are rewritten (study.md in --runs)",
    )
    parser.add_argument(
        "--network", metavar="FILE.py:Class", help="your module, to train in each arm"
    )
    parser.add_argument("--gset", type=Path, help="a folder of Gset graphs, for search")
    parser.add_argument("--seeds", type=int, default=5, help="(%(default)s)")
    parser.add_argument("--actors", type=int, default=2, help="for each run (%(default)s)")
    parser.add_argument("--quick", action="store_true", help="a tiny form, to see that it works")
    args = parser.parse_args()
    if args.seeds < 2:
        parser.error("--seeds must be at least 2, for the confidence intervals")
    if args.network and "search" in args.subjects:
        parser.error("--network cannot be used with search; name the other subjects")
    return args


def study(args: argparse.Namespace) -> Path:
    effort = Effort(args.seeds, args.quick)
    runner = Runner(args.runs, args.actors, effort)
    page = Page(args.page or args.runs / "study.md", args.runs)
    grids = [
        grid.read(path, args.network)
        for subject in args.subjects
        for path in (
            [GRIDS / f"{name}.json" for name in SUBJECTS[subject]]
            if subject in SUBJECTS
            else [Path(subject)]
        )
    ]
    compare = searches.prepare(runner, args.gset) if "search" in args.subjects else None
    for each in grids:
        results = grid.run(each, runner)
        figures.write_numbers(each.name, results, page)
        if each.name == "paper" and "paper" in args.subjects:
            paper.draw(results, page)
        else:
            figures.report(each, results, page)
    if compare:
        compare(page)
    return page.path


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("kstep").setLevel(logging.INFO)
    try:
        print(f"wrote {study(parse_arguments())}")
    except (OSError, ValueError, RuntimeError) as error:
        sys.exit(f"kstep.study: {error}")
    except KeyboardInterrupt:
        sys.exit("kstep.study: stopped; the same command resumes")


if __name__ == "__main__":
    main()
