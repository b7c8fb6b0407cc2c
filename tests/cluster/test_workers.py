"""Workers that join, leave, hang and crash."""

import os
import shutil
import signal
import time

import psutil
import pytest
from lab import BIN, ENDLESS, free_address, is_gone, until

SHORT = "--updates=30"


def test_workers_may_start_before_the_learner_and_exit_0_when_it_is_done(lab, undisturbed):
    workers = [lab.actor(), lab.actor("--threads=3"), lab.oracle(), lab.oracle()]
    for worker in workers:
        worker.says("waiting for the learner")
    lab.learner(SHORT).succeeds()
    for worker in workers:
        worker.succeeds()
    assert lab.model == undisturbed(SHORT)


def test_a_learner_says_whom_it_waits_for(lab, undisturbed):
    learner = lab.learner(SHORT)
    lab.actor()
    learner.says(f"waiting for (an actor and )?an oracle to join at {lab.address}")
    lab.oracle()
    learner.succeeds()
    assert lab.model == undisturbed(SHORT)


def test_an_actor_told_of_an_oracle_outlasts_its_absence(lab):
    address = free_address()
    learner, actor = lab.learner(ENDLESS), lab.actor(f"--oracle={address}")
    lab.oracle()
    actor.reaches("kstep_actor_failures_total", 12)
    oracle = lab.oracle(f"--listen={address}")
    learner.advances()
    assert oracle.metric("kstep_oracle_units_total") > 0


def test_workers_give_up_after_the_learner_timeout(lab):
    for worker in [lab.actor("--learner_timeout=300ms"), lab.oracle("--learner_timeout=300ms")]:
        worker.fails(f"gave up on the learner at {lab.address}")


def test_a_signal_ends_a_worker_cleanly(lab):
    workers = [lab.actor(), lab.oracle()]
    lab.learner(ENDLESS).advances()
    for worker in workers:
        worker.terminate()
        worker.succeeds()


@pytest.mark.parametrize("kind", ["actor", "oracle"])
@pytest.mark.parametrize("fault, limit", [(signal.SIGKILL, 1), (signal.SIGSTOP, 10)])
def test_updates_flow_again_after_a_fault(lab, kind, fault, limit):
    learner = lab.learner(ENDLESS)
    workers = {"actor": lab.actor(), "oracle": lab.oracle()}
    learner.advances()
    getattr(lab, kind)().reaches(f"kstep_{kind}_units_total", 1)
    start = time.monotonic()
    workers[kind].send_signal(fault)
    learner.advances(10)  # More than can have been in flight.
    seconds = time.monotonic() - start
    print(f"{kind}, {fault.name}: ten more updates after {seconds:.2f} s")
    assert seconds < limit


def test_a_hung_child_is_replaced_while_an_idle_one_keeps_its_connection(lab):
    learner = lab.train("--actors=1", ENDLESS)
    learner.advances()
    [actor], [oracle] = learner.children("actor"), learner.children("oracle_service")
    actor.suspend()
    learner.says("actor 1 does not answer")
    learner.advances()
    assert is_gone(actor)
    assert learner.children("oracle_service") == [oracle]


def test_a_child_that_keeps_dying_ends_the_run(lab):
    folder = lab.folder / "bin"
    folder.mkdir()
    shutil.copy(BIN / "learner", folder)
    (folder / "oracle_service").symlink_to(BIN / "oracle_service")
    lab.train("--actors=1", SHORT, program=folder / "learner").fails("cannot start actor 1")
    (folder / "actor").symlink_to(shutil.which("false"))
    lab.train("--actors=1", SHORT, program=folder / "learner").fails("actor 1 keeps dying")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_child_outlives_the_learner(lab, ending):
    learner = lab.train("--actors=2", ENDLESS)
    learner.advances()
    children = learner.children()
    assert len(children) == 3
    children[0].suspend()
    learner.send_signal(ending)
    until(lambda: all(map(is_gone, children)), "the children to end")


def test_a_port_in_use_is_an_error(lab):
    lab.start("oracle_service", f"--listen={lab.address}").says("listening")
    lab.learner(SHORT).fails("port is in use")


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="AddressSanitizer holds on to memory")
def test_64_actors_give_the_same_model_in_bounded_memory(lab, undisturbed):
    flags = ("--units=32", "--updates=120")
    learner = lab.learner(*flags)
    actors = [lab.actor() for _ in range(64)]
    learner.reaches("kstep_learner_actors", 64)
    lab.oracle()
    sizes = []
    for updates in (30, 110):
        learner.reaches("kstep_learner_updates_total", updates)
        sizes.append(psutil.Process(learner.pid).memory_info().rss >> 20)
    learner.succeeds()
    for actor in actors:
        actor.succeeds()
    print(f"the learner's memory at updates 30 and 110: {sizes} MiB")
    assert sizes[1] < min(sizes[0] + 32, 1024)
    assert lab.model == undisturbed(*flags)


def test_names_are_looked_up_by_the_systems_resolver(lab, undisturbed):
    # getaddrinfo knows this spelling of 127.0.0.1, and c-ares does not.
    named = lab.address.replace("127.0.0.1", "0x7f000001")
    learner = lab.learner("--updates=5")
    for program in "actor", "oracle_service":
        lab.start(program, f"--learner={named}")
    learner.succeeds()
    assert lab.model == undisturbed("--updates=5")
