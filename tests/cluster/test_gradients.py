"""Gradients on threads and on gradient workers."""

import os
import signal
import subprocess

import pytest
from lab import BIN, ENDLESS, PATIENCE

SHARDED = ("--units=7", "--shard_units=2")


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_the_model_does_not_depend_on_the_threads(lab, undisturbed, threads):
    lab.train(*SHARDED, "--updates=40", f"--threads={threads}").succeeds()
    assert lab.model == undisturbed(*SHARDED, "--updates=40")


@pytest.mark.parametrize("policy", [(), ("--continuations", "--problem=qubo,independent_set")])
def test_nor_on_gradient_workers_that_are_killed_and_paused(lab, undisturbed, policy):
    flags = (*SHARDED, *policy)
    learner = lab.learner(*flags, ENDLESS, "--threads=1")
    workers = [lab.gradient_worker(f"--threads={threads}") for threads in (1, 2, 1)]
    lab.actor(), lab.oracle()
    for worker in workers:
        worker.reaches("kstep_gradient_worker_units_total", 3)
    for worker, fault in zip(
        workers, [signal.SIGKILL, signal.SIGSTOP, signal.SIGSTOP], strict=True
    ):
        worker.send_signal(fault)
        learner.advances()
    workers[1].send_signal(signal.SIGCONT)
    learner.advances()
    learner.terminate()
    updates = f"--updates={int(learner.says(r'[Ss]topped.* update ([0-9]+)')[1]) + 300}"
    learner.wait(PATIENCE)
    lab.learner(*flags, updates).succeeds()
    workers[1].succeeds()
    assert lab.model == undisturbed(*flags, updates)


def test_a_gradient_worker_needs_the_token(lab):
    lab.learner(ENDLESS, env={"KSTEP_TOKEN": "a" * 32})
    lab.gradient_worker(env={"KSTEP_TOKEN": "b" * 32}).fails("token")


def test_the_log_says_which_part_is_the_limit(lab):
    # The actor has far more to do than the oracle, and a lag that keeps it supplied, so that it is
    # the limit on a busy machine too.
    flags = ["--screen=300", "--unit_labels=1", "--unit_starts=64", "--units=8", "--lag=8"]
    learner = lab.learner(ENDLESS, *flags, "--evaluate_every=100000")
    lab.actor(), lab.oracle()
    learner.says("the actors are the limit")


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="AddressSanitizer holds on to memory")
def test_memory_hardly_grows_with_the_batch(tmp_path):
    # Each of the 2,000 gradients is half a mebibyte.
    flags = ["--units=1000", "--width=64", "--layers=4", "--screen=1", "--unit_labels=2"]
    flags += ["--unit_starts=1", "--updates=2", "--validation_states=10", f"--run_dir={tmp_path}"]
    ran = subprocess.run(["time", "-f%M", BIN / "learner", *flags], capture_output=True, check=True)
    assert int(ran.stderr.split()[-1]) < 200 * 1024
