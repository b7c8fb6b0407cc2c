"""Finds what is compiled: the programs, and the extension that lies beside them."""

import functools
import importlib.util
import json
import os
import shutil
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

_loading = threading.Lock()
_ADVICE = (
    "run `make` in kstep's checkout and set KSTEP_BIN to its build/bin, "
    "or install the whole package (`pip install .` there)"
)


def _folders() -> Iterator[Path]:
    """Where the programs may be."""
    if named := os.environ.get("KSTEP_BIN"):
        yield Path(named)
    package = Path(__file__).resolve().parent
    yield package / "bin"
    for build in (Path(sys.prefix).parent, package.parent.parent / "build"):
        if (build / "CMakeCache.txt").exists():
            yield build / "bin"
    # pip records the folder that it installed from, which may be in a checkout that is built.
    from importlib import metadata
    from urllib.parse import unquote, urlparse

    with suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("kstep").read_text("direct_url.json") or "{}")
        if "dir_info" in origin:
            yield Path(unquote(urlparse(origin["url"]).path)).parent / "build" / "bin"
    if command := shutil.which("kstep"):
        yield Path(command).resolve().parent


def find(name: str) -> str:
    for folder in _folders():
        if program := shutil.which(name, path=folder):
            return program
    if program := shutil.which(name):
        return program
    raise FileNotFoundError(f"cannot find the program {name}: {_ADVICE}")


def spell(value: object) -> str:
    """As a flag's value. A tuple of numbers is a range, and other tuples and lists are lists."""
    if isinstance(value, tuple) and value and not isinstance(value[0], str):
        return "..".join(map(str, value))
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def flags(options: Mapping[str, object]) -> list[str]:
    return [f"--{name}={spell(value)}" for name, value in options.items() if value is not None]


@functools.cache
def _extension() -> Any:
    for folder in _folders():
        path = folder.resolve().parent / "lib" / "kstep" / "_core.abi3.so"
        if path.exists() and (spec := importlib.util.spec_from_file_location("kstep._core", path)):
            module = importlib.util.module_from_spec(spec)
            assert spec.loader is not None
            spec.loader.exec_module(module)
            return module
    raise FileNotFoundError(f"only a remote Oracle works without kstep's extension: {_ADVICE}")


class _OnFirstUse:
    """Stands for the extension, so that a client of a remote oracle never needs it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        with _loading:
            value = getattr(_extension(), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    from kstep import _core as core
else:
    core = _OnFirstUse()

__all__ = ["core", "find", "flags", "spell"]
