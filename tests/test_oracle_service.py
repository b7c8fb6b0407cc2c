"""oracle_service as a real process, with real clients."""

import json
import os
import queue
import re
import shutil
import signal
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from google.protobuf import json_format

from kstep.v1 import oracle_pb2 as pb

SQUARE = pb.Query(
    graph=pb.Graph(vertices=4, u=[0, 1, 2, 3], v=[1, 2, 3, 0]), sides=[0, 0, 1, 1], k=2
)
LIGHT = pb.LabelRequest(queries=[SQUARE])
SANITIZED = "ASAN_OPTIONS" in os.environ


class Service:
    def __init__(self, program, *flags, token=""):
        self.process = subprocess.Popen(
            [program, "--listen=127.0.0.1:0", *flags],
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "KSTEP_TOKEN": token},
        )
        self.address = re.search(r"listening on (\S+)", self.process.stderr.readline())[1]
        self.channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])
        coding = pb.LabelRequest.SerializeToString, pb.LabelResponse.FromString
        self.label = self.channel.unary_unary("/kstep.v1.Oracle/Label", *coding)
        self.stream = self.channel.stream_stream("/kstep.v1.Oracle/LabelStream", *coding)

    def running_threads(self):
        """The fewest seen in a few looks, so that only those that search are counted."""
        counts = []
        for _ in range(3):
            ps = Path(f"/proc/{self.process.pid}/task").glob("*/stat")
            try:
                counts.append(sum(") R " in stat.read_text() for stat in ps))
            except OSError:
                return None
            time.sleep(0.01)
        return min(counts)

    def wait_for_searches(self, count):
        deadline = time.monotonic() + 10
        while self.running_threads() != count:
            assert time.monotonic() < deadline

    def megabytes(self, field="VmRSS"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024


@pytest.fixture
def start(bin_dir):
    services = []

    def start(*flags, **options):
        services.append(Service(bin_dir / "oracle_service", *flags, **options))
        return services[-1]

    yield start
    for service in services:
        service.channel.close()
        with service.process:
            service.process.kill()


@pytest.fixture(scope="module")
def draw(kstep):
    def draw(*flags):
        lines = kstep("sample", *flags).stdout.splitlines()
        return [json_format.Parse(line, pb.Query()) for line in lines]

    return draw


@pytest.fixture(scope="module")
def endless(draw):
    (query,) = draw("--count=1", "--nodes=300", "--p=0.5")
    query.k = 40
    return pb.LabelRequest(queries=[query])


def failure(call):
    with pytest.raises(grpc.RpcError) as error:
        call()
    return error.value.code().name, error.value.details()


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="needs grpcurl")
def test_grpcurl_needs_no_proto_file(start):
    address = start().address

    def grpcurl(*arguments, data="{}"):
        command = ["grpcurl", "-plaintext", "-d", data, address, *arguments]
        return json.loads(subprocess.check_output(command))

    assert grpcurl("grpc.health.v1.Health/Check") == {"status": "SERVING"}
    for method in ("Label", "LabelStream"):
        answer = grpcurl(f"kstep.v1.Oracle/{method}", data=json_format.MessageToJson(LIGHT))
        assert json_format.ParseDict(answer, pb.LabelResponse()).labels[0].first_moves == [
            0,
            1,
            2,
            3,
        ]


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="needs grpcurl")
def test_grpcurl_labels_and_solves_a_qubo_with_the_token(start):
    address = start("--query_time_limit=2s", token="0123456789abcdef").address
    token = ["-H", "authorization: Bearer 0123456789abcdef"]

    def grpcurl(method, data, flags=token):
        command = ["grpcurl", "-plaintext", *flags, "-d", json.dumps(data), address, method]
        result = subprocess.run(command, capture_output=True, text=True)
        return json.loads(result.stdout) if result.returncode == 0 else result.stderr

    # 10 − x0 − 2 x1 − 3 x2 + 5 x1 x2
    qubo = {"problem": "QUBO", "vertices": 3, "u": [1], "v": [2], "weights": [5]}
    qubo |= {"linear": [-1, -2, -3], "offset": 10}
    query = {"graph": qubo, "sides": [False, True, False], "k": 2}
    labels = json_format.ParseDict(
        grpcurl("kstep.v1.Oracle/Label", {"queries": [query]}), pb.LabelResponse()
    ).labels
    assert (labels[0].improvement, labels[0].first_moves) == (1, [0, 1, 2])
    solve = "kstep.v1.Solver/Solve"
    answer = grpcurl(solve, {"graph": qubo, "samples": 2})
    assert (answer["objective"], answer["values"], answer["ended_by"]) == (6, [1, 0, 1], "optimal")
    assert [sample["objective"] for sample in answer["samples"]] == [6, 7]
    assert grpcurl(solve, {"graph": qubo, "fixed": {"1": 1}})["values"] == [1, 1, 0]
    assert grpcurl(solve, {"graph": qubo | {"problem": "ISING"}})["values"] == [1, -1, 1]
    assert "Unauthenticated" in grpcurl(solve, {"graph": qubo}, flags=[])
    assert "time_limit" in grpcurl(solve, {"graph": qubo, "time_limit": 60})


def test_a_solve_stops_when_its_caller_leaves(start, endless):
    service = start("--query_threads=1")
    # A SolveRequest: its graph lies where a Query's does, and field 2 is the time limit.
    request = pb.Query(graph=endless.queries[0].graph).SerializeToString()
    request += b"\x11" + struct.pack("<d", 50)
    call = service.channel.unary_unary("/kstep.v1.Solver/Solve").future(request)
    service.wait_for_searches(1)
    call.cancel()
    service.wait_for_searches(0)


def wide(vertices, k):
    """A request of about a byte for each vertex."""
    graph = pb.Graph(vertices=vertices, u=[0], v=[1])
    return pb.LabelRequest(queries=[pb.Query(graph=graph, sides=[False] * vertices, k=k)])


def test_calls_wait_for_memory_or_are_refused_if_they_could_never_fit(start):
    service = start("--query_memory_mib=256", "--query_threads=8")
    idle = service.megabytes("VmHWM")
    calls = [service.label.future(wide(1_000_000, k)) for k in (3, 64) * 6]
    assert [call.result().labels[0].improvement for call in calls] == [1] * 12
    code, message = failure(lambda: service.label(wide(8_000_000, 3)))
    assert code == "RESOURCE_EXHAUSTED" and "--query_memory_mib" in message
    empty = service.channel.unary_unary("/kstep.v1.Oracle/Label")
    assert "limit of 1000000" in failure(lambda: empty(b"\x0a\x00" * 20_000_000))[1]
    assert service.megabytes("VmHWM") < idle + 256 or SANITIZED


def test_health_knows_its_services_and_says_when_it_is_shutting_down(start, endless):
    service = start()
    check = service.channel.unary_unary("/grpc.health.v1.Health/Check")
    serving, not_serving = b"\x08\x01", b"\x08\x02"
    assert check(b"") == check(b"\x0a\x0fkstep.v1.Solver") == serving
    assert failure(lambda: check(b"\x0a\x03who"))[0] == "NOT_FOUND"
    heavy = service.label.future(endless)
    service.wait_for_searches(1)
    service.process.send_signal(signal.SIGTERM)
    while (answer := check(b"")) == serving:
        pass
    assert answer == not_serving
    heavy.cancel()


def test_the_cpp_example(start, bin_dir):
    output = subprocess.check_output([bin_dir.parent / "tests/example_client", start().address])
    assert output == b"improvement: 2\n"


def test_a_stream_answers_in_order_and_ends_at_its_first_error(start, draw):
    service = start("--query_threads=4")
    queries = draw("--count=200", "--nodes=5..100", "--k=5")
    requests = queue.SimpleQueue()
    for query in queries:
        requests.put(pb.LabelRequest(queries=[query]))
    requests.put(pb.LabelRequest(queries=[SQUARE, pb.Query(graph=SQUARE.graph)]))
    responses = service.stream(iter(requests.get, None), timeout=30)
    assert [next(responses).labels[0] for _ in queries] == [query.label for query in queries]
    code, message = failure(lambda: next(responses))
    assert (code, message[:29]) == ("INVALID_ARGUMENT", "request 200: queries[1].sides")
    requests.put(None)


@pytest.mark.parametrize("streaming", [False, True])
def test_one_call_takes_every_thread_holds_up_no_other_and_stops_when_left(
    start, endless, streaming
):
    service = start("--query_threads=3")
    if streaming:
        heavy = service.stream(iter([endless] * 5))
    else:
        heavy = service.label.future(pb.LabelRequest(queries=list(endless.queries) * 5))
    service.wait_for_searches(3)
    assert service.label(LIGHT, timeout=5).labels[0].improvement == 2
    heavy.cancel()
    service.wait_for_searches(0)


def test_a_search_stops_at_either_deadline(start, endless):
    service = start()
    assert failure(lambda: service.label(endless, timeout=0.2))[0] == "DEADLINE_EXCEEDED"
    service.wait_for_searches(0)
    code, message = failure(lambda: start("--query_time_limit=50ms").label(endless))
    assert code == "DEADLINE_EXCEEDED"
    assert "--query_time_limit=50ms" in message


def test_calls_past_the_limit_are_refused(start, endless):
    service = start("--max_calls=1")
    heavy = service.label.future(endless)
    service.wait_for_searches(1)
    code, message = failure(lambda: service.label(LIGHT))
    assert code == "RESOURCE_EXHAUSTED"
    assert "--max_calls=1" in message
    heavy.cancel()
    service.wait_for_searches(0)
    assert service.label(LIGHT).labels


def test_bytes_that_are_no_request_are_refused(start):
    raw = start().channel.unary_unary("/kstep.v1.Oracle/Label")
    assert failure(lambda: raw(b"\xff\xff"))[0] == "INVALID_ARGUMENT"


def test_a_token_guards_queries_unless_they_are_open(start):
    token = "0123456789abcdef"
    service = start(token=token)
    assert failure(lambda: service.label(LIGHT))[0] == "UNAUTHENTICATED"
    assert failure(lambda: list(service.stream(iter([LIGHT]))))[0] == "UNAUTHENTICATED"
    assert service.label(LIGHT, metadata=[("authorization", f"Bearer {token}")]).labels
    assert start("--open_queries", token=token).label(LIGHT).labels


def test_sigterm_finishes_the_calls_in_hand(start, draw):
    service = start("--query_threads=1")
    (query,) = draw("--count=1", "--nodes=100", "--k=8", "--kind=local")
    begin = time.monotonic()
    service.label(pb.LabelRequest(queries=[query] * 10))
    count = int(20 / (time.monotonic() - begin)) + 1  # About two seconds' worth.
    requests = queue.SimpleQueue()
    idle = service.stream(iter(requests.get, None))
    call = service.label.future(
        pb.LabelRequest(graph=query.graph, queries=[pb.Query(sides=query.sides, k=8)] * count)
    )
    service.wait_for_searches(1)
    service.process.send_signal(signal.SIGTERM)
    assert list(call.result().labels) == [query.label] * count
    assert service.process.wait(10) == 0
    assert idle.code() != grpc.StatusCode.OK
    requests.put(None)


def test_many_mixed_clients_get_right_answers_in_flat_memory(start, draw, endless):
    seconds = float(os.environ.get("KSTEP_SOAK_SECONDS", 4))
    service = start()
    queries = draw("--count=500", "--nodes=5..60", "--weights=unit,gaussian", "--k=4")

    def client(number, end):
        batch = queries[number :: (500, 50, 5)[number % 3]]
        request, expected = pb.LabelRequest(queries=batch), [query.label for query in batch]
        while time.monotonic() < end:
            if number == 0:
                assert (
                    failure(lambda: service.label(endless, timeout=0.1))[0] == "DEADLINE_EXCEEDED"
                )
            elif number % 8 == 1:
                bad = pb.LabelRequest(queries=[*batch, pb.Query()])
                assert (
                    failure(lambda bad=bad: list(service.stream(iter([bad]))))[0]
                    == "INVALID_ARGUMENT"
                )
            elif number % 2:
                answers = [list(each.labels) for each in service.stream(iter([request] * 3))]
                assert answers == [expected] * 3
            else:
                assert list(service.label(request).labels) == expected

    sizes = []
    with ThreadPoolExecutor(64) as pool:
        for _ in range(4):
            list(pool.map(client, range(64), [time.monotonic() + seconds / 4] * 64))
            sizes.append(service.megabytes())
    print("megabytes:", sizes)
    assert SANITIZED or sizes[-1] < 1.5 * sizes[1]  # AddressSanitizer holds on to memory.
