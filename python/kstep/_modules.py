"""Finds a user's module by its name, and tells one version of its code from another."""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import io
import linecache
import marshal
import os
import pickle
import sys
from collections import ChainMap
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any


class Call(IntEnum):
    """What the programs ask of a module: ModuleCall, in common/module/module_network.h."""

    DESCRIBE = 0
    INITIAL_WEIGHTS = 1
    SCORES = 2
    FORWARD = 3
    BACKWARD = 4


class ModuleFault(ValueError):
    """A module breaks the contract. Its message says all, so it needs no traceback."""


def _import_file(path: Path) -> ModuleType:
    """As `python FILE` would find its neighbours, but without running its main block."""
    if not path.is_file():
        raise ModuleFault(f"{path}: no such file")
    path = path.resolve()
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    name = f"kstep_network_{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # Never from cached bytecode, which misses an edit within the same second.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


_BIND = "to fix its arguments, pass them to super().__init__ in a subclass"


def find_class(network: Any) -> Any:
    """From "FILE.py:Class", "package.module:Class" or the class itself."""
    import torch

    found = network
    if isinstance(network, str | os.PathLike):
        where, _, name = os.fspath(network).rpartition(":")
        if not where or not name:
            raise ModuleFault(f"network must be FILE.py:Class, not {os.fspath(network)!r}")
        if where.endswith(".pickle"):  # As kstep.train hands over a class.
            found = pickle.loads(Path(where).read_bytes())
        else:
            is_file = where.endswith(".py") or os.sep in where
            module = _import_file(Path(where)) if is_file else importlib.import_module(where)
            if (found := getattr(module, name, None)) is None:
                raise ModuleFault(f"{where} has no class {name}")
    if isinstance(found, torch.nn.Module):
        raise ModuleFault(
            f"give the class {type(found).__name__} itself, not an instance of it; {_BIND}"
        )
    if not (isinstance(found, type) and issubclass(found, torch.nn.Module)):
        raise ModuleFault(f"{network} is not a subclass of torch.nn.Module; {_BIND}")
    return found


def _restore_code(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = (0, None, lines, code.co_filename)
    return code


def pickle_class(cls: type) -> bytes:
    """For this same Python. Its code keeps its file's name and lines, so tracebacks show them."""
    import cloudpickle

    def reduce(code: CodeType) -> tuple[Any, ...]:
        return _restore_code, (marshal.dumps(code), linecache.getlines(code.co_filename))

    class Pickler(cloudpickle.Pickler):
        dispatch_table = ChainMap({CodeType: reduce}, cloudpickle.Pickler.dispatch_table)

    Pickler(file := io.BytesIO()).dump(cls)
    return file.getvalue()


def code_hash(classes: Iterable[type]) -> str:
    """Of the files that define these classes and their bases, other than PyTorch's own."""
    codes = {
        member.__code__
        for each in classes
        for base in each.__mro__
        if base.__module__.partition(".")[0] != "torch"
        for member in vars(base).values()
        if isinstance(member, FunctionType) and not member.__module__.startswith("torch.")
    }
    files = {code.co_filename for code in codes if os.path.isfile(code.co_filename)}
    texts = [Path(file).read_bytes().replace(b"\r\n", b"\n") for file in files]
    # A notebook's cell has no file.
    texts += [code.co_code for code in codes if code.co_filename not in files]
    return hashlib.sha256(b"\0".join(sorted(texts))).hexdigest()[:16]
