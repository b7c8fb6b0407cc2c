"""A whole Kubernetes cluster of one node, from its own programs, inside a Sandbox."""

import json
import os

from lab import until

NODE, DNS = "10.200.0.1", "10.200.0.53"
KERNEL_SETTINGS = "{vm/{overcommit_memory,panic_on_oom},kernel/{panic,panic_on_oops}}"


def start_node(box, image):
    """Afterwards, kubectl in the sandbox works, and pods can run `image` as kstep:local."""
    box.run(f"""
        ip link add uplink type bridge && ip link set uplink up
        ip address add {NODE}/24 dev uplink && ip address add {DNS}/24 dev uplink
        ip route add default dev uplink
        sysctl -q net.ipv4.ip_forward=1
        hostname node
        # The kubelet would change the host's kernel settings, and leave files in its folders.
        for name in {KERNEL_SETTINGS}; do
          cat /proc/sys/$name > ${{name##*/}} && mount --bind ${{name##*/}} /proc/sys/$name
        done
        for folder in /var/lib /var/log ~; do mount -t tmpfs none $folder; done
        mount --make-rshared /""")
    _start_control_plane(box)
    _start_containerd(box, image)
    _start_kubelet(box)


def _start_control_plane(box):
    token = os.urandom(16).hex()
    box.write("tokens.csv", f"{token},admin,1,system:masters\n")
    box.run(f"""
        openssl genrsa -out accounts.key 2048
        kubectl config set-cluster test --server=https://{NODE}:6443 \\
          --certificate-authority={box.folder}/apiserver.crt
        kubectl config set-credentials admin --token={token}
        kubectl config set-context test --cluster=test --user=admin --namespace=kstep
        kubectl config use-context test""")
    box.start("etcd", "etcd --data-dir=/var/lib/etcd --log-level=error")
    box.start(
        "apiserver",
        f"kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address={NODE} "
        "--cert-dir=. --token-auth-file=tokens.csv --authorization-mode=RBAC --watch-cache=false "
        "--service-cluster-ip-range=10.96.0.0/24 --kubelet-preferred-address-types=InternalIP "
        "--service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key "
        "--service-account-issuer=https://localhost",
    )
    until(lambda: box.run("kubectl get --raw=/readyz", check=False) == "ok", "the API server")
    for name in "kube-controller-manager", "kube-scheduler":
        box.start(name, f"{name} --kubeconfig ~/.kube/config --leader-elect=false")


def _start_containerd(box, image):
    box.write(
        "containerd.toml",
        f"""version = 2
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "docker.io/library/kstep-pause:local"
        restrict_oom_score_adj = true
        cni = {{bin_dir = "/usr/lib/cni", conf_dir = "{box.folder}/cni"}}""",
    )
    bridge = {"type": "bridge", "bridge": "pods", "isDefaultGateway": True,
              "ipam": {"type": "host-local", "subnet": "10.201.0.0/24"}}  # fmt: skip
    network = {"cniVersion": "0.4.0", "name": "pods", "plugins": [bridge]}
    box.write("cni/pods.conflist", json.dumps(network))
    box.start("containerd", "containerd --config=containerd.toml")
    box.run("ctr --connect-timeout=30s -n k8s.io images import images.tar")
    box.run(f"ctr -n k8s.io images tag docker.io/library/{image} docker.io/library/kstep:local")


def _start_kubelet(box):
    kubelet = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
        "clusterDNS": [DNS],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "failSwapOn": False,
        "failCgroupV1": False,
    }
    box.write("kubelet.json", json.dumps(kubelet))
    box.write("Corefile", f". {{\n bind {DNS}\n kubernetes cluster.local {{\n"
              f"  kubeconfig {os.path.expanduser('~/.kube/config')} test\n }}\n}}\n")  # fmt: skip
    access = "--kubeconfig ~/.kube/config"
    box.start("kubelet", f"kubelet --config=kubelet.json {access} --node-ip={NODE}")
    box.start("kube-proxy", f"kube-proxy {access} --proxy-mode=iptables --conntrack-max-per-core=0")
    box.start("coredns", "coredns -conf Corefile")
    until(lambda: " Ready" in box.run("kubectl get nodes"), "the node")
