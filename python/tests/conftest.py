"""An oracle of each kind, and a way for the processes that tests start to find the package."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest

import kstep

PYTHON = Path(__file__).resolve().parent.parent
os.environ["PYTHONPATH"] = str(PYTHON)
os.environ["MPLBACKEND"] = "agg"
BIN = Path(os.environ.setdefault("KSTEP_BIN", str(PYTHON.parent / "build" / "bin")))


@pytest.fixture(scope="session")
def command():
    """What the program `kstep` prints."""
    return lambda *arguments: subprocess.check_output([BIN / "kstep", *arguments], text=True)


@pytest.fixture(scope="session")
def cases():
    return PYTHON.parent / "tests" / "cases"


@pytest.fixture(scope="session")
def token():
    return "0123456789abcdef"


@pytest.fixture(scope="session")
def serve():
    """Runs an oracle_service, and gives its address."""

    @contextlib.contextmanager
    def start(token, *flags):
        arguments = [BIN / "oracle_service", "--listen=127.0.0.1:0", *flags]
        environment = os.environ | {"KSTEP_TOKEN": token}
        with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=environment) as run:
            try:
                yield run.stderr.readline().split()[-1]
            finally:
                run.kill()

    return start


@pytest.fixture(scope="session")
def service(serve, token):
    with serve(token) as address:
        yield address


@pytest.fixture(params=["in_process", "remote"])
def oracle(request, service, token):
    return kstep.Oracle(service, token=token) if request.param == "remote" else kstep.Oracle()
