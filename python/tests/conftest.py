"""Lets the processes that these tests start find the package and the programs."""

import os
from pathlib import Path

PYTHON = Path(__file__).resolve().parent.parent
os.environ["PYTHONPATH"] = str(PYTHON)
os.environ.setdefault("KSTEP_BIN", str(PYTHON.parent / "build" / "bin"))
