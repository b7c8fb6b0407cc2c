"""The way to an oracle: a gRPC channel, and perhaps a process of our own behind it."""

from __future__ import annotations

import os
import re
import secrets
import subprocess
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import grpc

from kstep import _programs
from kstep.v1.oracle_pb2 import PackedRequest, PackedResponse

_ERRORS: dict[Any, type[Exception]] = {
    grpc.StatusCode.INVALID_ARGUMENT: ValueError,
    grpc.StatusCode.DEADLINE_EXCEEDED: TimeoutError,
    grpc.StatusCode.UNAVAILABLE: ConnectionError,
    grpc.StatusCode.UNAUTHENTICATED: PermissionError,
}


@dataclass(frozen=True)
class Endpoint:
    address: str
    token: str | None = field(repr=False)
    authority: bytes | None = field(default=None, repr=False)

    def dial(self) -> Any:
        options = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.enable_http_proxy", 0),
            ("grpc.lb_policy_name", "round_robin"),
            ("grpc.max_reconnect_backoff_ms", 1000),
            ("grpc.use_local_subchannel_pool", 1),
        ]
        if self.authority is None:
            return grpc.insecure_channel(self.address, options)
        return grpc.secure_channel(
            self.address, grpc.ssl_channel_credentials(self.authority), options
        )


class _Channels:
    """This process's channels. gRPC's threads do not survive a fork, and stop only once every
    channel is closed, so a fork waits for the calls in hand and closes them all."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(
            before=self._before_fork,
            after_in_parent=lambda: self._changed.release(),
            after_in_child=self._reset,
        )

    def _reset(self) -> None:
        self._changed = threading.Condition()
        self._open: dict[Endpoint, tuple[Any, Any]] = {}
        self._calls = 0
        self._forks = 0

    def _before_fork(self) -> None:
        self._changed.acquire()
        self._forks += 1
        try:
            self._changed.wait_for(lambda: self._calls == 0)
            for endpoint in list(self._open):
                self.close(endpoint)
        finally:
            self._forks -= 1
            self._changed.notify_all()

    def close(self, endpoint: Endpoint) -> None:
        with self._changed:
            if endpoint in self._open:
                self._open.pop(endpoint)[0].close()

    @contextmanager
    def method(self, endpoint: Endpoint) -> Iterator[Any]:
        with self._changed:
            self._changed.wait_for(lambda: self._forks == 0)
            if endpoint not in self._open:
                channel = endpoint.dial()
                method = channel.unary_unary(
                    "/kstep.v1.Oracle/LabelPacked",
                    PackedRequest.SerializeToString,
                    PackedResponse.FromString,
                )
                self._open[endpoint] = channel, method
            method = self._open[endpoint][1]
            self._calls += 1
        try:
            yield method
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()


_channels = _Channels()


def call(endpoint: Endpoint, request: PackedRequest, timeout: float | None) -> PackedResponse:
    metadata = [("authorization", f"Bearer {endpoint.token}")] if endpoint.token else None
    with _channels.method(endpoint) as method:
        try:
            response: PackedResponse = method(request, timeout=timeout, metadata=metadata)
            return response
        except grpc.RpcError as error:
            kind, message = _ERRORS.get(error.code(), RuntimeError), error.details()
    raise kind(message if kind is ValueError else f"the oracle at {endpoint.address}: {message}")


class PrivateOracle:
    """An oracle_service on a free loopback port. It ends when this is closed or collected, or, by
    seeing its input close, when this process and its forks have ended in any way."""

    def __init__(self, options: dict[str, object]) -> None:
        token = secrets.token_hex(16)
        flags = _programs.flags({"listen": "127.0.0.1:0", "log_level": "debug", **options})
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                [_programs.find("oracle_service"), *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env={**os.environ, "KSTEP_CHILD": "1", "KSTEP_TOKEN": token},
                start_new_session=True,  # Ctrl-C is for the call in hand, not for the oracle.
            )
            self.close = weakref.finalize(self, _end, process, os.getpid())
            while True:
                ended = process.poll() is not None
                said = os.pread(log.fileno(), 1 << 16, 0).decode(errors="replace")
                if listening := re.search(r"listening on (\S+)\n", said):
                    break
                if ended:
                    raise RuntimeError(f"oracle_service did not start: {said.strip()}")
                time.sleep(0.002)
        self.endpoint = Endpoint(listening[1], token)
        weakref.finalize(self, _channels.close, self.endpoint)


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with process:
            process.kill()
