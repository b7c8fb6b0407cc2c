"""The solver."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from kstep._arrays import as_whole
from kstep._errors import no_option
from kstep._inputs import READ_OPTIONS, as_problem, count_of
from kstep._model import Model, as_model
from kstep._problem import Problem
from kstep._programs import core
from kstep._progress import ProgressLine, interrupts
from kstep._solution import Solution

if TYPE_CHECKING:
    from kstep import _core

Path = str | os.PathLike[str]
_KEYWORDS = """time_limit method seed start fixed weight model output trace steps target threads
    samples reduce merge progress"""


class _Plan:
    """The keywords that `solve` and `solve_many` share, checked."""

    def __init__(
        self,
        time_limit: float | str | None,
        method: str | None,
        seed: int | None,
        options: dict[str, Any],
    ) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        given.pop("log_level", None)  # Nothing is logged.
        self.reading = {name: given.pop(name) for name in READ_OPTIONS if name in given}
        self.method = method or "auto"
        self.progress = given.pop("progress", None)
        asked = given.keys() & {"model", "k", "merge", "reduce"}
        if isinstance(time_limit, str):
            time_limit = core.parse_time_limit(time_limit)
        elif hasattr(time_limit, "total_seconds"):
            time_limit = time_limit.total_seconds()  # type: ignore[union-attr]
        self.seconds = None if time_limit is None else float(time_limit)
        self.steps = as_whole(given.pop("steps"), "steps", 63) if "steps" in given else None
        self.options = core.solve_options(
            self.method,
            self.seconds,
            self.steps,
            float(given.pop("target")) if "target" in given else None,
            as_whole(given.pop("threads", 0), "threads"),
            1 if seed is None else as_whole(seed, "seed", 64),
            as_whole(given.pop("samples", 1), "samples"),
            bool(given.pop("reduce", True)),
            bool(given.pop("merge", True)),
            as_whole(given.pop("k", 3), "k"),
        )
        model = given.pop("model", None)
        if given:
            raise ValueError(no_option(min(given), _KEYWORDS.split()))
        if asked and (unused := asked.intersection(self.options.unused())):
            raise ValueError(f"{min(unused)} has no effect with method={self.method!r}")
        self.inputs = [model] if isinstance(model, str | os.PathLike) else []
        self.model: _core.Model | None = None if model is None else as_model(model)._native

    def settle(self, error: BaseException | None, elapsed: float, count: int, **kept: Any) -> None:
        """Raises the exception that cut a search short, with what was found as its attribute."""
        if error is None:
            return
        planned = self.seconds or (1 if self.steps is None else 2 * elapsed)
        if not interrupts.ends_only_the_solve(error, planned * count > 1):
            error.__dict__.update(kept)
            raise error


def _solve(
    problem: Problem, plan: _Plan, starts: Sequence[Any] = (), fixed: Any = None
) -> tuple[Solution, BaseException | None]:
    name = "cut" if problem.kind == "maxcut" else "energy"
    line = ProgressLine(f"best {name} {{:.15g}}", plan.progress)
    try:
        fields, error = core.solve(
            problem._native,
            plan.options,
            plan.model,
            [problem._sides(start, "start") for start in starts],
            None if fixed is None else problem._fixed(fixed),
            line.callback(),
        )
    finally:
        line.clear()
    return Solution(problem, *fields), error


def _check_outputs(output: Path | None, trace: Path | None, inputs: list[Any], start: Any) -> None:
    """A mistake here must show before the search. The answer may replace its start."""
    if output is not None and trace is not None:
        if os.path.realpath(output) == os.path.realpath(trace):
            raise ValueError("output and trace name the same file")
    for path, others in ((output, inputs), (trace, [*inputs, start])):
        if path is not None:
            files = [os.fsencode(each) for each in others if isinstance(each, str | os.PathLike)]
            core.check_output(os.fsencode(path), files)


def _save(solution: Solution, output: Path | None, trace: Path | None) -> None:
    problem = solution.problem
    try:
        if output is not None:
            rows = list((solution.samples == 1).view("u1"))
            core.write_partition(os.fsencode(output), problem._native, problem._texts(), rows)
        if trace is not None:
            text = core.format_trace(problem._native, solution._trace)
            core.write_output(os.fsencode(trace), text.encode())
    except Exception as error:
        error.__dict__["solution"] = solution
        raise


def solve(
    graph: Any,
    *,
    time_limit: float | str | None = None,
    method: str | None = None,
    seed: int | None = None,
    start: Any = None,
    fixed: Any = None,
    weight: str | None = "weight",
    model: Model | Path | None = None,
    output: Path | None = None,
    trace: Path | None = None,
    **options: Any,
) -> Solution:
    """Finds a large cut or a low energy in `time_limit` seconds (by default 1).

    `graph` is a Problem, a dimod BQM, the path of a file, or a graph: NetworkX's, a matrix, a list
    of edges or an edge index. The answer is never worse than `start`, and keeps the values of the
    mapping `fixed`. `options` are the other flags of `kstep solve`, such as steps, target, threads
    and samples, and `progress`. Ctrl-C ends a long solve, which then returns its best so far.

    >>> kstep.solve([("a", "b"), ("b", "c"), ("c", "d"), ("d", "a")], fixed={"a": 1}).sides
    {'a': 1, 'b': 0, 'c': 1, 'd': 0}
    """
    plan = _Plan(time_limit, method, seed, {**options, "model": model})
    start = start.values if isinstance(start, Solution) else start
    problem = as_problem(graph, weight, count_of(start), plan.reading)
    saves = output is not None or trace is not None
    if saves:
        _check_outputs(output, trace, [graph, fixed, *plan.inputs], start)
        problem._texts()
    solution, error = _solve(problem, plan, () if start is None else [start], fixed)
    if saves:
        _save(solution, output, trace)
    plan.settle(error, solution.seconds, 1, solution=solution)
    return solution


def solve_from(problem: Problem, starts: Sequence[Any], **options: Any) -> Solution:
    """The same from any number of starts."""
    take = options.pop
    fixed = take("fixed", None)
    plan = _Plan(take("time_limit", None), take("method", None), take("seed", None), options)
    solution, error = _solve(problem, plan, starts, fixed)
    plan.settle(error, solution.seconds, 1, solution=solution)
    return solution


def solve_many(
    problems: Iterable[Any],
    *,
    time_limit: float | str | None = None,
    method: str | None = None,
    seed: int | None = None,
    weight: str | None = "weight",
    **options: Any,
) -> list[Solution]:
    """Solves each problem on one core with the whole budget, on all cores (or `threads`) at once.

    Each answer is the one that `solve` gives with threads=1.

    >>> [each.energy for each in kstep.solve_many(kstep.qubo([[-n]]) for n in (1, 2))]
    [-1.0, -2.0]
    """
    if isinstance(problems, str | os.PathLike | Problem) or hasattr(problems, "is_multigraph"):
        raise ValueError("solve_many takes a list of problems; for one, call solve")
    plan = _Plan(time_limit, method, seed, options)
    prepared, natives = [], []
    for i, given in enumerate(problems):
        try:
            prepared.append(as_problem(given, weight, None, plan.reading))
            natives.append(prepared[-1]._native)
        except ValueError as error:
            raise type(error)(f"problem {i}: {error}") from None
    line = ProgressLine(f"solved {{}} of {len(prepared)}", plan.progress)
    try:
        results, stopped = core.solve_many(natives, plan.options, plan.model, line.callback())
    finally:
        line.clear()
    pairs = zip(prepared, results, strict=True)
    solutions = [Solution(problem, *fields) for problem, fields in pairs]
    elapsed = max((solution.seconds for solution in solutions), default=0)
    plan.settle(stopped, elapsed, len(solutions), solutions=solutions)
    return solutions
