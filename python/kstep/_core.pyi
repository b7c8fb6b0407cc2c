"""The extension's face. python/core has its code. Paths are bytes, and arrays are flat."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from kstep._batch import Batch
from kstep._in_process import Answer
from kstep._labels import FlatLabels
from kstep._problem import Kind

_Sides = NDArray[np.uint8]
_Indices = NDArray[np.uint32]
_Reals = NDArray[np.float64]
_Floats = NDArray[np.float32]
_Graphs = tuple[_Indices, _Indices, _Indices, _Indices, _Reals, _Reals | None, Kind]
_Trace = list[tuple[float, int, float]]
_Solution = tuple[str, NDArray[np.int8], list[float], _Trace, float, int, int, str]
_Show = Callable[[float], None] | None

class Problem:
    kind: Kind
    def terms(self) -> tuple[_Graphs, float]: ...
    def objective(self, sides: _Sides, /) -> float: ...

def pose(graph: Problem, name: str, /) -> Problem: ...
def make_problem(
    kind: Kind,
    vertices: int,
    u: _Indices,
    v: _Indices,
    weights: _Reals,
    linear: _Reals | None,
    offset: float,
    duplicates: str,
    /,
) -> Problem: ...
def read_problem(path: bytes, options: Mapping[str, str], /) -> tuple[Problem, list[str], bool]: ...
def files_at(path: bytes, /) -> list[bytes]: ...
def read_partition(path: bytes, names: list[str], partial: bool, /) -> _Sides: ...
def check_output(path: bytes, inputs: list[bytes], /) -> None: ...
def write_partition(
    path: bytes, problem: Problem, names: list[str], rows: list[_Sides], /
) -> None: ...
def write_output(path: bytes, contents: bytes, /) -> None: ...
def label(
    problem: Problem,
    sides: _Sides,
    k: int,
    exactly: bool,
    frozen: list[int],
    move_values: bool,
    time_limit: float,
    /,
) -> tuple[float, list[int], list[int], list[float]]: ...
def label_batch(batch: Batch, threads: int, query_limit: float, limit: float, /) -> FlatLabels: ...

class Model:
    built_in: bool
    policy: str
    settings: dict[str, str]
    updates: int
    def tensors(self) -> list[tuple[str, list[int], _Floats]]: ...
    def with_network(self, answer: Answer, on_gpu: bool, /) -> Model: ...
    def encode(self) -> bytes: ...
    def predict(
        self, problem: Problem, sides: _Sides, k: int, exactly: bool, frozen: list[int], /
    ) -> tuple[int, float, _Floats, _Floats]: ...
    def predict_batch(
        self, batch: Batch, /
    ) -> tuple[NDArray[np.int64], _Reals, _Floats, _Floats]: ...

def default_model() -> Model: ...
def read_model(path: bytes, /) -> Model: ...
def decode_model(encoded: bytes, /) -> Model: ...
def inputs(batch: Batch, continuations: bool, /) -> tuple[_Floats, int]: ...

class DrawOptions:
    k: int
    exactly: bool

class Drawn: ...

def draw_options(
    count: int,
    seed: int,
    k: int | None,
    exactly: bool | None,
    distribution: Mapping[str, str],
    own: Sequence[tuple[str, Problem]],
    model: Model | None,
    /,
) -> DrawOptions: ...
def draw(
    options: DrawOptions, kind: str, labelled: bool, move_values: bool, threads: int, /
) -> tuple[Drawn, _Graphs, _Sides, FlatLabels]: ...
def judge(parts: list[Drawn], scores: _Reals, seed: int, threads: int, /) -> str: ...
def evaluate(model: Model, options: DrawOptions, threads: int, /) -> str: ...
def compare(models: list[tuple[str, Model]], options: DrawOptions, threads: int, /) -> str: ...

class SolveOptions:
    def unused(self) -> list[str]: ...

def solve_options(
    method: str,
    time_limit: float | None,
    steps: int | None,
    target: float | None,
    threads: int,
    seed: int,
    samples: int,
    reduce: bool,
    merge: bool,
    k: int,
    /,
) -> SolveOptions: ...
def suggest(typed: str, known: list[str], /) -> str | None: ...
def parse_time_limit(text: str, /) -> float: ...
def solve(
    problem: Problem,
    options: SolveOptions,
    model: Model | None,
    starts: list[_Sides],
    fixed: _Sides | None,
    show: _Show,
    /,
) -> tuple[_Solution, BaseException | None]: ...
def solve_many(
    problems: list[Problem], options: SolveOptions, model: Model | None, show: _Show, /
) -> tuple[list[_Solution], BaseException | None]: ...
def format_trace(problem: Problem, trace: _Trace, /) -> str: ...

class Searches:
    def __init__(
        self, problems: list[Problem], sides: _Sides | None, seed: int, episode: int, /
    ) -> None: ...
    def flip(self, moves: _Indices, /) -> _Reals: ...
    def choose(self, scores: _Reals, /) -> NDArray[np.int64]: ...
    def gains(self) -> _Reals: ...
    def sides(self) -> _Sides: ...
    def best_sides(self) -> _Sides: ...
    def unvisited(self) -> _Sides: ...
    def values(self) -> _Reals: ...
    def best_values(self) -> _Reals: ...

def train(
    given: Mapping[str, str],
    graphs: list[str],
    class_name: str,
    open_module: Callable[[int], Answer | None],
    on_gpu: bool,
    log_level: str,
    show: Callable[[int, int, str], None],
    /,
) -> None: ...
