"""The client of an oracle_service. It needs nothing compiled of ours."""

from __future__ import annotations

import base64
import math
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

from kstep import _tls
from kstep._arrays import starts
from kstep._batch import Batch
from kstep._channels import Endpoint, channels
from kstep._labels import FlatLabels
from kstep.v1.oracle_pb2 import PackedRequest, PackedResponse

# A request holds about this many vertices and edges, or one state.
_REQUEST_SIZE = 250_000
_PROBE_SECONDS = 5.0

_ERRORS: dict[Any, type[Exception]] = {
    grpc.StatusCode.INVALID_ARGUMENT: ValueError,
    grpc.StatusCode.DEADLINE_EXCEEDED: TimeoutError,
    grpc.StatusCode.UNAVAILABLE: ConnectionError,
    grpc.StatusCode.UNAUTHENTICATED: PermissionError,
}


@dataclass
class Client:
    endpoint: Endpoint
    token: str = field(repr=False)
    keyed_by_token: bool = False

    @staticmethod
    def create(
        address: str, token: str | None, tls_ca: str | os.PathLike[str] | None, name: str | None
    ) -> Client:
        token = (os.environ.get("KSTEP_TOKEN", "") if token is None else token).strip()
        if tls_ca is not None:
            authority = Path(tls_ca).read_bytes()
            return Client(Endpoint(address, authority, name or _own_name(authority)), token)
        if name is not None:
            raise ValueError("tls_server_name needs tls_ca")
        if not token:
            return Client(Endpoint(address), token)
        return Client(Endpoint(address, _tls.authority(token), _tls.SERVER_NAME), token, True)

    def label(self, batch: Batch, timeout: float) -> FlatLabels:
        deadline = time.monotonic() + timeout
        responses = [self._call(request, deadline) for request in _requests(batch)]

        def joined(name: str, dtype: Any) -> NDArray[Any]:
            return np.frombuffer(bytearray().join(getattr(r, name) for r in responses), dtype)

        return (
            joined("improvements", "<f8"),
            joined("first_moves", np.uint8),
            joined("trajectories", np.uint8),
            joined("move_values", "<f8"),
        )

    def _call(self, request: PackedRequest, deadline: float) -> PackedResponse:
        try:
            return _send(self.endpoint, self.token, request, deadline)
        except ConnectionError:
            if not self.keyed_by_token:
                raise
            if not self._is_open(deadline):
                raise
        self.endpoint, self.token, self.keyed_by_token = Endpoint(self.endpoint.address), "", False
        return _send(self.endpoint, "", request, deadline)

    def _is_open(self, deadline: float) -> bool:
        """After the token's TLS has failed: whether the service is a local one that has no token.

        The question goes in the clear, so it holds neither the token nor any of the user's data.
        """
        address = self.endpoint.address
        try:
            probe = PackedRequest(k=bytes(4))
            _send(Endpoint(address), "", probe, min(deadline, time.monotonic() + _PROBE_SECONDS))
        except PermissionError:
            raise PermissionError(f"the oracle at {address} has another token") from None
        except OSError:
            return False
        if re.match(r"(localhost|127(\.\d+){3}|\[::1\]):", address):
            return True
        raise PermissionError(
            f"the oracle at {address} does not have this token; "
            "pass token='' to call it without one, unencrypted"
        )


def _own_name(authority: bytes) -> str | None:
    """A certificate whose common name is "kstep" serves a whole cluster, under that name."""
    blocks = re.findall(rb"BEGIN CERTIFICATE-+([^-]*)", authority)
    named = re.compile(rb"\x55\x04\x03[\x0c\x13]\x05kstep")
    has_other_names = re.compile(rb"\x06\x03\x55\x1d\x11")
    certificates = [base64.b64decode(block) for block in blocks]
    own = len(certificates) == 1 and named.search(certificates[0])
    return _tls.SERVER_NAME if own and not has_other_names.search(certificates[0]) else None


def _send(
    endpoint: Endpoint, token: str, request: PackedRequest, deadline: float
) -> PackedResponse:
    metadata = [("authorization", f"Bearer {token}")] if token else None
    timeout = None if deadline == math.inf else deadline - time.monotonic()
    with channels.use(endpoint) as channel:
        method = channel.unary_unary(
            "/kstep.v1.Oracle/LabelPacked",
            PackedRequest.SerializeToString,
            PackedResponse.FromString,
        )
        try:
            response: PackedResponse = method(request, timeout=timeout, metadata=metadata)
            return response
        except grpc.RpcError as error:
            kind, message = _ERRORS.get(error.code(), RuntimeError), error.details()
    raise kind(message if kind is ValueError else f"the oracle at {endpoint.address}: {message}")


def _requests(batch: Batch) -> Iterator[PackedRequest]:
    graphs, k = batch.graphs, batch.k
    shared = len(graphs) == 1
    places = starts(batch.vertices)
    sizes = places if shared else places + graphs.edge_starts
    # A large shared graph goes with enough states to be worth sending again.
    room = max(_REQUEST_SIZE, 8 * len(graphs.u) if shared else 0)
    room = min(room, 100 * _REQUEST_SIZE)
    first = 0
    while first < len(batch):
        end = max(first + 1, int(sizes.searchsorted(sizes[first] + room, "right")) - 1)
        end = min(end, first + _REQUEST_SIZE)
        part = graphs if shared else graphs[first:end]
        by_vertex = slice(places[first], places[end])
        yield PackedRequest(
            states=end - first,
            problem=graphs.kind.upper(),
            vertices=_bytes(part.vertices, "<u4"),
            edges=_bytes(part.edges, "<u4"),
            u=_bytes(part.u, "<u4"),
            v=_bytes(part.v, "<u4"),
            weights=b"" if (part.weights == 1).all() else _bytes(part.weights, "<f8"),
            linear=b"" if part.linear is None else _bytes(part.linear, "<f8"),
            sides=batch.sides[by_vertex].tobytes(),
            frozen=b"" if batch.frozen is None else batch.frozen[by_vertex].tobytes(),
            k=_bytes(k if len(k) == 1 else k[first:end], "<u4"),
            exactly=batch.exactly,
            with_move_values=batch.move_values,
            first_index=first,
        )
        first = end


def _bytes(array: NDArray[Any], dtype: str) -> bytes:
    return np.asarray(array, dtype).tobytes()
