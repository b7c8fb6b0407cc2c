"""The ways to state a problem."""

from __future__ import annotations

import os
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from kstep._arrays import as_reals, by_label, in_order_of_mention
from kstep._errors import no_option
from kstep._graphs import Reading, edges_of_graph
from kstep._matrices import Entries, check_finite, entries_of
from kstep._problem import Kind, Problem, Terms
from kstep._programs import core, spell

Duplicates = Literal["refuse", "sum", "first", "max", "sum_all"]
READ_OPTIONS = ("problem", "format", "duplicates", "weight_column", "vertex_columns", "header")


def _pairs(given: Any, name: str, others: Sequence[Hashable] = ()) -> Entries:
    """The terms of a matrix or of a mapping from pairs, whose variables come after `others`."""
    items = None if hasattr(given, "columns") or hasattr(given, "tocsr") else by_label(given, name)
    if items is None:
        if isinstance(given, list) and given and isinstance(given[0], tuple) and len(given[0]) == 3:
            raise ValueError(
                f"{name} could be terms or a matrix's rows; pass {{(i, j): weight}} or an array"
            )
        entries = entries_of(given)
    else:
        for pair in items:
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise ValueError(f"the keys of {name} must be pairs of variables, not {pair!r}")
        ends = [end for pair in items for end in pair]
        names = in_order_of_mention([*others, *ends])
        number = {variable: i for i, variable in enumerate(names)}
        places = np.fromiter(map(number.__getitem__, ends), np.int64, len(ends))
        values = as_reals(list(items.values()), f"the values of {name}")
        entries = Entries(names, places[::2], places[1::2], values, 0)
    check_finite(entries)
    return entries


def _problem(kind: Kind, entries: Entries, linear: Any, offset: float) -> Problem:
    # Copies, since the caller may change its arrays before the problem is first used.
    u, v = entries.rows.astype(np.uint32), entries.columns.astype(np.uint32)
    return Problem(kind, entries.names, Terms(u, v, entries.values.copy(), linear, float(offset)))


def qubo(Q: Any, offset: float = 0) -> Problem:
    """The problem of minimizing x'Qx + offset, where each x is 0 or 1.

    `Q` is a matrix, dense or sparse, or a mapping from pairs of variables. Every entry is a term,
    so both halves of a symmetric matrix count.

    >>> kstep.solve(kstep.qubo([[-1, 3], [0, -2]])).values
    {0: 0, 1: 1}
    """
    return _problem("qubo", _pairs(Q, "Q"), None, offset)


def ising(h: Any, J: Any, offset: float = 0) -> Problem:
    """The problem of minimizing h's + Σ J[u, v] s[u] s[v] + offset, where each s is −1 or 1.

    `h` is a sequence, a mapping from variables, or None. `J` is given as Q is to `qubo`.

    >>> kstep.solve(kstep.ising({"a": 1}, {("a", "b"): 2})).values
    {'a': -1, 'b': 1}
    """
    fields = {} if h is None else by_label(h, "h")
    in_order = fields is None
    if fields is None:
        row = as_reals(h, "h")
        if row.ndim != 1:
            raise ValueError(f"h must have one dimension, not the shape {row.shape}")
        fields = dict(enumerate(row.tolist()))
    entries = _pairs({} if J is None else J, "J", list(fields))
    names = entries.names
    linear = as_reals(list(fields.values()), "h")
    if in_order and len(fields) not in (0, len(names)):
        raise ValueError(f"h has {len(fields)} entries, but there are {len(names)} variables")
    if not in_order and fields:
        if stray := fields.keys() - set(names):
            raise ValueError(f"h has the variable {stray.pop()!r}, which J's matrix has not")
        linear = as_reals([fields.get(name, 0) for name in names], "h")
    if not (finite := np.isfinite(linear)).all():
        raise ValueError(f"h is not finite at {names[int(finite.argmin())]!r}")
    return _problem("ising", entries, linear if fields else None, offset)


def _graph(graph: Any, reading: Reading, duplicates: str | None = None) -> Problem:
    names, u, v, weights = edges_of_graph(graph, reading._replace(keep_repeats=bool(duplicates)))
    terms = Terms(u.astype(np.uint32, copy=False), v.astype(np.uint32, copy=False), weights)
    if not duplicates:
        return Problem("maxcut", names, terms)
    return Problem("maxcut", names, core.make_problem("maxcut", len(names), *terms, duplicates))


def maxcut(
    graph: Any, *, weight: str | None = "weight", duplicates: Duplicates | None = None
) -> Problem:
    """The problem of finding a graph's largest cut. Loops and a matrix's diagonal are dropped.

    Every call takes a graph as it is. This prepares one for many calls, says that a mapping from
    pairs or a matrix with a diagonal is meant as a graph, and merges `duplicates` as in files.

    >>> kstep.solve(kstep.maxcut({("a", "b"): 2, ("b", "c"): -1})).cut
    2
    """
    if isinstance(graph, str | os.PathLike):
        return read(graph, weight=weight, problem="maxcut", duplicates=duplicates)
    if isinstance(graph, Problem) and graph.kind == "maxcut":
        return as_problem(graph, weight)
    problem = _graph(graph, Reading(weight, is_maxcut=True), duplicates)
    problem.__dict__["_terms"] = problem._terms._replace(weights=problem._terms.weights.copy())
    return problem


def pose(problem: str, graph: Any, *, weight: str | None = "weight") -> Problem:
    """A problem such as "independent_set" or "bisection", on anything that `maxcut` takes.

    >>> kstep.solve(kstep.pose("independent_set", [("a", "b"), ("b", "c")])).values
    {'a': 1, 'b': 0, 'c': 1}
    """
    given = maxcut(graph, weight=weight)
    native = core.pose(given._native, problem)
    return Problem(native.kind, given.variables, native, given._from_file)


def read(path: str | os.PathLike[str], *, weight: str | None = "weight", **options: Any) -> Problem:
    """The problem in a file of any format that the programs read. Its names are strings.

    `weight` names the weights' column, and None makes them all 1. `options` are problem, format,
    duplicates, vertex_columns and header, as for `kstep solve`.
    """
    if unknown := options.keys() - set(READ_OPTIONS):
        raise TypeError(no_option(min(unknown), ["weight", *READ_OPTIONS]))
    given = {name: value for name, value in options.items() if value is not None}
    if weight != "weight":
        if "weight_column" in given:
            raise ValueError("give weight or weight_column, not both")
        given["weight_column"] = "none" if weight is None else weight
    if isinstance(given.get("header"), bool):
        given["header"] = "yes" if given["header"] else "no"
    if isinstance(given.get("vertex_columns"), tuple):
        given["vertex_columns"] = list(given["vertex_columns"])
    texts = {name: spell(value) for name, value in given.items()}
    native, names, has_columns = core.read_problem(os.fsencode(path), texts)
    for name in () if has_columns else ("weight_column", "vertex_columns", "header"):
        if texts.get(name, "none") not in ("none", "auto"):
            shown = "weight" if name == "weight_column" and weight != "weight" else name
            raise ValueError(f"{shown} has no effect on {os.fspath(path)}, which has no columns")
    if weight is None and native.kind != "maxcut":
        raise ValueError(f"weight=None is for graphs, and {os.fspath(path)} holds a {native.kind}")
    return Problem(native.kind, names, native, from_file=True)


def _from_bqm(bqm: Any) -> Problem:
    names = list(bqm.variables)
    linear, (u, v, weights), offset = bqm.to_numpy_vectors(names)[:3]
    entries = Entries(names, u, v, as_reals(weights, "the biases"), 0)
    check_finite(entries)
    kind: Kind = "qubo" if bqm.vartype.name == "BINARY" else "ising"
    if not (finite := np.isfinite(linear := as_reals(linear, "the biases"))).all():
        raise ValueError(f"the bias of {names[finite.argmin()]!r} is not finite")
    return _problem(kind, entries, linear, offset)


def as_problem(
    given: Any,
    weight: str | None = "weight",
    vertices: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> Problem:
    """From all that a call takes as a problem. `options` are those of `read`.

    `vertices` is how many the sides have, for an edge index, which does not say.
    """
    if isinstance(given, str | os.PathLike):
        return read(given, weight=weight, **(options or {}))
    problem = (
        given
        if isinstance(given, Problem)
        else _from_bqm(given)
        if hasattr(given, "to_numpy_vectors")
        else given._only()
        if hasattr(given, "_only")
        else None
    )
    if options and "problem" in options:
        if problem is not None and problem.kind != "maxcut":
            raise ValueError(f"problem is only for a graph or a file, not for a {problem.kind}")
        others = {name: value for name, value in options.items() if name != "problem"}
        return pose(options["problem"], as_problem(given, weight, vertices, others))
    if options and (unused := options.keys() - ({"duplicates"} if problem is None else set())):
        raise ValueError(f"{min(unused)} is only for a file")
    if problem is None:
        return _graph(given, Reading(weight, vertices), options and options["duplicates"] or None)
    if weight != "weight":
        raise ValueError(f"weight={weight!r} has no effect on a {type(given).__name__}")
    return problem


def problem_for(given: Any, sides: Any, weight: str | None) -> Problem:
    """The same, beside one state."""
    if type(given) is Problem and weight == "weight":
        return given
    return as_problem(given, weight, count_of(sides))


def count_of(sides: Any) -> int | None:
    """How many vertices a state has, unless it is a file's name."""
    return len(sides) if hasattr(sides, "__len__") and not isinstance(sides, str) else None
