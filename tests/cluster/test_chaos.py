"""Seeded random kills and pauses. KSTEP_FAULTS=200 runs the long trial."""

import contextlib
import os
import random
import time
from collections import Counter

import psutil
import pytest
from lab import ENDLESS, PATIENCE, is_gone, until

FAULTS = int(os.environ.get("KSTEP_FAULTS", 20))
FAULTS_PER_RUN = 10
SAVE_OFTEN = "--checkpoint_every=1ms"
KINDS = ("learner", "saving learner", "actor", "oracle_service")


class ByHand:
    """The test starts each process, and starts it again when it has been killed."""

    def __init__(self, lab):
        self.updates = ENDLESS
        self.starts = self.plan(lab)
        self.programs = [start() for start in self.starts]

    def plan(self, lab):
        return [lambda: lab.learner(self.updates, SAVE_OFTEN), *[lab.actor, lab.oracle] * 2]

    def processes(self):
        return [psutil.Process(program.pid) for program in self.programs if program.poll() is None]

    def mend(self, killed):
        for i, program in enumerate(self.programs):
            if program.pid == killed.pid:
                program.wait()
                self.programs[i] = self.starts[i]()


class Supervised(ByHand):
    """The learner looks after its own workers."""

    def plan(self, lab):
        return [lambda: lab.train("--actors=2", self.updates, SAVE_OFTEN)]

    def processes(self):
        return super().processes() + self.programs[0].children()


def is_saving(lab):
    return any(lab.run.glob("checkpoint.next*"))


def pause_within_a_save(lab, learner):
    while not is_gone(learner):
        if is_saving(lab):
            learner.suspend()
            until(lambda: learner.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))
            if is_saving(lab):
                return
            learner.resume()


@pytest.mark.parametrize("seed", range(max(2, FAULTS // FAULTS_PER_RUN)))
def test_the_model_is_the_same_whatever_dies(lab, undisturbed, seed):
    rng = random.Random(seed)
    cluster = (ByHand, Supervised)[seed % 2](lab)
    seen, faults = set(), Counter()
    for _ in range(FAULTS_PER_RUN):
        cluster.programs[0].advances(rng.randint(1, 8))
        kind, fault = rng.choice(KINDS), rng.choice(["kill", "kill", "pause"])
        name = kind.split()[-1]
        victim = rng.choice(until(lambda n=name: [p for p in cluster.processes() if p.name() == n]))
        seen.update(cluster.processes())
        if kind == "saving learner":
            pause_within_a_save(lab, victim)
        if fault == "kill":
            victim.kill()
            until(lambda victim=victim: is_gone(victim))
            cluster.mend(victim)
        else:
            victim.suspend()
            time.sleep(rng.uniform(0, 0.4))
            with contextlib.suppress(psutil.NoSuchProcess):
                victim.resume()
        faults[f"{fault} {kind}"] += 1
    print(dict(faults))

    # The number of updates is no setting, so the run can now be given an end.
    seen.update(cluster.processes())
    cluster.programs[0].advances()
    cluster.programs[0].terminate()
    reached = int(cluster.programs[0].says(r"[Ss]topped.* update (\d+)")[1])
    cluster.programs[0].wait(PATIENCE)
    cluster.updates = f"--updates={(reached // 200 + 2) * 200}"
    cluster.programs[0] = cluster.starts[0]()
    for program in cluster.programs:
        assert program.wait(PATIENCE) == 0, program.log
    until(lambda: all(map(is_gone, seen)), "every process to end")
    assert not is_saving(lab)
    assert lab.model == undisturbed(cluster.updates)
