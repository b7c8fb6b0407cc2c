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

    runner = Runner(find_class(network), device, [])
    gpus = [torch.cuda.current_device()] if device == "cuda" else []

    def answer(*request: Any) -> bytes | str:
        # This is the user's own process, so what a call changes is put back.
        settings = use_settings(threads)
        try:
            with torch.random.fork_rng(gpus):
                return runner.answer(*request)
        except BaseException as error:
            return hold(error)
        finally:
            use_settings(*settings)

    return answer
