"""The wheel, in a container that has glibc 2.28, a Python and nothing else."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif("KSTEP_WHEEL" not in os.environ, reason="see make test-wheel")

IMAGE = "kstep-glibc:2.28"
USE = """
import ctypes, json, os, subprocess, sys
ctypes.CDLL("/usr/lib64/libstdc++.so.6", ctypes.RTLD_GLOBAL)  # As PyTorch does.
import numpy, kstep

ring = [(v, (v + 1) % 41) for v in range(41)]
assert kstep.solve(ring, time_limit=0.1).cut == 40
assert kstep.solve(kstep.qubo(numpy.array([[-1, 3], [0, -2]]))).energy == -2
assert kstep.Oracle().label(ring, [0] * 41, k=3).improvement == 6
try:
    kstep.solve(ring, method="magic")
    sys.exit("no exception")
except ValueError:
    pass
runs = [kstep.train(actors=n, stop_at_accuracy=0.99, run_dir=f"/tmp/{n}") for n in (0, 2)]
models = [(run.folder / "model.kstep").read_bytes() for run in runs]
assert models[0] == models[1]
subprocess.run([os.path.dirname(sys.executable) + "/kstep", "evaluate", "--model=/tmp/2"],
               check=True, stdout=sys.stderr)
print(json.dumps({"glibc": os.confstr("CS_GNU_LIBC_VERSION"), "python": sys.version,
                  "numpy": numpy.__version__, "model": models[0].hex()}))
"""


def create(root, prefix, *packages):
    command = [root / "scripts/conda/manager.sh", "create", f"--prefix={prefix}", *packages]
    subprocess.run(command, check=True, env=os.environ | {"CONDA_OVERRIDE_GLIBC": "2.28"})


@pytest.fixture(scope="module")
def image(root, tmp_path_factory):
    """conda-forge's sysroot is Enterprise Linux 8's own glibc. GCC 7 is older than its compiler."""
    prefix = tmp_path_factory.mktemp("glibc") / "env"
    create(root, prefix, "sysroot_linux-64=2.28", "libgcc-ng=7.5", "libstdcxx-ng=7.5")
    system = prefix / "x86_64-conda-linux-gnu/sysroot"
    for name in "libgcc_s.so.1", "libstdc++.so.6":
        (system / "usr/lib64" / name).write_bytes((prefix / "lib" / name).read_bytes())
    pack = f"tar -C {system} -c . | docker import - {IMAGE}"
    subprocess.run(pack, shell=True, check=True)
    return IMAGE


@pytest.mark.parametrize("python", ["python=3.10", "python"])
def test_it_solves_labels_and_trains(root, bin_dir, image, tmp_path, python):
    create(root, prefix := tmp_path / "env", python, "pip")
    wheel = Path(os.environ["KSTEP_WHEEL"])
    subprocess.run([prefix / "bin/python", "-m", "pip", "install", "-q", wheel], check=True)
    options = ["--rm", "--network=none", "--user=1000", "--tmpfs=/tmp", "--env=HOME=/tmp",
               f"--volume={prefix}:{prefix}:ro"]  # fmt: skip
    command = ["docker", "run", *options, image, prefix / "bin/python", "-c", USE]
    seen = json.loads(subprocess.check_output(command))
    assert seen["glibc"] == "glibc 2.28"

    flags = ["--stop_at_accuracy=0.99", f"--run_dir={tmp_path}/run"]
    subprocess.run([bin_dir / "learner", *flags], check=True, capture_output=True)
    assert seen.pop("model") == (tmp_path / "run/model.kstep").read_bytes().hex()
    print(seen)


def test_its_extension_passes_the_packages_own_tests(root, tmp_path):
    shutil.unpack_archive(os.environ["KSTEP_WHEEL"], tmp_path, "zip")
    for program in (programs := tmp_path / "kstep/bin").iterdir():
        program.chmod(0o755)
    tests = [root / f"python/tests/test_{name}.py" for name in ("package", "labels", "solving")]
    command = [sys.executable, "-m", "pytest", "-q", *tests]
    subprocess.run(command, check=True, env=os.environ | {"KSTEP_BIN": str(programs)})


def test_pip_compiles_the_last_commit_with_this_systems_libraries(root, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    subprocess.run([tmp_path / "bin/pip", "install", "-q", f"git+{root.as_uri()}"], check=True)
    script = "import kstep; print(kstep.train(updates=3).model.updates, kstep.solve([(0, 1)]).cut)"
    command = [tmp_path / "bin/python", "-c", script]
    assert subprocess.check_output(command, cwd=tmp_path, env={}, text=True) == "3 1\n"
