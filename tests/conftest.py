"""Where the tests find the programs: KSTEP_BIN, or else build/bin."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("KSTEP_BIN", ROOT / "build" / "bin")).resolve()
os.environ["KSTEP_BIN"] = str(BIN)
os.environ["PATH"] += os.pathsep + str(BIN.parent / "tools" / "bin")


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def bin_dir():
    return BIN


@pytest.fixture(scope="session")
def kstep():
    """Runs `kstep` to its end, and checks that it succeeds unless `check=False`."""

    def run(*arguments, check=True, **options):
        options.setdefault("encoding", "utf-8")
        result = subprocess.run(
            [BIN / "kstep", *map(str, arguments)], capture_output=True, timeout=120, **options
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    return run
