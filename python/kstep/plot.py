"""Draws the curves of training runs to an image."""

import argparse
import json
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Record = dict[str, Any]


@dataclass(frozen=True)
class Panel:
    title: str
    keys: tuple[str, ...]
    scale: str = "linear"


# A panel is drawn if some run has one of its keys.
PANELS = (
    Panel("Accuracy on random states", ("accuracy_random", "greedy_random")),
    Panel("Accuracy at local optima", ("accuracy_local", "greedy_local")),
    Panel("Accuracy on the hard cases", ("accuracy_improvable", "accuracy_greedy_wrong")),
    Panel("Lead over annealing", ("lead_over_annealing",)),
    Panel("Share of graphs ahead of annealing", ("ahead_of_annealing",)),
    Panel("Share of runs ahead of tabu search", ("ahead_of_tabu",)),
    Panel("Losses", ("loss_il", "loss_rl")),
    Panel("Gradient norms", ("norm_il", "norm_rl"), "log"),
    Panel("Weights of the losses", ("alpha_il", "alpha_rl"), "log"),
    Panel("Cosine between the gradients", ("cosine",)),
    Panel("Learning rate", ("learning_rate",)),
    Panel("The learner's time", ("learn_seconds", "rollout_wait_seconds", "label_wait_seconds")),
)
LINE_STYLES = ("-", "--", ":")


def read_metrics(run: Path) -> list[Record]:
    """The records of a run's folder, or of a metrics file. The run may still be going on."""
    path = run / "metrics.jsonl" if run.is_dir() else run
    lines = path.read_bytes().splitlines(keepends=True)
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records.append(dict(json.loads(line)))
        except (ValueError, TypeError):
            half_written = number == len(lines) and not line.endswith(b"\n")
            if line.strip() and not half_written:
                raise ValueError(f"{path}: line {number}: not a JSON object") from None
    if not records:
        raise ValueError(f"{path}: no evaluation has been recorded yet")
    return records


def _series(records: Sequence[Record], key: str) -> list[float]:
    values = (record.get(key) for record in records)
    return [value if isinstance(value, int | float) else math.nan for value in values]


def _has(records: Sequence[Record], key: str) -> bool:
    return any(map(math.isfinite, _series(records, key)))


def _draw_panel(axes: "Axes", panel: Panel, runs: dict[str, list[Record]], x: str) -> None:
    """One run has a colour for each key. Several have a colour each, and a line style a key."""
    keys = [key for key in panel.keys if any(_has(records, key) for records in runs.values())]
    positive = False
    for k, key in enumerate(keys):
        style = LINE_STYLES[k]
        for r, records in enumerate(runs.values()):
            values = _series(records, key)
            positive |= any(value > 0 for value in values)
            colour = f"C{r if len(runs) > 1 else k}"
            axes.plot(_series(records, x), values, style, color=colour, marker=".", markersize=3)
        axes.plot([], [], style, color="black" if len(runs) > 1 else f"C{k}", label=key)
    if panel.scale == "log" and positive:
        axes.set_yscale("log", nonpositive="mask")
    axes.set(title=panel.title, xlabel=x)
    axes.grid(alpha=0.3)
    if len(keys) > 1:
        axes.legend(fontsize="small")


def draw(runs: dict[str, list[Record]], x: str = "update", keys: Sequence[str] = ()) -> "Figure":
    """Plots named runs against `x`: a panel for each of `keys`, or else the usual panels."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    everything = [record for records in runs.values() for record in records]
    known = sorted(key for key in set().union(*everything) if _has(everything, key))
    for key in (x, *keys):
        if key not in known:
            raise ValueError(f"no run records {key!r}; there are: {', '.join(known)}")
    usual = [panel for panel in PANELS if set(panel.keys) & set(known)]
    panels = [Panel(key, (key,)) for key in keys] or usual or [Panel(k, (k,)) for k in known]

    columns = min(3, len(panels))
    rows = math.ceil(len(panels) / columns)
    with rc_context({"text.parse_math": False}):  # A folder's name may hold dollar signs.
        figure = Figure(figsize=(4.6 * columns, 3.2 * rows + 0.5), layout="constrained")
        lines = [Line2D([], [], color=f"C{r}", visible=len(runs) > 1) for r in range(len(runs))]
        figure.legend(lines, runs, loc="outside upper center", ncols=columns, frameon=False)
    for number, panel in enumerate(panels, 1):
        _draw_panel(figure.add_subplot(rows, columns, number), panel, runs, x)
    return figure


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m kstep.plot", description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN_DIR")
    parser.add_argument("--output", default="curves.png", help="PNG, SVG or PDF (%(default)s)")
    parser.add_argument("--x", default="update", help="such as seconds (%(default)s)")
    parser.add_argument("--keys", default="", help="keys of metrics.jsonl to plot, as in a,b")
    args = parser.parse_args(arguments)
    try:
        runs = {str(run): read_metrics(run) for run in args.runs}
        draw(runs, args.x, args.keys.replace(",", " ").split()).savefig(args.output, dpi=110)
    except ModuleNotFoundError as error:
        sys.exit(f"{parser.prog}: {error}; run `pip install matplotlib`")
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")
    print(f"wrote {args.output}")


if __name__ == "__main__":
    main()
