"""A long solve as its user sees it: a line of progress, and what Ctrl-C does."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable

_QUIET_SECONDS = 1.2  # So that a solve of the default second prints nothing.
_BETWEEN_LINES = 0.5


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
        if self._wanted or "ipykernel" in sys.modules or sys.stderr.isatty():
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
