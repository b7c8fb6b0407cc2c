"""A user's module, served to the extension inside this process."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from kstep._errors import hold
from kstep._modules import find_class

Answer = Callable[..., bytes | str]


def check_device(device: object) -> str:
    if str(device) not in ("cpu", "cuda"):
        raise ValueError(f'device must be "cpu" or "cuda", not {device!r}')
    return str(device)


def serve(network: Any, device: str, threads: int = 1) -> Answer:
    """What python/core/networks.h calls. An exception cannot cross C++, so it is held meanwhile."""
    from kstep._runner import Runner

    runner = Runner(find_class(network), check_device(device), threads, [])

    def answer(*request: Any) -> bytes | str:
        try:
            return runner.answer(*request)
        except BaseException as error:
            return hold(error)

    return answer
