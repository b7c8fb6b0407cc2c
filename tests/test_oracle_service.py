"""oracle_service as a real process, with real clients."""

import json
import os
import queue
import re
import shutil
import signal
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

    def megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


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


def test_the_cpp_example(start, bin_dir):
    output = subprocess.check_output([bin_dir.parent / "tests/example_client", start().address])
    assert output.startswith(b"improvement: 2 ")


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
    assert sizes[-1] < 1.5 * sizes[1]
