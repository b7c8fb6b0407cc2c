"""A long call as its user sees it: its progress, and what Ctrl-C does to a solve."""

from __future__ import annotations

import math
import re
import sys
import time
from collections.abc import Callable, Mapping
from typing import TextIO

_QUIET_SECONDS = 1.2  # So that a solve of the default second prints nothing.
_BETWEEN_LINES = 0.5


def _is_watched() -> bool:
    return sys.stderr is not None and ("ipykernel" in sys.modules or sys.stderr.isatty())


class ProgressBar:
    """A training run's updates, on one line of standard error."""

    _CELLS = 20

    def __init__(self, wanted: bool | None) -> None:
        self._wanted = _is_watched() if wanted is None else wanted
        self._started = time.monotonic()
        self._width = 0

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(file=sys.stderr)

    def show(self, update: int, last: int, summary: str) -> None:
        if not self._wanted:
            return
        bar = "#" * (self._CELLS * update // max(last, 1))
        summary = re.sub(r" \(greedy.*?\)", "", summary)
        seconds = time.monotonic() - self._started
        line = f"[{bar:{self._CELLS}}] {update}/{last}  {seconds:.0f} s  {summary}"
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def finish(self, updates: int, metrics: Mapping[str, float]) -> None:
        kinds = [kind for kind in ("random", "local") if f"accuracy_{kind}" in metrics]
        self.show(updates, updates, "  ".join(f"{k} {metrics[f'accuracy_{k}']:.2%}" for k in kinds))

    def write(self, line: str, file: TextIO) -> None:
        """Prints a line above the bar."""
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = 0
        print(line, end="", file=file, flush=True)


class ProgressLine:
    """Rewrites one line of standard error, and clears it at the end."""

    def __init__(self, template: str, wanted: bool | None) -> None:
        self._template, self._wanted = template, wanted
        self._started = time.monotonic()
        self._next = _QUIET_SECONDS
        self._width = 0

    def callback(self) -> Callable[[float], None] | None:
        return None if self._wanted is False else self._show

    def _show(self, value: float) -> None:
        seconds = time.monotonic() - self._started
        if seconds < self._next or sys.stderr is None:
            return
        self._next = seconds + _BETWEEN_LINES
        if self._wanted or _is_watched():
            line = f"{self._template.format(value)} after {seconds:.0f} s"
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(line)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


class _Interrupts:
    """Ctrl-C ends a long solve, which returns its best so far. It must still be able to end a loop
    of solves, so it is raised if the solve was a short one, or if it comes again soon."""

    _SOON_SECONDS = 2.0

    def __init__(self) -> None:
        self._last = -math.inf

    def ends_only_the_solve(self, error: BaseException, is_long: bool) -> bool:
        if not isinstance(error, KeyboardInterrupt):
            return False
        now = time.monotonic()
        again, self._last = now - self._last < self._SOON_SECONDS, now
        return is_long and not again


interrupts = _Interrupts()
