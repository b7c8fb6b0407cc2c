"""What a solve returns."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kstep._problem import Problem

_MOST_LAID_OUT = 2000  # Vertices. A spring layout takes time in their square.


class TracePoint(NamedTuple):
    """The best cut or energy after so much time and so many steps."""

    seconds: float  # Since the solve began.
    steps: int  # Since then too.
    objective: float  # The best cut or energy so far.


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """What a solve found: `cut` and `sides` for a graph, and otherwise `energy` and `values`."""

    problem: Problem  # What was solved, as a Problem.
    method: str  # With "auto", the method that took most of the steps.
    _values: NDArray[np.int8]
    objectives: list[float]  # The cut or energy of each sample.
    _trace: list[tuple[float, int, float]]
    seconds: float  # How long the solve took.
    steps: int  # The steps of all threads together.
    threads: int  # How many threads searched.
    ended_by: str  # time_limit, steps, target, optimal, precision or interrupted.

    def __post_init__(self) -> None:
        self._values.flags.writeable = False

    @property
    def variables(self) -> Sequence[Hashable]:
        """The problem's names, in the order of `array`."""
        return self.problem.variables

    @property
    def samples(self) -> NDArray[np.int8]:
        """A row for each distinct answer, best first, in the order of `variables`."""
        return self._values.reshape(len(self.objectives), len(self.problem))

    @property
    def array(self) -> NDArray[np.int8]:
        """The best answer, in the order of `variables`."""
        return self._values[: len(self.problem)]

    @cached_property
    def values(self) -> dict[Any, int]:
        """The best answer by name: 0 or 1, or in an Ising model −1 or 1."""
        return dict(zip(self.variables, self.array.tolist(), strict=True))

    @property
    def sides(self) -> dict[Any, int]:
        """The same as `values`."""
        return self.values

    @property
    def objective(self) -> float:
        """The best answer's cut or energy."""
        return self.objectives[0]

    @property
    def cut(self) -> float:
        """The best answer's cut, for a graph. It is an int if it is whole."""
        if self.problem.kind != "maxcut":
            raise AttributeError(f"the solution of a {self.problem.kind} has an energy, not a cut")
        cut = self.objective
        return int(cut) if cut.is_integer() and abs(cut) < 2**53 else cut

    @property
    def energy(self) -> float:
        """The best answer's energy, for a QUBO or an Ising model."""
        if self.problem.kind == "maxcut":
            raise AttributeError("the solution of a graph has a cut, not an energy")
        return self.objective

    @property
    def trace(self) -> list[TracePoint]:
        """Each improvement, and then the end."""
        return [TracePoint(*point) for point in self._trace]

    def __repr__(self) -> str:
        value = f"cut {self.cut}" if self.problem.kind == "maxcut" else f"energy {self.energy}"
        samples = f", {len(self.objectives)} samples" if len(self.objectives) > 1 else ""
        return (
            f"<kstep.Solution: {value}, {len(self.problem)} variables{samples}, "
            f"ended by {self.ended_by} after {self.seconds:.3g} s>"
        )

    def draw(self, pos: Mapping[Any, Any] | None = None, ax: Any = None) -> Any:
        """Draws the problem with its two sides in two colours, and the edges between them bold.

        It needs NetworkX and Matplotlib, and returns the axes. `pos` gives each vertex's place.
        """
        try:
            import networkx
            from matplotlib import pyplot
        except ModuleNotFoundError as error:
            message = "draw needs NetworkX and Matplotlib: pip install networkx matplotlib"
            raise ModuleNotFoundError(message) from error

        names, terms = self.variables, self.problem._terms
        if pos is None and len(names) > _MOST_LAID_OUT:
            raise ValueError(f"past {_MOST_LAID_OUT} vertices, give their places as pos")
        graph = networkx.Graph()
        graph.add_nodes_from(names)
        graph.add_edges_from(
            (names[u], names[v]) for u, v in zip(terms.u, terms.v, strict=True) if u != v
        )
        cut = [self.values[u] != self.values[v] for u, v in graph.edges]
        ax = pyplot.gca() if ax is None else ax
        labelled = len(names) <= 100
        networkx.draw_networkx(
            graph,
            pos or networkx.spring_layout(graph, seed=1),
            ax=ax,
            # Matplotlib would read what stands between dollar signs as a formula.
            labels={name: str(name).replace("$", r"\$") for name in names} if labelled else {},
            font_size=8,
            node_size=200 if labelled else 15,
            node_color=["#e69f00" if value == 1 else "#56b4e9" for value in self.array],
            edge_color=["#333333" if each else "#cccccc" for each in cut],
            width=[1.2 if each else 0.6 for each in cut],
        )
        name = "cut" if self.problem.kind == "maxcut" else "energy"
        ax.set_title(f"{name} {getattr(self, name)}")
        ax.set_axis_off()
        return ax
