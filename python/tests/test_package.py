"""What pip installs."""

import os
import subprocess
import sys
from pathlib import Path

import tomllib

PYTHON = Path(__file__).parent.parent
ROOT = PYTHON.parent


def test_the_generated_messages_are_up_to_date(tmp_path):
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
