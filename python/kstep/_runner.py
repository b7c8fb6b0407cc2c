"""Runs a user's module on flat weights, for common/module/module_network.h."""

from __future__ import annotations

import json
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kstep._module_batch import Batch
from kstep._modules import Call, ModuleFault, code_hash


def _too_late(name: str) -> Any:
    raise ModuleFault(f"batch.{name} can first be read only during forward")


def _build(make: Callable[[], nn.Module], seed: int) -> nn.Module:
    """With every usual generator seeded, and then put back as it was."""
    before = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng(devices=[]):
            random.seed(seed)
            np.random.seed(seed % 2**32)
            torch.default_generator.manual_seed(seed)
            return make()
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])


def _check_parameters(module: nn.Module) -> None:
    name = type(module).__name__
    for key, parameter in module.named_parameters():
        if isinstance(parameter, nn.parameter.UninitializedParameter):
            raise ModuleFault(f"{name}.{key} is lazy; give its layer a size")
        if parameter.dtype != torch.float32:
            raise ModuleFault(f"{name}.{key} is {parameter.dtype}; parameters must be float32")
    if not any(parameter.requires_grad for parameter in module.parameters()):
        raise ModuleFault(f"{name} has no parameters to train")


def use_settings(threads: int, fast_attention: bool = False) -> tuple[int, bool]:
    """Sets what a Runner needs of its process, and returns the arguments that put it back.

    Attention's fast path would take a bias for a boolean mask, and only outside training.
    """
    attention = getattr(torch.backends, "mha", None)
    before = torch.get_num_threads(), attention is not None and attention.get_fastpath_enabled()
    if before[0] != threads:
        torch.set_num_threads(threads)
    if attention is not None:
        attention.set_fastpath_enabled(fast_attention)
    return before


class Runner:
    """One copy of a module. Its answers depend on the call alone, or else it raises a fault."""

    def __init__(self, cls: Any, device: str, arguments: list[Any]) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise ModuleFault(f"PyTorch {torch.__version__} finds no GPU")
        self._make, self._name = lambda: cls(*arguments), cls.__name__
        self._device = device
        # Always with one seed, so that buffers, which no model holds, are the same everywhere.
        self.module = _build(self._make, 0)
        _check_parameters(self.module)
        self.module.to(device).eval()
        self._parameters = list(self.module.parameters())
        self._flat = torch.cat([each.detach().flatten() for each in self._parameters])
        parts = self._flat.split([each.numel() for each in self._parameters])
        for parameter, part in zip(self._parameters, parts, strict=True):
            parameter.data = part.view(parameter.shape)
        self._buffers = {key: value.clone() for key, value in self.module.named_buffers()}
        self._parts = list(self.module.modules())
        self._checked: set[bool] = set()
        self._pending: Tensor | None = None

    def answer(
        self,
        call: int,
        seed: int,
        shape: tuple[int, int],
        numbers: Any,
        fetch: Callable[[str], Any],
    ) -> bytes:
        """`numbers` and what `fetch` gives for a field's name are raw bytes."""
        if call == Call.DESCRIBE:
            tensors = [(key, each.shape) for key, each in self.module.named_parameters()]
            code = code_hash({type(part) for part in self._parts})
            return json.dumps({"name": self._name, "code": code, "tensors": tensors}).encode()
        if call == Call.INITIAL_WEIGHTS:
            result = torch.cat([each.flatten() for each in _build(self._make, seed).parameters()])
        elif call == Call.BACKWARD:
            result = self._backward(self._tensor(numbers).view(shape))
        else:
            self.load(numbers)
            result = self._forward(call == Call.FORWARD, seed, shape, fetch)
        return bytes(result.detach().cpu().numpy().tobytes())

    def load(self, weights: Any) -> None:
        self._flat.copy_(self._tensor(weights))

    def _tensor(self, numbers: Any) -> Tensor:
        return torch.tensor(np.frombuffer(numbers, np.float32), device=self._device)

    def _forward(
        self, training: bool, seed: int, shape: tuple[int, int], fetch: Callable[[str], Any]
    ) -> Tensor:
        if self.module.training != training:
            self.module.train(training)

        def run() -> Tensor:
            torch.default_generator.manual_seed(seed)
            if self._device == "cuda":
                torch.cuda.manual_seed(seed)
            batch = Batch(*shape, fetch, self._device)
            try:
                with torch.set_grad_enabled(training):
                    return self._check_scores(self.module(batch), shape)
            finally:
                batch._fetch = _too_late

        scores = run()
        self._check_buffers()
        # A GPU may add in any order, so only on the CPU must two calls agree.
        if training not in self._checked and self._device == "cpu":
            if not torch.equal(scores.nan_to_num(), (scores := run()).nan_to_num()):
                raise ModuleFault(
                    f"{self._name} scores the same batch differently a second time. It may keep no "
                    "state but its parameters, and draw random numbers only from PyTorch"
                )
            self._checked.add(training)
        if training and not scores.requires_grad:
            raise ModuleFault(f"{self._name}'s scores do not depend on its parameters")
        self._pending = scores if training else None
        return scores

    def _check_scores(self, scores: Any, shape: tuple[int, int]) -> Tensor:
        if not isinstance(scores, Tensor) or not scores.is_floating_point():
            kind = scores.dtype if isinstance(scores, Tensor) else type(scores).__name__
            raise ModuleFault(f"{self._name} must return a tensor of real scores, not {kind}")
        if scores.shape != shape:
            raise ModuleFault(
                f"{self._name} must return scores of shape B × n = {shape}, "
                f"not {tuple(scores.shape)}"
            )
        return scores.float()

    def _check_buffers(self) -> None:
        if not any(part._buffers for part in self._parts):  # Far quicker than asking by name.
            return
        for key, value in self.module.named_buffers():
            if key not in self._buffers or not torch.equal(value, self._buffers[key]):
                raise ModuleFault(
                    f"{self._name} changes its buffer {key}, and only parameters are carried "
                    "between workers. For batch normalization, use LayerNorm instead"
                )

    def _backward(self, slopes: Tensor) -> Tensor:
        scores, self._pending = self._pending, None
        trained = [each for each in self._parameters if each.requires_grad]
        found = iter(torch.autograd.grad(scores, trained, slopes, allow_unused=True))
        parts = [(next(found) if each.requires_grad else None, each) for each in self._parameters]
        return torch.cat(
            [
                each.new_zeros(each.numel()) if part is None else part.to_dense().flatten()
                for part, each in parts
            ]
        )
