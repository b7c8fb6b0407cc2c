"""deploy/slurm.sh under a real Slurm, on three hosts that are network namespaces."""

import os
import shutil

import pytest
from lab import BIN, ROOT, SETTINGS, until
from sandbox import Sandbox

pytestmark = pytest.mark.skipif(
    "KSTEP_IMAGE" not in os.environ or os.getuid() != 0 or not shutil.which("slurmctld"),
    reason="see make test-cluster; needs root",
)

HOSTS = {"head": "10.202.0.1", "node1": "10.202.0.11", "node2": "10.202.0.12"}
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=head
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool-%h
SlurmdPidFile=/run/%h.pid
NodeName=node[1-2]
PartitionName=all Nodes=ALL Default=YES
"""


@pytest.fixture
def box(tmp_path):
    box = Sandbox(tmp_path)
    try:
        box.write("slurm/slurm.conf", CONFIGURATION)
        box.write("hosts", "".join(f"{address} {name}\n" for name, address in HOSTS.items()))
        box.run(f"""
            mount --bind slurm /etc/slurm && mount --bind hosts /etc/hosts && hostname head
            ip link add switch type bridge && ip link set switch up
            ip address add {HOSTS["head"]}/24 dev switch""")
        box.start("slurmctld", "slurmctld -D")
        for name in "node1", "node2":
            box.run(f"""
                ip netns add {name}
                ip link add {name} up master switch type veth peer eth0 netns {name}
                ip -n {name} address add {HOSTS[name]}/24 dev eth0
                ip -n {name} link set eth0 up && ip -n {name} link set lo up""")
            own_host = f"nsenter --net=/run/netns/{name} unshare --uts"
            box.start(name, f"{own_host} sh -c 'hostname {name}; slurmd -D'")
        until(lambda: box.run("sinfo -h -o '%D %T'", check=False) == "2 idle\n", "the nodes")
        yield box
    finally:
        box.close()


def test_a_job_that_is_cancelled_and_submitted_again_gives_the_local_model(box, undisturbed):
    flags = ["--updates=2000", "--evaluate_every=50"]
    submit = f"PATH={BIN}:$PATH sbatch --nodes=2 --output=job.log --open-mode=append"
    job = f"{ROOT}/deploy/slurm.sh --run_dir=run {' '.join([*SETTINGS, *flags])}"
    box.run(f"{submit} {job}")
    metrics = box.folder / "run/metrics.jsonl"
    until(lambda: metrics.exists() and len(metrics.read_text().splitlines()) > 3, "some updates")
    box.run("scancel --name=kstep")
    assert not (box.folder / "run/model.kstep").exists()
    box.run(f"{submit} --wait {job}")

    log = (box.folder / "job.log").read_text()
    assert "resuming" in log and HOSTS["node2"] in log
    assert (box.folder / "run/model.kstep").read_bytes() == undisturbed(*flags)
