"""What deploy/slurm.sh tells its workers, with programs that only print their arguments."""

import os
import subprocess

import pytest

MODULE = "--network=net.py:Net --device=cuda"


@pytest.mark.parametrize(
    "flags, for_actor, for_gradients",
    [
        ("--device=cuda", "--threads=0", "--network= --device=cuda"),
        ("--network net.py:Net --device cuda", MODULE, MODULE),
        ("--flagfile=my.flags --device=cuda", MODULE, MODULE),
    ],
)
def test_workers_get_the_module_and_the_device(root, tmp_path, flags, for_actor, for_gradients):
    (tmp_path / "my.flags").write_text("--network=net.py:Net\r\n", encoding="utf-8-sig")
    for name in "srun", "learner":
        (tmp_path / name).write_text('#!/bin/sh\necho "$@"\n')
        (tmp_path / name).chmod(0o755)
    lines = subprocess.check_output(
        [root / "deploy/slurm.sh", *flags.split()],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"},
        text=True,
    ).splitlines()
    assert next(line for line in lines if " actor " in line).endswith(for_actor)
    assert next(line for line in lines if "--join" in line).endswith(for_gradients)
