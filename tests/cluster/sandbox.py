"""Namespaces for a real scheduler, which keep it from this host's network and folders."""

import shlex
import subprocess

import psutil
from lab import until


class Sandbox:
    """Its network has no way out, and all its processes end with it. It needs root."""

    def __init__(self, folder):
        self.folder = folder
        self._holder = subprocess.Popen(
            "unshare --net --mount --uts --pid --fork --kill-child --mount-proc".split()
            + ["sh", "-c", "ip link set lo up; mount -t tmpfs none /run; echo; sleep 3600 & wait"],
            stdout=subprocess.PIPE,
        )
        self._holder.stdout.readline()
        [first] = until(psutil.Process(self._holder.pid).children)
        self.enter = [
            "nsenter",
            f"--target={first.pid}",
            *"-n -m -u -p".split(),
            f"--wdns={folder}",
        ]

    def run(self, script, check=True):
        """Runs shell commands in the folder, and returns what they print."""
        command = [*self.enter, "bash", "-ec", script]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert not check or result.returncode == 0, f"{script}\n{result.stderr}"
        return result.stdout

    def start(self, name, command):
        """Starts a server, which logs to NAME.log in the folder."""
        self.run(f"setsid --fork sh -c {shlex.quote(command)} </dev/null >{name}.log 2>&1")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def close(self):
        self._holder.kill()
        self._holder.wait()
