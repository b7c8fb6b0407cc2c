"""Finds and runs the compiled programs."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import urllib.parse
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path


def _folders() -> Iterator[str]:
    yield os.environ.get("KSTEP_BIN", "")
    yield str(Path(__file__).parent / "bin")
    # pip records the folder that it installed from, which may be in a checkout that is built.
    with suppress(importlib.metadata.PackageNotFoundError):
        origin = json.loads(
            importlib.metadata.distribution("kstep").read_text("direct_url.json") or "{}"
        )
        if "dir_info" in origin:
            folder = Path(urllib.parse.unquote(urllib.parse.urlparse(origin["url"]).path))
            yield str(folder.parent / "build" / "bin")
    yield from os.get_exec_path()


def find(name: str) -> str:
    for folder in _folders():
        if folder and (program := shutil.which(name, path=folder)):
            return program
    raise FileNotFoundError(
        f"cannot find the program {name}: run `make` and set KSTEP_BIN to build/bin, "
        "or install the package with its programs (`pip install .` in the checkout)"
    )


def flags(options: Mapping[str, object]) -> list[str]:
    """A tuple of numbers is a range, and other tuples and lists are lists. None is left out."""

    def spell(value: object) -> str:
        if isinstance(value, tuple) and not isinstance(value[0], str):
            return "..".join(map(str, value))
        return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)

    return [f"--{name}={spell(value)}" for name, value in options.items() if value is not None]


def run(command: str, options: Mapping[str, object], *files: str, text: bytes = b"") -> bytes:
    """Runs `kstep COMMAND` with `text` as its input, and returns its output."""
    arguments = [find("kstep"), command, *flags(options), "--", *files]
    result = subprocess.run(arguments, input=text, capture_output=True)
    if result.returncode < 0:
        raise RuntimeError(f"kstep {command} was ended by signal {-result.returncode}")
    if result.returncode > 0:
        raise ValueError(result.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return result.stdout
