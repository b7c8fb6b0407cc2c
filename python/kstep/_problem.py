"""A problem, with its user's names for the variables."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kstep._arrays import as_array, as_sides, by_label
from kstep._programs import core

if TYPE_CHECKING:
    from kstep import _core

Kind = Literal["maxcut", "qubo", "ising"]
FREE = 2  # In place of a side, for a variable that is not fixed.


class Terms(NamedTuple):
    """A problem's numbers, with the meanings that they have in a kstep.v1.Graph."""

    u: NDArray[np.uint32]
    v: NDArray[np.uint32]
    weights: NDArray[np.float64]
    linear: NDArray[np.float64] | None = None
    offset: float = 0.0


class Problem:
    """Max-Cut, a QUBO or an Ising model, made by kstep.maxcut, qubo, ising, pose or read.

    It is checked and prepared once, so it is the quickest thing to pass in a loop.

    >>> problem = kstep.qubo({("a", "a"): -1, ("a", "b"): 2})
    >>> problem.variables, problem.objective({"a": 1, "b": 0})
    (('a', 'b'), -1.0)
    """

    def __init__(
        self,
        kind: Kind,
        variables: Sequence[Hashable],
        terms: Terms | _core.Problem,
        from_file: bool = False,
    ) -> None:
        self.kind = kind  # "maxcut", "qubo" or "ising".
        names = variables if type(variables) is range else tuple(variables)
        self.variables = names  # In the order of every array.
        self._from_file = from_file
        # Each of the two forms is made from the other when it is first needed.
        self.__dict__["_terms" if isinstance(terms, Terms) else "_native"] = terms

    @cached_property
    def _native(self) -> _core.Problem:
        return core.make_problem(self.kind, len(self.variables), *self._terms, "refuse")

    @cached_property
    def _terms(self) -> Terms:
        (_, _, u, v, weights, linear, _), offset = self._native.terms()
        return Terms(u, v, weights, linear, offset)

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {name: i for i, name in enumerate(self.variables)}

    def __len__(self) -> int:
        return len(self.variables)

    def __repr__(self) -> str:
        return f"<kstep.Problem: {self.kind}, {len(self)} variables>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Problem, (self.kind, self.variables, self._terms, self._from_file)

    def objective(self, values: Any) -> float:
        """The cut or the energy of these values, given by name or in the order of `variables`."""
        return self._native.objective(self._sides(values, "values"))

    def _number(self, name: Any, given_as: str) -> int:
        # A file's names are text, whether or not they look like numbers.
        key = str(name) if self._from_file else name
        if isinstance(self.variables, range):
            if isinstance(key, int | np.integer) and 0 <= key < len(self):
                return int(key)
        elif key in self._numbers:
            return self._numbers[key]
        raise ValueError(f"{given_as}: the graph has no vertex {name!r}")

    def _row(self, values: Any, name: str) -> NDArray[Any]:
        """One value for each variable, in order."""
        if type(values) is not np.ndarray and (items := by_label(values, name)) is not None:
            if self._from_file:
                items = {str(key): value for key, value in items.items()}
            if len(items) > len(self):
                raise ValueError(f"there are {len(items)} sides for {len(self)} vertices")
            try:
                values = [items[variable] for variable in self.variables]
            except KeyError as error:
                raise ValueError(f"there is no side for vertex {error}") from None
        return as_array(values)

    def _sides(self, values: Any, name: str = "sides") -> NDArray[np.uint8]:
        if isinstance(values, str | os.PathLike):
            return core.read_partition(os.fsencode(values), self._texts(), False)
        row = self._row(values, name)
        if row.ndim != 1:
            raise ValueError(f"{name} must have one dimension, not the shape {row.shape}")
        if len(row) != len(self.variables):
            raise ValueError(f"there are {len(row)} sides for {len(self)} vertices")
        return as_sides(row, name)

    def _fixed(self, values: Any) -> NDArray[np.uint8]:
        if isinstance(values, str | os.PathLike):
            return core.read_partition(os.fsencode(values), self._texts(), True)
        items = by_label(values, "fixed")
        if items is None:
            raise ValueError("fixed must be a mapping from variables to their values")
        sides = np.full(len(self), FREE, np.uint8)
        places = [self._number(name, "fixed") for name in items]
        sides[places] = as_sides(as_array(list(items.values())), "fixed")
        return sides

    def _frozen(self, frozen: Any) -> list[int]:
        """From names, or from a boolean mask, which may have labels."""
        if frozen is None or isinstance(frozen, str):
            return [] if frozen is None else [self._number(frozen, "frozen")]
        items = by_label(frozen, "frozen")
        if items and all(isinstance(flag, bool | np.bool_) for flag in items.values()):
            return [self._number(name, "frozen") for name, flag in items.items() if flag]
        chosen = frozen.tolist() if hasattr(frozen, "tolist") else list(frozen)
        if len(chosen) == len(self) > 2 and all(type(x) is int and x in (0, 1) for x in chosen):
            raise ValueError("frozen: give a mask as booleans, or name each vertex once")
        flags = sum(isinstance(each, bool | np.bool_) for each in chosen)
        if flags == 0:
            return [self._number(name, "frozen") for name in chosen]
        if not flags == len(chosen) == len(self):
            raise ValueError(f"frozen: a mask must have {len(self)} booleans")
        return [i for i, flag in enumerate(chosen) if flag]

    def _texts(self) -> list[str]:
        """The variables' names as a file holds them."""
        texts = [str(name).strip() for name in self.variables]
        if len(set(texts)) < len(texts):
            raise ValueError("two variables have names that print alike, so no file can hold them")
        return texts
