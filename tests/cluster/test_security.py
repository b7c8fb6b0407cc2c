"""Tokens and TLS."""

import os
import subprocess

import grpc
import pytest
from lab import ENDLESS, free_address

SHORT = "--updates=30"
TOKEN = "a-token-that-must-stay-secret"
KNOWN = {"KSTEP_TOKEN": TOKEN}


def call(address, method, token=None):
    """The status of a call with an empty request, from gRPC's Python client."""
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        metadata = [("authorization", f"Bearer {token}")] if token else []
        try:
            channel.unary_unary(method)(b"", metadata=metadata, timeout=30)
        except grpc.RpcError as error:
            return error.code().name
    return "OK"


def certificate(folder, name):
    """Flags to serve with a new self-signed certificate, and flags to trust it."""
    key, pem = folder / f"{name}.key", folder / f"{name}.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=kstep"
    subprocess.run([*command.split(), "-keyout", key, "-out", pem], check=True, capture_output=True)
    return [f"--tls_cert={pem}", f"--tls_key={key}"], [f"--tls_ca={pem}", "--tls_server_name=kstep"]


def test_an_address_beyond_loopback_needs_a_token(lab):
    everywhere = "--listen=0.0.0.0:0"
    for program in [
        lab.train("--actors=0", everywhere),
        lab.train("--actors=1", everywhere, f"--run_dir={lab.folder / 'other'}"),
        lab.start("oracle_service", everywhere),
        lab.oracle(everywhere, "--open_queries"),
    ]:
        program.fails("needs a token")


def test_only_the_token_lets_a_worker_in_and_it_is_never_shown(lab, undisturbed):
    file = lab.folder / "token"
    file.write_text(TOKEN + "\r\n")
    learner = lab.learner(SHORT, f"--token_file={file}", "--log_level=debug")
    strangers = [lab.actor(), lab.oracle(env={"KSTEP_TOKEN": TOKEN[:-1]})]
    for stranger in strangers:
        stranger.fails("refused by the learner.*token")
    assert call(lab.address, "/grpc.health.v1.Health/Check") == "OK"
    lab.actor("--log_level=debug", env=KNOWN)
    lab.oracle("--log_level=debug", f"--token_file={file}")
    learner.succeeds()
    assert lab.model == undisturbed(SHORT)
    for path in [*lab.folder.glob("*.log"), *(p for p in lab.run.rglob("*") if p.is_file())]:
        assert TOKEN[:-1].encode() not in path.read_bytes()


def test_a_learner_with_its_own_workers_makes_a_token_and_listens_on_loopback(lab):
    learner = lab.train("--actors=1", f"--listen={lab.address}", ENDLESS)
    learner.advances()
    lab.actor().fails("needs a token")
    for child in learner.children():
        assert child.environ()["KSTEP_TOKEN"] not in " ".join(child.cmdline()) + learner.log
    [oracle] = learner.children("oracle_service")
    [(host, port)] = [c.laddr for c in oracle.connections() if c.status == "LISTEN"]
    assert host.endswith("127.0.0.1")
    for method in ("/kstep.v1.Screening/Screen", "/kstep.v1.Oracle/Label"):
        assert call(f"127.0.0.1:{port}", method) == "UNAUTHENTICATED"


@pytest.mark.parametrize("flags, status", [([], "UNAUTHENTICATED"), (["--open_queries"], "OK")])
def test_open_queries_never_open_the_way_to_the_learner(lab, flags, status):
    address = free_address()
    lab.oracle(f"--listen={address}", *flags, env=KNOWN).says("listening")
    assert call(address, "/kstep.v1.Oracle/Label") == status
    assert call(address, "/kstep.v1.Oracle/Label", TOKEN) == "OK"
    assert call(address, "/kstep.v1.Screening/Screen") == "UNAUTHENTICATED"


def test_tls_carries_a_run_and_shuts_out_those_who_do_not_speak_it(lab, undisturbed):
    serve, trust = certificate(lab.folder, "ours")
    _, distrust = certificate(lab.folder, "other")
    learner = lab.learner(SHORT, *serve)
    learner.says("listening")
    for flags in ([], distrust, trust[:1]):
        lab.actor("--learner_timeout=100ms", *flags).fails("gave up")
    lab.actor(*trust)
    lab.oracle(*serve, *trust)
    learner.succeeds()
    assert lab.model == undisturbed(SHORT)


def test_the_learners_own_workers_use_its_tls(lab):
    serve, trust = certificate(lab.folder, "ours")
    other, _ = certificate(lab.folder, "other")
    lab.start("oracle_service", f"--listen={lab.address}", serve[0], other[1]).fails("--tls_key")
    lab.train("--actors=1", SHORT, *serve).fails("--tls_ca")
    lab.train("--actors=1", SHORT, *serve, *trust).succeeds()


def test_with_no_token_only_the_same_users_workers_join(lab, undisturbed):
    homes = [{"HOME": str(lab.folder / name)} for name in ("mine", "theirs")]
    for home in homes:
        os.mkdir(home["HOME"])
    learner = lab.learner(SHORT, env=homes[0])
    lab.actor(env=homes[1]).fails("refused by the learner.*token")
    lab.actor(env=homes[0])
    lab.oracle(env=homes[0])
    learner.succeeds()
    assert lab.model == undisturbed(SHORT)
    assert (lab.folder / "mine/.config/kstep/token").stat().st_mode & 0o077 == 0


def test_the_token_alone_encrypts_the_links(lab, root, wiretap):
    learner = lab.learner(SHORT, f"--graphs={root}/examples/graph.txt", env=KNOWN)
    learner.says("listening")
    with wiretap(lab.address) as (address, heard):
        lab.start("actor", f"--learner={address}", env={"KSTEP_TOKEN": "a mistyped token"}).fails(
            "token"
        )
        for program in ("actor", "oracle_service"):
            lab.start(program, f"--learner={address}", env=KNOWN)
        learner.succeeds()
    assert len(heard) > 100_000
    for secret in (TOKEN, "mistyped", "schedule_updates"):
        assert secret.encode() not in heard
