"""Training from Python: the learner with its workers, or all of it in this process."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from kstep._arrays import as_whole
from kstep._batch import as_problems
from kstep._errors import without_dashes
from kstep._in_process import check_device, serve
from kstep._model import Model, load_model
from kstep._modules import find_class, pickle_class
from kstep._problem import Problem
from kstep._programs import core, find, flags, spell
from kstep._progress import ProgressBar

_LOG_LINE = re.compile(r"\d\d:\d\d:\d\d\.\d+ \S+ \w+: ")


class Run:
    """A finished training run, as kstep.train returns it."""

    def __init__(self, folder: Path, network: Any, device: str) -> None:
        self.folder = folder  # It holds the model, the checkpoints and the metrics.
        lines = (folder / "metrics.jsonl").read_text().splitlines()
        metrics: list[dict[str, Any]] = list(map(json.loads, lines))
        self.metrics = metrics  # A dictionary for each evaluation, as in metrics.jsonl.
        listed = folder / "held_out.txt"
        held_out = listed.read_text().splitlines() if listed.exists() else []
        self.held_out = held_out  # The files of the problems that were kept for validation.
        self._weights = load_model(folder / "model.kstep")
        self._network, self._device = network, device

    def __repr__(self) -> str:
        return f"<kstep.Run: {self.folder}, {self._weights.updates} updates>"

    @cached_property
    def model(self) -> Model:
        """The trained policy."""
        if self._network is None:
            return self._weights
        return Model(self._weights._native, self._network, self._device)


def train(
    network: Any = None,
    *,
    actors: int = 2,
    run_dir: str | os.PathLike[str] | None = None,
    problems: Any = None,
    device: str = "cpu",
    progress: bool | None = None,
    **settings: Any,
) -> Run:
    """Trains a policy as `learner` does. The same call on the same `run_dir` resumes.

    `network` is a torch.nn.Module's class, or its name as "FILE.py:Class". Without one, it trains
    our own network, and needs no PyTorch. `problems` are the user's own to train on: files, folders
    or anything that kstep.solve takes. `settings` are the learner's other flags. With `actors=0`
    everything runs in this process, for a debugger, and gives the same model. (The command
    `learner --actors=0` differs: it waits for workers that you start.)

    >>> import tempfile
    >>> run = kstep.train(updates=20, run_dir=tempfile.mkdtemp(), progress=False)
    >>> run.metrics[-1]["update"], run.model.updates
    (20, 20)
    """
    actors, device = as_whole(actors, "actors"), check_device(device)
    given = {name: value for name, value in settings.items() if value is not None}
    if isinstance(given.get("checkpoint_every"), int | float):
        given["checkpoint_every"] = f"{given['checkpoint_every']:f}s"
    for name in ("updates", "schedule_updates", "label_budget"):
        if isinstance(given.get(name), float):
            given[name] = as_whole(given[name], name, 63)
    if "graphs" in given:
        if problems is not None:
            raise ValueError("give problems or graphs, not both")
        problems = given.pop("graphs")
    if network is not None and (actors == 0 or not isinstance(network, str | os.PathLike)):
        network = find_class(network)
    with (
        _new_folder() if run_dir is None else nullcontext(Path(run_dir)) as folder,
        tempfile.TemporaryDirectory() as scratch,
        ProgressBar(progress) as bar,
    ):
        given = {"log_level": "warning", **given, "run_dir": folder}
        if isinstance(model := given.get("init_model"), Model):
            given["init_model"] = Path(scratch, "init.kstep")
            given["init_model"].write_bytes(model._native.encode())
        graphs = [] if problems is None else _files_of(problems, folder)
        if actors == 0:
            _train_here(network, device, given, graphs, bar)
        else:
            more = {"actors": actors, "device": device, "network": _name_of(network, scratch)}
            _train_with_workers({**given, **more}, graphs, bar)
        run = Run(folder, network, device)
        bar.finish(run._weights.updates, run.metrics[-1])
    return run


@contextmanager
def _new_folder() -> Iterator[Path]:
    """It is removed again if the run is refused."""
    for number in itertools.count(1):
        try:
            (folder := Path("runs", str(number))).mkdir(parents=True)
            break
        except FileExistsError:
            pass
    try:
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()


def _text_of(problem: Problem) -> tuple[str, str]:
    """A file's extension and contents."""
    u, v, weights, linear, _ = problem._terms
    terms = zip(u.tolist(), v.tolist(), weights.tolist(), strict=True)
    if problem.kind == "maxcut":
        edges = "".join(f"e {a + 1} {b + 1} {w!r}\n" for a, b, w in terms)
        return "dimacs", f"p edge {len(problem)} {len(u)}\n{edges}"
    fields = [0.0] * len(problem) if linear is None else linear.tolist()
    rows = itertools.chain(((i, i, field) for i, field in enumerate(fields)), terms)
    vartype = "BINARY" if problem.kind == "qubo" else "SPIN"
    return "coo", f"# vartype={vartype}\n" + "".join(f"{a} {b} {w!r}\n" for a, b, w in rows)


def _files_of(problems: Any, folder: Path) -> list[str]:
    """Problems in memory become files in the run's folder, named by their places in the list."""
    listed = list(problems) if isinstance(problems, list | tuple | set | Iterator) else [problems]
    if not listed:
        raise ValueError("problems is empty")
    paths = [os.fspath(each) for each in listed if isinstance(each, str | os.PathLike)]
    if len(paths) == len(listed):
        return paths
    prepared = as_problems(listed if isinstance(problems, Iterator) else problems)
    texts = [_text_of(Problem(p.kind, p.variables, p._native)) for p in prepared]
    own = folder / f"problems-{hashlib.sha256(repr(texts).encode()).hexdigest()[:8]}"
    own.mkdir(parents=True, exist_ok=True)
    for i, (extension, text) in enumerate(texts):
        (own / f"{i}.{extension}").write_text(text)
    return [str(own)]


def _name_of(network: Any, scratch: str) -> Any:
    """A class travels to this machine's workers pickled: by value, if they cannot import it."""
    if not isinstance(network, type):
        return network
    Path(scratch, "class.pickle").write_bytes(pickle_class(network))
    return f"{scratch}/class.pickle:{network.__name__}"


def _train_here(
    cls: Any, device: str, given: dict[str, Any], graphs: list[str], bar: ProgressBar
) -> None:
    if cls is None and device != "cpu":
        raise ValueError("with actors=0, only a network of your own can use a GPU")
    for name in given.keys() & {"threads", "listen", "allow_mixed", "flagfile"}:
        raise ValueError(f"{name} cannot be used with actors=0")
    texts = {name: spell(value) for name, value in given.items()}
    log_level = texts.pop("log_level")
    core.train(
        texts,
        graphs,
        "" if cls is None else cls.__name__,
        lambda threads: None if cls is None else serve(cls, device, threads),
        device == "cuda",
        log_level,
        bar.show,
    )


def _train_with_workers(given: dict[str, Any], graphs: list[str], bar: ProgressBar) -> None:
    # The workers find what this process finds.
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    environment = {**os.environ, "KSTEP_PYTHON": sys.executable, "PYTHONPATH": paths}
    # A flag file comes first, so that keywords win over it.
    given = {"flagfile": given.pop("flagfile", None), **given}
    command = [find("learner"), *flags(given), "--json_progress"]
    command += ["--graphs=", "--", *graphs] if graphs else []
    # As a child, it ends when its standard input closes, even if this process is killed.
    environment["KSTEP_CHILD"] = "1"
    environment.pop("KSTEP_MODULE_HOST", None)
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        errors="replace",
    ) as learner:
        assert learner.stdout is not None
        try:
            error = _follow(learner.stdout, bar)
        except BaseException:
            learner.terminate()  # It saves a checkpoint first.
            learner.stdout.read()
            raise
        finally:
            learner.wait()
    if learner.returncode != 0:
        head, newline, traceback = error.rstrip().partition("\n")
        kind = RuntimeError if traceback or not head else ValueError
        message = without_dashes(head) or f"the learner ended with status {learner.returncode}"
        raise kind(message + newline + traceback)


def _follow(lines: Iterable[str], bar: ProgressBar) -> str:
    """Shows the learner's progress, its log and what the module prints. Returns its error."""
    lines = iter(lines)
    for line in lines:
        if line.startswith("learner: "):
            return line.removeprefix("learner: ") + "".join(lines)
        if line.startswith('{"kstep_progress"'):
            bar.show(*json.loads(line)["kstep_progress"])
        else:
            bar.write(line, sys.stderr if _LOG_LINE.match(line) else sys.stdout)
    return ""
