"""Checkpoints, and what the learner allows in a folder that holds a run."""

import json
import re
import resource
import signal

import pytest
from lab import ENDLESS, PATIENCE

SHORT, LONGER = "--updates=30", "--updates=60"


def checkpoints(lab):
    return {path.name: path.read_bytes() for path in lab.run.glob("checkpoint*")}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_first_and_the_workers_wait_for_the_restart(lab, undisturbed, ending):
    workers = [lab.actor(), lab.oracle()]
    learner = lab.learner(ENDLESS, "--checkpoint_every=1h")
    learner.advances(15)
    learner.send_signal(ending)
    assert learner.wait(PATIENCE) > 0
    reached = int(learner.says(r"[Ss]topped.* update (\d+)")[1])
    assert reached >= 15
    updates = f"--updates={(reached // 200 + 1) * 200}"
    lab.learner(updates).succeeds().says(f"resuming .* at update {reached}\n")
    for worker in workers:
        worker.succeeds()
    assert lab.model == undisturbed(updates)


def test_more_updates_continue_a_finished_run(lab, undisturbed):
    lab.train("--actors=1", SHORT).succeeds()
    lab.train("--actors=3", LONGER).succeeds()
    assert lab.model == undisturbed(LONGER)
    lines = (lab.run / "metrics.jsonl").read_text().splitlines()
    updates = [json.loads(line)["update"] for line in lines]
    assert updates == sorted(set(updates))

    # With nothing left to do, the learner still dismisses the workers.
    actor = lab.actor()
    actor.says("waiting")
    lab.learner(LONGER).succeeds()
    actor.succeeds()


def test_other_settings_are_refused_by_name(lab):
    lab.train(SHORT).succeeds()
    before = checkpoints(lab)
    learner = lab.train(LONGER, "--k=2", "--seed=8")
    learner.fails("--k")
    learner.fails("--seed")
    assert checkpoints(lab) == before


def test_a_second_learner_on_the_folder_is_refused(lab):
    first = lab.train(ENDLESS)
    first.advances()
    lab.train(ENDLESS).fails("another learner")
    first.advances()


def test_a_write_that_fails_is_an_error_and_leaves_the_checkpoints_whole(lab, undisturbed):
    lab.train(SHORT).succeeds()
    before = checkpoints(lab)
    limit = min(map(len, before.values())) // 2

    def leave_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    lab.train(LONGER, preexec_fn=leave_little_room).fails("File too large")
    assert checkpoints(lab) == before
    lab.train(LONGER).succeeds()
    assert lab.model == undisturbed(LONGER)


@pytest.mark.parametrize("damage", [lambda b: b[:-100], lambda b: b[:500] + b"?!?!" + b[504:]])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(lab, undisturbed, damage):
    lab.train(SHORT, "--checkpoint_every=1ms").succeeds()
    [latest] = [path for path in lab.run.glob("checkpoint*") if "previous" not in path.name]
    latest.write_bytes(damage(latest.read_bytes()))
    lab.train(LONGER).succeeds().says("the checkpoint before")
    assert lab.model == undisturbed(LONGER)


def test_the_folder_alone_resumes_a_run_and_serves_as_its_model(lab, undisturbed, kstep):
    learner = lab.train("--updates=2000", "--checkpoint_every=10ms")
    learner.advances(20)
    for model in (lab.run, lab.run / "checkpoint.kstep"):
        assert re.search(r"update \d+", kstep("evaluate", f"--model={model}", "--count=9").stderr)
    learner.kill()
    learner.wait()
    lab.start("learner", f"--run_dir={lab.run}").succeeds().says("Finished 2000 updates")
    assert lab.model == undisturbed("--updates=2000")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_continued_run_that_stops_leaves_no_model_that_looks_current(lab, ending):
    lab.train(SHORT).succeeds()
    before = lab.model
    learner = lab.train(ENDLESS)
    learner.advances(10)
    learner.send_signal(ending)
    learner.wait()
    assert not (lab.run / "model.kstep").exists()
    assert (lab.run / "model.30.kstep").read_bytes() == before


def test_a_finished_run_never_starts_again(lab):
    lab.train(SHORT).succeeds()
    before = lab.model
    (lab.run / "checkpoint.kstep").unlink()
    assert "at update 0" not in lab.train(SHORT).succeeds().log
    for path in lab.run.glob("checkpoint*"):
        path.unlink()
    lab.train(SHORT).fails("another --run_dir")
    assert lab.model == before


def test_no_other_user_can_open_the_lock(lab):
    lab.train(ENDLESS).advances()
    assert (lab.run / "learner.lock").stat().st_mode & 0o047 == 0
