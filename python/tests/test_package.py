"""What pip installs."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest
import tomllib

PYTHON = Path(__file__).parent.parent
ROOT = PYTHON.parent


def test_the_generated_messages_are_up_to_date(tmp_path):
    if b" 3.21." not in subprocess.check_output(["protoc", "--version"]):
        pytest.skip("they are made by protoc 3.21, whose output every later runtime accepts")
    outputs = [f"--python_out={tmp_path}", f"--pyi_out={tmp_path}"]
    subprocess.run(["protoc", f"-I{ROOT}/proto", *outputs, "kstep/v1/oracle.proto"], check=True)
    for name in ("kstep/v1/oracle_pb2.py", "kstep/v1/oracle_pb2.pyi"):
        assert (PYTHON / name).read_text() == (tmp_path / name).read_text(), (
            "run: protoc -Iproto --python_out=python --pyi_out=python kstep/v1/oracle.proto"
        )


def test_both_builds_describe_the_same_package():
    alone, whole = (tomllib.loads((f / "pyproject.toml").read_text()) for f in (PYTHON, ROOT))
    del whole["project"]["scripts"]
    assert alone["project"] == whole["project"]
    version = subprocess.check_output([Path(os.environ["KSTEP_BIN"], "kstep"), "--version"])
    assert version.split()[-1].decode() == alone["project"]["version"]


def test_pip_installs_a_typed_package_that_works(tmp_path):
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run(
        [sys.executable, "-m", "pip", *install, "--target", tmp_path, PYTHON], check=True
    )
    assert (tmp_path / "kstep" / "py.typed").exists()
    script = "import kstep; print(kstep.__file__, kstep.Oracle().label([[0.0, 2], [2, 0]], [0, 0]))"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.startswith(str(tmp_path))
    assert "improvement=2.0" in output


def run(script, **environment):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


USES = {
    "kstep": "import kstep; assert kstep.load_model().predict([(0, 1)], [0, 0]).gain == 1",
    "torch": "import torch; assert torch.ones(2).sum() == 2",
    "grpc": "import grpc, kstep.v1.oracle_pb2; grpc.insecure_channel('unix:none').close()",
}


@pytest.mark.parametrize("order", list(itertools.permutations(USES)), ids="-".join)
def test_it_shares_a_process_with_torch_and_grpc_in_any_order(order):
    run("\n".join(USES[name] for name in order * 2))


def test_the_extension_shows_one_symbol():
    extension = Path(os.environ["KSTEP_BIN"]).parent / "lib" / "kstep" / "_core.abi3.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", extension], text=True)
    assert symbols.split()[2::3] == ["PyInit__core"]


def test_the_extension_calls_nothing_that_only_linux_has():
    extension = Path(os.environ["KSTEP_BIN"]).parent / "lib" / "kstep" / "_core.abi3.so"
    listed = subprocess.check_output(["nm", "-D", "-u", "-j", extension], text=True)
    linux = """accept4 epoll_ eventfd getrandom inotify mallopt malloc_trim memfd_ mremap pipe2
        prctl program_invocation pthread_setname pthread_setaffinity renameat2 signalfd sysinfo"""
    assert "fsync" in listed
    assert [name for name in listed.split() if name.startswith(tuple(linux.split()))] == []


def test_a_client_needs_no_extension_no_fork_and_no_dimod(service, token):
    script = f"""
import os, random, sys, numpy, grpc, threading
del os.register_at_fork
sys.modules["dimod"] = sys.modules["nanobind_backend"] = None
from kstep import *
print(Oracle({service!r}).label(qubo([[-1, 3], [0, -2]]), [0, 0]).improvement)
"""
    assert run(script, KSTEP_TOKEN=token) == "2.0\n"


def test_the_interpreter_may_end_while_a_thread_solves():
    run("""
import kstep, networkx, threading, time
graph = networkx.gnp_random_graph(100, 0.2)
for seconds in (0.001, 5):
    def solve(seconds=seconds):
        while True:
            kstep.solve(graph, time_limit=seconds)
    threading.Thread(target=solve, daemon=True).start()
time.sleep(0.3)
""")
