"""Runs the programs for the study, and keeps each result under the hash of what produced it."""

import hashlib
import json
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kstep import _programs, sample
from kstep.plot import Record, read_metrics

Flags = Mapping[str, object]
# Numbers by name, from one seed.
Figures = dict[str, float]

PROGRAMS = ["learner", "actor", "oracle_service", "kstep"]
FILE_FLAGS = ["flagfile", "graphs", "init_model"]
QUICK_FLAGS = {"updates": 4, "schedule_updates": 4, "evaluate_every": 2, "validation_states": 100}


@dataclass(frozen=True)
class Effort:
    seeds: int
    quick: bool


@dataclass(frozen=True)
class Run:
    folder: Path
    metrics: list[Record]

    @property
    def model(self) -> Path:
        return self.folder / "model.kstep"

    @property
    def settings(self) -> dict[str, str]:
        lines = (self.folder / "settings.flags").read_text().splitlines()
        return dict(line.removeprefix("--").split("=", 1) for line in lines)


def _run(program: str, arguments: list[str | Path]) -> str:
    command = [_programs.find(program), *arguments]
    environment = {**os.environ, "KSTEP_PYTHON": sys.executable}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    if result.returncode != 0:
        # The error follows the log, and may hold a module's traceback.
        raise RuntimeError(f"\n{result.stderr}".rpartition(f"\n{program}")[2].strip(": \n"))
    return result.stdout


def kstep(command: str, flags: Flags, *files: Path) -> Any:
    """What `kstep COMMAND --json` prints."""
    return json.loads(_run("kstep", [command, *_programs.flags(flags), "--json", *files]))


def _listed(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else str(value).split(",")


def _digest(path: Path) -> str:
    """Of a file's contents, or of those of a folder's files."""
    files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


class Runner:
    def __init__(self, folder: Path, actors: int, effort: Effort) -> None:
        self.folder, self.actors, self.effort = folder, actors, effort
        self.seeds = range(1, effort.seeds + 1)
        folder.mkdir(parents=True, exist_ok=True)
        programs = [_digest(Path(_programs.find(name))) for name in PROGRAMS]
        if self.remember("programs", None, lambda: programs) != programs:
            raise ValueError(f"{folder} holds the results of another build; give another --runs")

    def _path(self, kind: str, key: object) -> Path:
        text = json.dumps([key, self.effort.quick], sort_keys=True)
        return self.folder / f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"

    def remember(self, kind: str, key: object, compute: Callable[[], Any]) -> Any:
        path = self._path(kind, key).with_suffix(".json")
        if not path.exists():
            partial = path.with_suffix(".partial")
            partial.write_text(json.dumps(compute()))
            partial.replace(path)
        return json.loads(path.read_text())

    def train(self, flags: Flags) -> Run:
        flags = {**flags, **(QUICK_FLAGS if self.effort.quick else {})}
        files = [_digest(Path(p)) for n in FILE_FLAGS if n in flags for p in _listed(flags[n])]
        module = Path(str(flags.get("network", "")).rpartition(":")[0])
        files += [_digest(module)] if module.is_file() else []
        folder = self._path("run", [flags, files] if files else flags)
        if not (folder / "model.kstep").exists():
            logging.getLogger(__name__).info("learner %s", " ".join(_programs.flags(flags)))
            # A grid's flags need not all have an effect in each of its runs, which a file allows.
            settings = folder.with_suffix(".flags")
            settings.write_text("\n".join(_programs.flags(flags)))
            where = {"flagfile": settings, "actors": self.actors, "run_dir": folder}
            _run("learner", [*_programs.flags(where)])
        return Run(folder, read_metrics(folder))

    def random_graphs(self, nodes: int, p: float, count: int) -> list[Path]:
        """Erdős–Rényi graphs in Gset's format, from a stream that training never draws on."""
        graphs = sample(count, nodes=nodes, p=p).graphs
        paths = [self.folder / f"graph-{nodes}-{p}-{i}.txt" for i in range(count)]
        for i, path in enumerate(paths):
            graph = graphs[i]
            edges = "".join(f"{u + 1} {v + 1} 1\n" for u, v in zip(graph.u, graph.v, strict=True))
            path.write_text(f"{nodes} {len(graph.u)}\n{edges}")
        return paths
