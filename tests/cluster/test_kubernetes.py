"""deploy/kubernetes on a real node, following docs/clusters.md."""

import json
import os
import shutil
import subprocess

import pytest
from kubernetes_node import start_node
from lab import BIN, ROOT, SETTINGS, until
from sandbox import Sandbox

pytestmark = pytest.mark.skipif(
    "KSTEP_IMAGE" not in os.environ or os.getuid() != 0, reason="see make test-cluster; needs root"
)

# The node may have fewer cores than the pods ask for.
SMALL_NODE = """\
  - target: {kind: Deployment|Job}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 100m}
"""


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    image, pause = os.environ["KSTEP_IMAGE"], "kstep-pause:local"
    recipe = f'FROM {image}\nENTRYPOINT ["sleep", "infinity"]\nCMD []\n'
    subprocess.run(["docker", "build", "-t", pause, "-"], input=recipe, text=True, check=True)
    subprocess.run(["docker", "save", "-o", folder / "images.tar", image, pause], check=True)
    (folder / "volume").mkdir()
    node = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}
    volume = {
        "capacity": {"storage": "2Gi"},
        "accessModes": ["ReadWriteOnce"],
        "local": {"path": str(folder / "volume")},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [node]}},
    }
    box = Sandbox(folder)
    try:
        start_node(box, image)
        head = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "runs"}}
        box.write("volume.json", json.dumps(head | {"spec": volume}))
        box.run("""
            kubectl apply -f volume.json
            kubectl create namespace kstep
            kubectl label namespace kstep pod-security.kubernetes.io/{warn,enforce}=restricted
            openssl rand -hex 32 |
              kubectl create secret generic kstep-token --from-file=token=/dev/stdin
            """)
        yield box
    finally:
        box.close()


def apply(box, *flags, components=""):
    manifests = shutil.copytree(
        ROOT / "deploy/kubernetes", box.folder / "manifests", dirs_exist_ok=True
    )
    (manifests / "settings.flags").write_text("\n".join(flags))
    recipe = manifests / "kustomization.yaml"
    chosen = recipe.read_text().replace("components: []", f"components: [{components}]")
    recipe.write_text(chosen + SMALL_NODE)
    box.run("""
        kubectl delete job kstep-learner --ignore-not-found --cascade=foreground
        kubectl apply --validate=strict --warnings-as-errors -k manifests""")


def assert_ends_with_the_local_model(box, name):
    box.run("kubectl wait job/kstep-learner --for=condition=Complete --timeout=280s")
    flags = [f"--flagfile={box.folder}/manifests/settings.flags", f"--run_dir={box.folder}/{name}"]
    subprocess.run([BIN / "learner", *flags], check=True, capture_output=True)
    fetched = box.run("manifests/fetch.sh fetched").split()
    models = [(box.folder / path).read_bytes() for path in fetched]
    assert (box.folder / name / "model.kstep").read_bytes() in models
    return len(models)


def last_update(box):
    lines = [line for file in box.folder.glob("volume/*/metrics.jsonl") for line in open(file)]
    return json.loads(lines[-1])["update"] if lines and lines[-1].endswith("\n") else 0


def test_runs_follow_one_another_through_deleted_pods_new_settings_and_tls(box):
    apply(box, *SETTINGS, "--updates=3000", "--evaluate_every=50")
    for component in "actor", "oracle", "learner":
        target = last_update(box) + 100
        until(lambda target=target: last_update(box) >= target, "more updates")
        box.run(f"kubectl delete pod --wait=false -l app.kubernetes.io/component={component}")
    assert last_update(box) < 3000
    assert assert_ends_with_the_local_model(box, "first") == 1
    assert "resuming" in box.run("kubectl logs job/kstep-learner")

    box.run("""
        openssl req -x509 -newkey rsa:3072 -nodes -days 365 -subj /CN=kstep \
          -keyout key.pem -out cert.pem
        kubectl create secret tls kstep-tls --cert=cert.pem --key=key.pem""")
    apply(box, (ROOT / "deploy/kubernetes/settings.flags").read_text(), components="tls")
    assert assert_ends_with_the_local_model(box, "second") == 2


def test_a_mistyped_flag_fails_the_job_at_once(box):
    apply(box, "--updtes=5")
    box.run("kubectl wait job/kstep-learner --for=condition=Failed --timeout=60s")
    assert "did you mean --updates?" in box.run("kubectl logs job/kstep-learner")
