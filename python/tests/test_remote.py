"""kstep.Oracle as a client: its security, and the processes that users run it in."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import kstep

EDGE = [("ann", "bob")], [0, 0]


def test_the_token_never_crosses_the_network_in_the_clear(service, token, wiretap):
    with wiretap(service) as (address, heard):
        assert kstep.Oracle(address, token=token).label(*EDGE).improvement == 1
        assert heard and b"LabelPacked" not in heard
        with pytest.raises(PermissionError, match="another token"):
            kstep.Oracle(address, token="a mistyped token").label(*EDGE)
        assert token.encode() not in heard and b"mistyped" not in heard


def test_a_missing_token_and_an_absent_oracle(service, token, monkeypatch):
    monkeypatch.delenv("KSTEP_TOKEN", raising=False)
    with pytest.raises(PermissionError):
        kstep.Oracle(service).label(*EDGE)
    for given in (None, token):
        with socket.socket() as unused, pytest.raises(ConnectionError):
            unused.bind(("127.0.0.1", 0))
            kstep.Oracle(f"127.0.0.1:{unused.getsockname()[1]}", token=given).label(*EDGE)


def test_a_local_oracle_with_no_token_answers_a_client_that_has_one(serve, token):
    with serve("") as address:
        for given in ("", token):
            assert kstep.Oracle(address, token=given).label(*EDGE).improvement == 1


@pytest.mark.parametrize("names", ["", " -addext subjectAltName=IP:127.0.0.1"])
def test_the_certificate_that_the_manual_makes(serve, token, tmp_path, monkeypatch, names):
    manual = (Path(__file__).parents[2] / "docs" / "clusters.md").read_text()
    make = re.search("^openssl req .*", manual, re.MULTILINE)[0] + names
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    certificate = tmp_path / "cert.pem"
    monkeypatch.setenv("KSTEP_TOKEN", token)
    with serve(token, f"--tls_cert={certificate}", f"--tls_key={tmp_path}/key.pem") as address:
        assert kstep.Oracle(address, tls_ca=certificate).label(*EDGE).improvement == 1


LOADER = """
import sys, warnings, torch, kstep
warnings.filterwarnings("ignore", "This DataLoader will create")  # On a machine with one core.

class Labelled(torch.utils.data.Dataset):
    def __init__(self, oracle):
        self.oracle = oracle
    def __len__(self):
        return 12
    def __getitem__(self, i):
        self.oracle = self.oracle or kstep.Oracle(*sys.argv[1:])
        weights = torch.full((2, 2), float(i), requires_grad=True)
        return self.oracle.label(weights, torch.ones(2)).improvement

if __name__ == "__main__":
    oracle = kstep.Oracle(*sys.argv[1:])
    for given, context in [(oracle, "fork")] * 5 + [(None, "fork"), (oracle, "spawn")]:
        assert Labelled(oracle)[3] == 3
        loader = torch.utils.data.DataLoader(
            Labelled(given), num_workers=2, multiprocessing_context=context, timeout=60)
        for i, value in enumerate(loader):
            assert value == i == Labelled(oracle)[i]
"""

FORKS = """
import os, sys, kstep
oracle = kstep.Oracle(*sys.argv[1:])
for i in range(1000):
    assert oracle.label([(0, 1, i)], [0, 0]).improvement == i
    if (child := os.fork()) == 0:
        os._exit(oracle.label([(0, 1, 7)], [0, 0]).improvement != 7)
    assert os.waitpid(child, 0)[1] == 0
"""


def run(script, oracle, token, folder):
    (folder / "script.py").write_text(script)
    quiet = "-Wignore::DeprecationWarning"  # Python 3.12 warns of any fork beside threads.
    command = [sys.executable, quiet, folder / "script.py", *filter(None, [oracle.address])]
    environment = os.environ | {"KSTEP_TOKEN": token}
    result = subprocess.run(command, capture_output=True, text=True, timeout=200, env=environment)
    assert (result.returncode, result.stderr) == (0, "")


def test_works_in_data_loader_workers(oracle, token, tmp_path):
    run(LOADER, oracle, token, tmp_path)


def test_labels_and_forks_in_turn(oracle, token, tmp_path):
    run(FORKS, oracle, token, tmp_path)


def test_names_are_looked_up_by_the_systems_resolver(service, token, tmp_path):
    # getaddrinfo knows this spelling of 127.0.0.1, and c-ares does not.
    oracle = kstep.Oracle(service.replace("127.0.0.1", "0x7f000001"), token=token)
    script = "import kstep, sys; oracle = kstep.Oracle(sys.argv[1])\n"
    run(script + "assert oracle.label([(0, 1)], [0, 0]).improvement == 1", oracle, token, tmp_path)
