"""Solves packages.txt with micromamba and writes PLATFORM.lock: python lock.py linux-64"""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def lock(platform: str) -> str:
    lines = (HERE / "packages.txt").read_text().replace("PLATFORM", platform).splitlines()
    wanted = [line.split() for line in lines if not line.startswith("#")]
    command = ["micromamba", "create", "--dry-run", "--json", "--name=kstep-lock",
               f"--platform={platform}", "--override-channels", "--channel=conda-forge",
               *(package for _, package in wanted)]  # fmt: skip
    solved = subprocess.run(
        command, env={**os.environ, "CONDA_OVERRIDE_GLIBC": "2.28"}, stdout=subprocess.PIPE
    )
    if solved.returncode != 0:
        sys.exit(solved.stdout.decode())
    packages = {
        package["name"]: package for package in json.loads(solved.stdout)["actions"]["LINK"]
    }

    build = set()
    pending = [package.split("=")[0] for group, package in wanted if group == "build"]
    while pending:
        if (name := pending.pop()) in packages and name not in build:
            build.add(name)
            pending += [need.split()[0] for need in packages[name]["depends"]]
    entries = sorted(
        f"{'build' if name in build else 'test'} {name}={package['version']}={package['build']}\n"
        for name, package in packages.items()
    )
    return "# Written by lock.py: GROUP NAME=VERSION=BUILD\n" + "".join(entries)


if __name__ == "__main__":
    (HERE / f"{sys.argv[1]}.lock").write_text(lock(sys.argv[1]))
