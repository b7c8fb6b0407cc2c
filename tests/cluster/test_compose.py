"""deploy/compose.yaml on a real Docker engine, with the image that `make test-cluster` builds."""

import json
import os
import shutil
import subprocess
import time

import grpc
import pytest
from lab import BIN, ENDLESS, PATIENCE, ROOT, SETTINGS, free_address, until

pytestmark = pytest.mark.skipif("KSTEP_IMAGE" not in os.environ, reason="see make test-cluster")

HAS_PLUGIN = (
    subprocess.run("docker compose version", shell=True, capture_output=True).returncode == 0
)
COMPOSE_2 = "docker compose" if HAS_PLUGIN else "docker-compose"
COMPOSE_1 = "/usr/bin/docker-compose"
SCRAPE = r"exec 3<>/dev/tcp/127.0.0.1/9090; printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3; cat <&3"


def docker(*arguments, check=True):
    result = subprocess.run(["docker", *arguments], capture_output=True, text=True, timeout=120)
    assert not check or result.returncode == 0, result.stderr
    return result.stdout


def inspect(container):
    return json.loads(docker("inspect", container))[0]


def metric(container, name):
    lines = docker("exec", container, "bash", "-c", SCRAPE, check=False).splitlines()
    return next((float(line.split()[1]) for line in lines if line.startswith(name + " ")), 0)


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.compose = COMPOSE_2
        self.files = ["-f", ROOT / "deploy/compose.yaml"]
        self.name = f"kstep-test-{os.getpid()}"
        self.query_address = free_address()
        self.env = os.environ | {
            "COMPOSE_PROJECT_NAME": self.name,
            "KSTEP_RUNS": str(folder / "runs"),
            "KSTEP_FLAGS": str(folder / "settings.flags"),
            "KSTEP_QUERY_PORT": self.query_address.split(":")[1],
        }
        self.set(*SETTINGS)

    def set(self, *flags):
        (self.folder / "settings.flags").write_text("\n".join(flags))

    def __call__(self, *arguments):
        command = [*self.compose.split(), *self.files, *arguments]
        subprocess.run(command, env=self.env, check=True, timeout=3 * PATIENCE)

    def scale(self, actors, oracles, gradient_workers=0):
        counts = {"actor": actors, "oracle": oracles, "gradient": gradient_workers}
        scales = [f"--scale={service}={count}" for service, count in counts.items()]
        self("up", "--detach", "--no-build", "--no-recreate", *scales)

    def containers(self, service):
        labels = [f"project={self.name}", f"service={service}"]
        filters = [f"--filter=label=com.docker.compose.{label}" for label in labels]
        return docker("ps", "--all", "--quiet", *filters).split()

    def advance(self, updates=10):
        [learner] = self.containers("learner")
        target = metric(learner, "kstep_learner_updates_total") + updates
        until(lambda: metric(learner, "kstep_learner_updates_total") >= target, "more updates")

    def assert_same_model_as_a_local_run(self):
        flags = [f"--flagfile={self.folder}/settings.flags", f"--run_dir={self.folder}/local"]
        subprocess.run([BIN / "learner", "--actors=1", *flags], check=True, capture_output=True)
        model = (self.folder / "runs/cluster/model.kstep").read_bytes()
        assert model == (self.folder / "local/model.kstep").read_bytes()


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    project("--profile=query", "down", "--volumes", "--timeout=1")


@pytest.mark.parametrize("compose", [COMPOSE_2, COMPOSE_1])
def test_up_trains_the_default_settings_and_ends_by_itself(project, compose):
    if not shutil.which(compose.split()[0]):
        pytest.skip(f"{compose} is not installed")
    project.compose = compose
    project.set((ROOT / "deploy/settings.flags").read_text())
    project("up", "--no-build", "--scale", "actor=4")
    containers = [c for kind in ("learner", "actor", "oracle") for c in project.containers(kind)]
    assert [inspect(c)["State"]["ExitCode"] for c in containers] == [0] * 6
    assert {inspect(c)["Config"]["User"] for c in containers} == {"1000:1000"}
    project.assert_same_model_as_a_local_run()


@pytest.mark.parametrize("flag, status", [("--updates=20", 0), ("--no_such_flag", 2)])
def test_the_wrapper_exits_with_the_learners_status(project, flag, status):
    project.set(*SETTINGS, flag)
    env = project.env | {"COMPOSE": COMPOSE_2, "KSTEP_BUILD": "--no-build"}
    wrapper = subprocess.run([ROOT / "deploy/cluster.sh", "2"], env=env, timeout=PATIENCE)
    assert wrapper.returncode == status
    assert project.containers("actor") == []


def test_the_query_profile_answers_on_the_hosts_loopback_and_is_healthy(project):
    project("--profile=query", "up", "--detach", "--no-build", "query")
    [query] = project.containers("query")
    until(lambda: inspect(query)["State"]["Health"]["Status"] == "healthy")
    assert inspect(query)["NetworkSettings"]["Ports"]["7071/tcp"][0]["HostIp"] == "127.0.0.1"
    with grpc.insecure_channel(project.query_address) as channel:
        assert channel.unary_unary("/kstep.v1.Oracle/Label")(b"", timeout=10) == b""
    qubo = {
        "problem": "QUBO",
        "vertices": 2,
        "u": [0],
        "v": [1],
        "weights": [3],
        "linear": [-1, -2],
    }

    def grpcurl(method, data):
        command = ["grpcurl", "-plaintext", "-d", json.dumps(data), project.query_address, method]
        return json.loads(subprocess.check_output(command))

    assert grpcurl("kstep.v1.Solver/Solve", {"graph": qubo})["values"] == [0, 1]
    query = {"graph": qubo, "sides": [True, False], "k": 2}
    assert grpcurl("kstep.v1.Oracle/Label", {"queries": [query]})["labels"][0]["improvement"] == 1


def test_the_model_survives_kills_pauses_disconnections_and_scaling(project):
    flags = [*SETTINGS, "--checkpoint_every=200ms"]
    project.set(*flags, ENDLESS)
    project.scale(actors=2, oracles=2, gradient_workers=1)
    [learner] = project.containers("learner")
    docker("update", "--cpus=0.1", learner)  # Keeps the run short enough to repeat.
    network = f"{project.name}_default"
    for service in ("actor", "oracle", "gradient", "learner"):
        victim = project.containers(service)[0]
        for fault, cure in [
            (["kill"], ["start"]),
            (["pause"], ["unpause"]),
            (
                ["network", "disconnect", network],
                ["network", "connect", f"--alias={service}", network],
            ),
        ]:
            project.advance()
            docker(*fault, victim)
            # A learner stays away until its workers have given up on the connection.
            time.sleep(8 * (fault != ["kill"])) if victim == learner else project.advance()
            docker(*cure, victim)
    for actors, oracles in [(5, 3), (1, 1)]:
        project.scale(actors, oracles)
        until(lambda a=actors: metric(learner, "kstep_learner_actors") == a, "the actors")
        until(lambda o=oracles: metric(learner, "kstep_learner_oracles") == o, "the oracles")
        project.advance()

    # The number of updates is no setting, so the run can now be given an end.
    docker("update", "--cpus=1", learner)
    docker("stop", learner)
    last = json.loads((project.folder / "runs/cluster/metrics.jsonl").read_text().splitlines()[-1])
    project.set(*flags, f"--updates={last['update'] * 3 // 2}")
    docker("start", learner)
    for service in ("learner", "actor", "oracle"):
        assert docker("wait", *project.containers(service)).split() == ["0"]
    project.assert_same_model_as_a_local_run()


def test_actors_given_one_name_for_the_oracles_find_new_ones(project):
    """As on Kubernetes, where the name is a headless Service's."""
    command = "actor --learner=learner:7070 --oracle=oracle:7071 --token_file=/secrets/token"
    override = project.folder / "override.yaml"
    override.write_text(json.dumps({"services": {"actor": {"command": command}}}))
    project.files += ["-f", override]
    project.set(*SETTINGS, ENDLESS)
    project.scale(actors=1, oracles=1)
    project.advance()
    [first] = project.containers("oracle")
    project.scale(actors=1, oracles=2)
    [second] = set(project.containers("oracle")) - {first}
    until(lambda: metric(second, "kstep_oracle_units_total") > 0, "work for the new oracle")
    for fault in ("pause", "unpause", "kill"):
        docker(fault, first)
        project.advance()


@pytest.mark.skipif("KSTEP_PYTHON_IMAGE" not in os.environ, reason="see make test-cluster")
def test_a_module_gives_the_same_model_with_any_number_of_containers(project):
    project.set("--updates=150", "--units=4", "--unit_labels=4", "--validation_states=50")
    models = []
    for name, counts in (("few", ["1", "1", "0"]), ("many", ["2", "1", "2"])):
        env = project.env | {"COMPOSE": COMPOSE_2, "KSTEP_BUILD": "--no-build", "KSTEP_RUN": name}
        env["KSTEP_NETWORK"] = "python/examples/message_passing.py:MessagePassing"
        subprocess.run([ROOT / "deploy/cluster.sh", *counts], env=env, check=True, timeout=300)
        models.append((project.folder / "runs" / name / "model.kstep").read_bytes())
    last = json.loads((project.folder / "runs/many/metrics.jsonl").read_text().splitlines()[-1])
    assert last["gradient_workers"] == 2 and models[0] == models[1]
