"""This process's gRPC channels, kept safe across forks."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import grpc

# gRPC's own resolver, c-ares, misses hosts that only LDAP, NIS or mDNS knows. It has no effect
# if the program has used gRPC already.
os.environ.setdefault("GRPC_DNS_RESOLVER", "native")


@dataclass(frozen=True)
class Endpoint:
    address: str
    authority: bytes | None = field(default=None, repr=False)  # None for plaintext.
    server_name: str | None = None

    def dial(self) -> Any:
        options: list[tuple[str, Any]] = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.enable_http_proxy", 0),
            ("grpc.lb_policy_name", "round_robin"),
            ("grpc.max_reconnect_backoff_ms", 1000),
            ("grpc.use_local_subchannel_pool", 1),
        ]
        if self.authority is None:
            return grpc.insecure_channel(self.address, options)
        if self.server_name:
            options.append(("grpc.ssl_target_name_override", self.server_name))
        credentials = grpc.ssl_channel_credentials(self.authority)
        return grpc.secure_channel(self.address, credentials, options)


class _Channels:
    """gRPC's connections do not survive a fork, so a fork waits for the calls in hand and closes
    them all."""

    def __init__(self) -> None:
        self._reset()
        self._idle: Any = None
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self._before_fork,
                after_in_parent=lambda: self._changed.release(),
                after_in_child=self._reset,
            )

    def _reset(self) -> None:
        self._changed = threading.Condition()
        self._open: dict[Endpoint, Any] = {}
        self._calls = 0
        self._forks = 0

    def _before_fork(self) -> None:
        self._changed.acquire()
        self._forks += 1
        try:
            self._changed.wait_for(lambda: self._calls == 0)
            while self._open:
                self._open.popitem()[1].close()
        finally:
            self._forks -= 1
            self._changed.notify_all()

    @contextmanager
    def use(self, endpoint: Endpoint) -> Iterator[Any]:
        with self._changed:
            self._changed.wait_for(lambda: self._forks == 0)
            # Without any channel gRPC shuts down on a thread of its own, and a fork in the midst of
            # that hangs. This one is never called, so it never connects.
            self._idle = self._idle or grpc.insecure_channel("unix:idle")
            if endpoint not in self._open:
                self._open[endpoint] = endpoint.dial()
            channel = self._open[endpoint]
            self._calls += 1
        try:
            yield channel
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()


channels = _Channels()
