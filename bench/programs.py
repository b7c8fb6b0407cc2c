"""Where the benchmarks find the programs: in KSTEP_BIN, or else in this checkout's build."""

import os
from pathlib import Path

# The variable is set, so that the Python package finds the same programs.
BIN = Path(os.environ.setdefault("KSTEP_BIN", str(Path(__file__).parent.parent / "build" / "bin")))
KSTEP = BIN / "kstep"
