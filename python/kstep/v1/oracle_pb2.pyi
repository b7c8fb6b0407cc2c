from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
ISING: Problem
MAXCUT: Problem
QUBO: Problem

class Graph(_message.Message):
    __slots__ = ["linear", "offset", "problem", "u", "v", "vertices", "weights"]
    LINEAR_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    U_FIELD_NUMBER: _ClassVar[int]
    VERTICES_FIELD_NUMBER: _ClassVar[int]
    V_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    linear: _containers.RepeatedScalarFieldContainer[float]
    offset: float
    problem: Problem
    u: _containers.RepeatedScalarFieldContainer[int]
    v: _containers.RepeatedScalarFieldContainer[int]
    vertices: int
    weights: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, vertices: _Optional[int] = ..., u: _Optional[_Iterable[int]] = ..., v: _Optional[_Iterable[int]] = ..., weights: _Optional[_Iterable[float]] = ..., linear: _Optional[_Iterable[float]] = ..., problem: _Optional[_Union[Problem, str]] = ..., offset: _Optional[float] = ...) -> None: ...

class Label(_message.Message):
    __slots__ = ["first_moves", "improvement", "move_values", "trajectory"]
    FIRST_MOVES_FIELD_NUMBER: _ClassVar[int]
    IMPROVEMENT_FIELD_NUMBER: _ClassVar[int]
    MOVE_VALUES_FIELD_NUMBER: _ClassVar[int]
    TRAJECTORY_FIELD_NUMBER: _ClassVar[int]
    first_moves: _containers.RepeatedScalarFieldContainer[int]
    improvement: float
    move_values: _containers.RepeatedScalarFieldContainer[float]
    trajectory: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, improvement: _Optional[float] = ..., first_moves: _Optional[_Iterable[int]] = ..., trajectory: _Optional[_Iterable[int]] = ..., move_values: _Optional[_Iterable[float]] = ...) -> None: ...

class LabelRequest(_message.Message):
    __slots__ = ["graph", "queries"]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    graph: Graph
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    def __init__(self, queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ..., graph: _Optional[_Union[Graph, _Mapping]] = ...) -> None: ...

class LabelResponse(_message.Message):
    __slots__ = ["labels"]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    labels: _containers.RepeatedCompositeFieldContainer[Label]
    def __init__(self, labels: _Optional[_Iterable[_Union[Label, _Mapping]]] = ...) -> None: ...

class PackedDataSet(_message.Message):
    __slots__ = ["labels", "states"]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    labels: PackedResponse
    states: PackedRequest
    def __init__(self, states: _Optional[_Union[PackedRequest, _Mapping]] = ..., labels: _Optional[_Union[PackedResponse, _Mapping]] = ...) -> None: ...

class PackedRequest(_message.Message):
    __slots__ = ["edges", "exactly", "first_index", "frozen", "k", "linear", "problem", "sides", "states", "u", "v", "vertices", "weights", "with_move_values"]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    EXACTLY_FIELD_NUMBER: _ClassVar[int]
    FIRST_INDEX_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    LINEAR_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    SIDES_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    U_FIELD_NUMBER: _ClassVar[int]
    VERTICES_FIELD_NUMBER: _ClassVar[int]
    V_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    WITH_MOVE_VALUES_FIELD_NUMBER: _ClassVar[int]
    edges: bytes
    exactly: bool
    first_index: int
    frozen: bytes
    k: bytes
    linear: bytes
    problem: Problem
    sides: bytes
    states: int
    u: bytes
    v: bytes
    vertices: bytes
    weights: bytes
    with_move_values: bool
    def __init__(self, states: _Optional[int] = ..., vertices: _Optional[bytes] = ..., edges: _Optional[bytes] = ..., u: _Optional[bytes] = ..., v: _Optional[bytes] = ..., weights: _Optional[bytes] = ..., sides: _Optional[bytes] = ..., frozen: _Optional[bytes] = ..., k: _Optional[bytes] = ..., exactly: bool = ..., with_move_values: bool = ..., first_index: _Optional[int] = ..., linear: _Optional[bytes] = ..., problem: _Optional[_Union[Problem, str]] = ...) -> None: ...

class PackedResponse(_message.Message):
    __slots__ = ["first_moves", "improvements", "move_values", "trajectories"]
    FIRST_MOVES_FIELD_NUMBER: _ClassVar[int]
    IMPROVEMENTS_FIELD_NUMBER: _ClassVar[int]
    MOVE_VALUES_FIELD_NUMBER: _ClassVar[int]
    TRAJECTORIES_FIELD_NUMBER: _ClassVar[int]
    first_moves: bytes
    improvements: bytes
    move_values: bytes
    trajectories: bytes
    def __init__(self, improvements: _Optional[bytes] = ..., first_moves: _Optional[bytes] = ..., trajectories: _Optional[bytes] = ..., move_values: _Optional[bytes] = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ["exactly", "frozen", "graph", "k", "label", "sides", "with_move_values"]
    EXACTLY_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    SIDES_FIELD_NUMBER: _ClassVar[int]
    WITH_MOVE_VALUES_FIELD_NUMBER: _ClassVar[int]
    exactly: bool
    frozen: _containers.RepeatedScalarFieldContainer[int]
    graph: Graph
    k: int
    label: Label
    sides: _containers.RepeatedScalarFieldContainer[bool]
    with_move_values: bool
    def __init__(self, graph: _Optional[_Union[Graph, _Mapping]] = ..., sides: _Optional[_Iterable[bool]] = ..., k: _Optional[int] = ..., exactly: bool = ..., frozen: _Optional[_Iterable[int]] = ..., with_move_values: bool = ..., label: _Optional[_Union[Label, _Mapping]] = ...) -> None: ...

class Problem(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
