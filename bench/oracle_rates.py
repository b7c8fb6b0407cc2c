#!/usr/bin/env python3
"""Times the oracle through gRPC and from Python, beside torch_trainer.py's matrix-product oracle.

All on k = 3, n = 20, p = 0.15, with a different graph for every state. A rate includes the client's
encoding and decoding, and is the median of five runs.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable

import grpc
import numpy as np
import torch
import torch_trainer
from programs import BIN

import kstep
from kstep.v1 import oracle_pb2 as pb

BATCH = 2000


def rate(count: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return count / statistics.median(times)


def latency(call: Callable[[], object]) -> str:
    times = []
    for _ in range(5000):
        start = time.perf_counter()
        call()
        times.append(1e3 * (time.perf_counter() - start))
    return "median {:.3f} ms, 99th percentile {:.3f} ms".format(*np.percentile(times, [50, 99]))


def messages(data: kstep.Sample) -> list[pb.LabelRequest]:
    requests = [pb.LabelRequest() for _ in range(0, len(data), BATCH)]
    for i, sides in enumerate(data.sides.astype(bool).tolist()):
        graph = data.graphs[i]
        message = pb.Graph(vertices=len(sides), u=graph.u.tolist(), v=graph.v.tolist())
        requests[i // BATCH].queries.add(graph=message, sides=sides, k=3)
    return requests


def time_service(address: str, data: kstep.Sample) -> None:
    count, requests = len(data), messages(data)
    channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
    coding = pb.LabelRequest.SerializeToString, pb.LabelResponse.FromString
    label = channel.unary_unary("/kstep.v1.Oracle/Label", *coding)
    stream = channel.stream_stream("/kstep.v1.Oracle/LabelStream", *coding)
    oracle, local = kstep.Oracle(address), kstep.Oracle()
    matrices = data.graphs.adjacency()
    assert (oracle.label_batch(matrices, data.sides).optimal == data.labels.optimal).all()
    cases: dict[str, Callable[[], object]] = {
        f"gRPC Label, batches of {BATCH}": lambda: [label(request) for request in requests],
        "gRPC LabelStream": lambda: list(stream(iter(requests))),
        "Python client, kstep.Graphs": lambda: oracle.label_batch(data.graphs, data.sides),
        "Python, dense matrices": lambda: local.label_batch(matrices, data.sides),
        "Python, kstep.Graphs": lambda: local.label_batch(data.graphs, data.sides),
        "Python, one graph for all": lambda: local.label_batch(matrices[0], data.sides),
        "Python, kstep.sample": lambda: kstep.sample(count),
    }
    for name, work in cases.items():
        print(f"{name:32} {rate(count, work):12,.0f} labels/s")
    one = pb.LabelRequest(queries=requests[0].queries[:1])
    print(f"{'gRPC, one query':32} {latency(lambda: label(one))}")
    state = kstep.maxcut(matrices[0]), data.sides[0]
    print(f"{'Python client, one query':32} {latency(lambda: oracle.label(*state))}")


def time_kernels(data: kstep.Sample) -> None:
    torch.set_num_threads(1)
    peer = torch_trainer.Oracle(20, 3, "cpu")
    couplings = torch.from_numpy(data.couplings())
    assert (peer.optimal_moves(couplings).numpy() == data.labels.optimal).all()
    theirs = rate(len(data), lambda: peer.optimal_moves(couplings))
    flags = ["--benchmark_filter=cost/n=20/k=3/random", "--benchmark_format=json"]
    report = subprocess.check_output([BIN.parent / "benchmarks" / "search_benchmark", *flags])
    ours = json.loads(report)["benchmarks"][0]["items_per_second"]
    print(f"{'matrix product, one core':32} {theirs:12,.0f} labels/s")
    print(f"{'in process, one core':32} {ours:12,.0f} labels/s: {ours / theirs:.0f} times as many")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, default=100_000)
    args = parser.parse_args()
    os.environ["KSTEP_TOKEN"] = ""
    data = kstep.sample(args.states, kind="random")
    command = [str(BIN / "oracle_service"), "--listen=127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
        try:
            assert service.stderr is not None
            time_service(re.findall(r"listening on (\S+)", service.stderr.readline())[0], data)
        finally:
            service.terminate()
    time_kernels(data)


if __name__ == "__main__":
    main()
