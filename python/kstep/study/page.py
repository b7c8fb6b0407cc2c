"""A Markdown page with marked sections that the study rewrites, and the images beside it."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np
import numpy.typing as npt
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from scipy import stats

Array = npt.NDArray[np.float64]

rcParams["text.parse_math"] = False  # An arm's name may hold dollar signs.


def mean_and_margin(by_seed: npt.ArrayLike) -> tuple[Array, Array]:
    """Over the first axis: the mean, and half the width of its 95% interval by Student's t."""
    values = np.asarray(by_seed, dtype=float)
    error = values.std(axis=0, ddof=1) / np.sqrt(len(values))
    return values.mean(axis=0), error * stats.t.ppf(0.975, len(values) - 1)


def percent(by_seed: Sequence[float]) -> str:
    mean, margin = mean_and_margin(by_seed)
    return "-" if np.isnan(mean) else f"{100 * mean:.2f} ± {100 * margin:.2f}"


def draw_band(
    axes: Axes, x: npt.ArrayLike, by_seed: npt.ArrayLike, label: str, colour: int
) -> None:
    mean, margin = mean_and_margin(by_seed)
    axes.plot(x, mean, color=f"C{colour}", label=label)
    axes.fill_between(x, mean - margin, mean + margin, color=f"C{colour}", alpha=0.15, lw=0)
    axes.grid(alpha=0.3)


def label_plainly(axis: Axis) -> None:
    """For a logarithmic axis, whose own labels need the mathematical text that is turned off."""
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_formatter("")


def new_figure(rows: int, columns: int) -> tuple[Figure, list[list[Axes]]]:
    figure = Figure(figsize=(4.2 * columns, 3 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).tolist()


def _text(cell: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(cell.split()))


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(_text, line))} |" for line in lines)


class Page:
    def __init__(self, path: Path, data: Path) -> None:
        """`data` is the folder for the numbers behind the page."""
        self.path, self.data = path, data
        self.images = path.with_suffix("")
        self.images.mkdir(parents=True, exist_ok=True)

    def write(self, name: str, markdown: str) -> None:
        """Replaces the section of this name, or adds it to the end."""
        begin, end = f"<!-- begin {quote(name)} -->", f"<!-- end {quote(name)} -->"
        text = self.path.read_text(encoding="utf-8") if self.path.exists() else ""
        if begin not in text or end not in text:
            text += f"\n{begin}{end}\n"
        before, after = text[: text.index(begin)], text[text.index(end) :]
        self.path.write_text(f"{before}{begin}\n{markdown}\n{after}", encoding="utf-8")

    def draw(self, name: str, figure: Figure, dots_per_inch: int = 80) -> None:
        figure.savefig(self.images / f"{name}.png", dpi=dots_per_inch)
        self.write(name, f"![{_text(name)}]({quote(f'{self.images.name}/{name}.png')})")

    def write_csv(self, name: str, headings: list[str], rows: Iterable[Sequence[object]]) -> None:
        """A row for each observation. Text that a spreadsheet would run gets an apostrophe."""

        def cell(value: object) -> object:
            is_formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@"))
            return f"'{value}" if is_formula else value

        with (self.data / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([headings, *(map(cell, row) for row in rows)])
