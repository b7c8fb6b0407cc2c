"""A user's PyTorch module, on real workers."""

import json
import signal

import psutil
import pytest
from lab import ENDLESS, PATIENCE, ROOT, is_gone, until

FILE = ROOT / "tests/modules.py"
SMALL = f"--network={FILE}:Small"


def test_the_model_is_the_same_on_any_cluster_and_through_a_kill(lab, undisturbed):
    flags = (SMALL, "--updates=300")
    learner = lab.learner(*flags, "--checkpoint_every=20ms", "--threads=1")
    workers = [lab.actor(SMALL, "--threads=3"), lab.gradient_worker(SMALL), lab.oracle()]
    workers[1].reaches("kstep_gradient_worker_units_total", 3)
    learner.advances(10)
    pythons = psutil.Process(learner.pid).children(recursive=True)
    learner.kill()
    until(lambda: all(map(is_gone, pythons)), "its Python processes to end")
    learner.wait()
    lab.start("learner", f"--run_dir={lab.run}").fails("trains the module Small.*--network")
    assert "resuming" in lab.train(*flags, "--actors=3").succeeds().log
    assert pythons and lab.model == undisturbed(*flags)


def test_a_worker_with_other_code_or_none_is_refused(lab):
    copy, changed = lab.folder / "copy.py", lab.folder / "changed.py"
    copy.write_bytes(FILE.read_bytes().replace(b"\n", b"\r\n"))
    changed.write_text(FILE.read_text().replace("Dropout(0.1)", "Dropout(0.2)"))
    learner = lab.learner(SMALL, ENDLESS, "--allow_mixed")
    lab.actor().fails("trains the module Small.*--network")
    lab.gradient_worker(f"--network={changed}:Small").fails("code of --network differs")
    lab.actor(f"--network={copy}:Small"), lab.oracle()
    learner.advances()


def test_an_exception_ends_the_run_with_its_traceback_and_a_checkpoint(lab, kstep):
    fault = lab.folder / "fault"
    network = f"--network={FILE}:FailsLater"
    flags = (network, "--actors=2", "--checkpoint_every=1h")
    learner = lab.train(*flags, ENDLESS, env={"FAULT": str(fault)})
    learner.advances(10)
    fault.touch()
    learner.fails("^KeyError: 'my own mistake'")
    assert f'File "{FILE}"' in learner.log and "_runner.py" not in learner.log

    # Opening the model runs no code, so it needs the module again.
    evaluate = ("evaluate", f"--model={lab.run}", "--count=300", "--json")
    assert "give that module as --network" in kstep(*evaluate, check=False).stderr
    report = kstep(*evaluate, network, env={"FAULT": "/nowhere", "PATH": "/usr/bin"})
    assert int(report.stderr.split()[-1]) >= 10 and json.loads(report.stdout)["states_local"] == 300


def test_ctrl_c_saves_the_run_and_leaves_no_python_behind(lab):
    learner = lab.train(SMALL, "--actors=2", ENDLESS)
    learner.advances()
    tree = psutil.Process(learner.pid).children(recursive=True)
    learner.send_signal(signal.SIGINT)
    learner.fails("stopped and saved")
    learner.wait(PATIENCE)
    until(lambda: all(map(is_gone, tree)), "every process to end")


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ("Net", "must be FILE.py:Class"),
        ("missing.py:Net", "missing.py: no such file"),
        (f"{FILE}:WrongShape", "must return scores of shape"),
    ],
)
def test_a_mistake_gets_one_line_and_claims_no_folder(lab, network, message):
    learner = lab.train(f"--network={network}")
    learner.fails(message)
    assert learner.log.count("\n") == 1 and not (lab.run / "checkpoint.kstep").exists()
