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
    import torch

    from kstep._runner import Runner, use_settings

    runner = Runner(find_class(network), check_device(device), [])

    def answer(*request: Any) -> bytes | str:
        # This is the user's own process, so what a call changes is put back.
        rng_state, settings = torch.get_rng_state(), use_settings(threads)
        try:
            return runner.answer(*request)
        except BaseException as error:
            return hold(error)
        finally:
            torch.set_rng_state(rng_state)
            use_settings(*settings)

    return answer
