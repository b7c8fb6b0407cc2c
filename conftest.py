"""What the tests of the programs and those of the Python package share."""

import contextlib
import socket
import threading

import pytest


@contextlib.contextmanager
def _wiretap(address):
    """Relays connections to `address`, and keeps all that crosses."""
    heard = bytearray()
    host, port = address.split(":")

    def pipe(source, sink):
        with contextlib.suppress(OSError), sink:
            while data := source.recv(1 << 16):
                heard.extend(data)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def relay():
        with contextlib.suppress(OSError):
            while True:
                client, server = listener.accept()[0], socket.create_connection((host, port))
                for arguments in ((client, server), (server, client)):
                    threading.Thread(target=pipe, args=arguments, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", heard


@pytest.fixture(scope="session")
def wiretap():
    return _wiretap
