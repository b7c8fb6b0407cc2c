"""Serves a user's module to the programs. common/module/host.cc starts it, and is its client.

It imports the module once, and forks a copy for each connection to the socket that it inherits.
"""

from __future__ import annotations

import functools
import gc
import json
import os
import signal
import socket
import struct
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from kstep._modules import Call, ModuleFault, find_class

_LISTENER = 3
_HEADER = struct.Struct("5Q")  # The last word is the length of what follows.
_ANSWER, _WANTS_FIELD, _FAULT = range(3)
_OURS = ("_host.py", "_modules.py", "_runner.py")


def _describe(error: BaseException) -> str:
    """One line for a broken contract, and otherwise the traceback of the user's own code."""
    if isinstance(error, ModuleFault):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and error.name == "torch":
        return (
            f"{sys.executable} has no PyTorch; install it, or set KSTEP_PYTHON to a Python that has"
        )
    report = traceback.TracebackException.from_exception(error)
    while report.stack and report.stack[0].filename.endswith(_OURS):
        del report.stack[0]
    return "the module raised an exception:\n" + "".join(report.format()).rstrip()


class _Connection:
    def __init__(self, peer: socket.socket) -> None:
        self._peer, self._reader = peer, peer.makefile("rb", buffering=1 << 16)
        self._fields: dict[str, bytes] = {}  # All that have been asked for, in that order.

    def receive(self) -> tuple[list[int], bytes]:
        """Ends this copy if its client has gone."""
        if len(header := self._reader.read(_HEADER.size)) == _HEADER.size:
            *words, length = _HEADER.unpack(header)
            if len(data := self._reader.read(length)) == length:
                return words, data
        _exit()

    def send(self, kind: int, data: bytes) -> None:
        self._peer.sendall(_HEADER.pack(kind, 0, 0, 0, len(data)) + data)

    def receive_fields(self) -> None:
        for name in self._fields:
            self._fields[name] = self.receive()[1]

    def fetch(self, name: str) -> bytes:
        if name not in self._fields:
            self.send(_WANTS_FIELD, name.encode())
            self._fields[name] = self.receive()[1]
        return self._fields[name]


def _exit() -> NoReturn:
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(0)


def _end_with_parent() -> None:
    """The parent holds the other end of standard input. A copy may be stuck in the user's code."""

    def watch() -> None:
        os.read(0, 1)
        _exit()

    threading.Thread(target=watch, daemon=True).start()


def _serve(connection: _Connection, load: Callable[[], Any], device: str) -> None:
    (threads, *_), arguments = connection.receive()
    runner = None
    while True:
        (call, seed, states, width), numbers = connection.receive()
        if call in (Call.SCORES, Call.FORWARD):
            connection.receive_fields()
        try:
            if runner is None:
                cls = load()
                from kstep._runner import Runner, use_settings

                use_settings(threads)
                runner = Runner(cls, device, json.loads(arguments))
            answer = runner.answer(call, seed, (states, width), numbers, connection.fetch)
        except BaseException as error:
            connection.send(_FAULT, _describe(error).encode(errors="replace"))
        else:
            connection.send(_ANSWER, answer)


def main() -> None:
    network, device = sys.argv[1:]
    del sys.argv[1:]
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    _end_with_parent()
    load = functools.cache(lambda: find_class(network))
    # A fault is met again, and reported, by each copy. CUDA must not start before a fork.
    with suppress(BaseException):
        import kstep._runner  # noqa: F401

        if device == "cpu":
            load()
    gc.freeze()  # So that the copies go on sharing memory.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Our other thread only waits for the parent to end, and holds no lock.
    warnings.filterwarnings("ignore", r".*use of fork\(\)", DeprecationWarning, "__main__")
    listener = socket.socket(fileno=_LISTENER)
    while True:
        with listener.accept()[0] as peer:
            _, user, _ = struct.unpack(
                "3I", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            )
            if user == os.geteuid() and os.fork() == 0:
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _end_with_parent()
                with suppress(OSError):
                    _serve(_Connection(peer), load, device)
                _exit()


if __name__ == "__main__":
    main()
