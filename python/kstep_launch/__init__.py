"""The commands of a wheel that has the programs inside. Importing kstep would slow their start."""

import os
import signal
import sys


def main() -> None:
    name = os.path.basename(sys.argv[0])
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # A user's module then runs in the environment that the wheel is installed in.
    os.environ.setdefault("KSTEP_PYTHON", sys.executable)
    os.execv(os.path.join(os.path.dirname(__file__), "..", "kstep", "bin", name), sys.argv)
