"""deploy/kubernetes against a real API server. There is no node, so no pod runs."""

import json
import os
import shutil
import subprocess

import pytest
from lab import BIN, ROOT, free_address, until

TOOLS = ("etcd", "kube-apiserver", "kubectl")
pytestmark = pytest.mark.skipif(
    "KSTEP_IMAGE" not in os.environ or not all(map(shutil.which, TOOLS)),
    reason="see make test-cluster",
)


@pytest.fixture
def kubectl(tmp_path):
    store, peers, api = free_address(), free_address(), free_address()
    token, key = os.urandom(16).hex(), tmp_path / "accounts.key"
    (tmp_path / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True)
    commands = [
        f"etcd --listen-client-urls=http://{store} --advertise-client-urls=http://{store} "
        f"--listen-peer-urls=http://{peers} --log-level=error",
        f"kube-apiserver --etcd-servers=http://{store} --bind-address=127.0.0.1 "
        f"--advertise-address=127.0.0.1 --endpoint-reconciler-type=none "
        f"--secure-port={api.split(':')[1]} --cert-dir=. --token-auth-file=tokens.csv "
        "--authorization-mode=RBAC --service-cluster-ip-range=10.96.0.0/24 "
        "--service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key "
        "--service-account-issuer=https://localhost",
    ]
    servers = [subprocess.Popen(command.split(), cwd=tmp_path) for command in commands]

    def run(*arguments):
        flags = [f"--server=https://{api}", f"--token={token}", f"--cache-dir={tmp_path}/cache",
                 f"--certificate-authority={tmp_path}/apiserver.crt", "--kubeconfig=/dev/null",
                 "--warnings-as-errors"]  # fmt: skip
        return subprocess.run(["kubectl", *flags, *arguments], capture_output=True, text=True)

    try:
        until(lambda: run("get", "--raw=/readyz").returncode == 0, "the API server")
        yield run
    finally:
        for server in servers:
            server.kill()
            server.wait()


def test_the_manifests_are_accepted_under_the_restricted_policy(kubectl):
    for command in [
        "create namespace kstep",
        "label namespace kstep pod-security.kubernetes.io/warn=restricted",
    ]:
        assert kubectl(*command.split()).returncode == 0
    applied = kubectl("-n", "kstep", "apply", "--validate=strict", "-k", ROOT / "deploy/kubernetes")
    assert applied.returncode == 0, applied.stderr

    def items(kinds):
        return json.loads(kubectl("-n", "kstep", "get", kinds, "-o", "json").stdout)["items"]

    pods = [item["spec"]["template"] for item in items("deployments,jobs")]
    assert len(pods) == 4
    for service in items("services"):
        selector = service["spec"]["selector"].items()
        [pod] = [pod for pod in pods if selector <= pod["metadata"]["labels"].items()]
        port = service["spec"]["ports"][0]["targetPort"]
        assert f"--listen=0.0.0.0:{port}" in pod["spec"]["containers"][0]["command"]
    for pod in pods:
        program, *flags = pod["spec"]["containers"][0]["command"]
        known = subprocess.run([BIN / program, "--help"], capture_output=True, text=True).stdout
        assert [flag for flag in flags if f"  {flag.split('=')[0]}=" not in known] == []
