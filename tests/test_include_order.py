"""Holds the include order that docs/architecture.md describes."""

import functools
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAYERS = [
    ["common/base"],
    ["common/process", "common/graph"],
    ["common/formats", "common/search", "common/policy"],
    ["common/model", "common/sweep", "common/walk"],
    ["common/solve", "common/evaluation", "common/flags", "common/module"],
    ["common/kstep.h"],
    ["common/settings"],
    ["common/wire"],
    ["common/work", "common/rpc"],
    ["common/monitor"],
    ["actor", "oracle_service", "learner", "cli"],
    ["python", "bench"],
]
LAYER = {folder: i for i, folders in enumerate(LAYERS) for folder in folders}
LIBRARY = [
    f"common/{name}"
    for name in "base graph formats search policy model sweep walk solve evaluation".split()
]
TORCH = ("torch/", "ATen/", "c10/")
GRPC = ("grpc/", "grpcpp/")
PROTOBUF = ("google/protobuf/", "kstep/v1/")


def sources():
    tops = {folder.split("/")[0] for folder in LAYER}
    paths = [path for top in tops for path in (ROOT / top).rglob("*")]
    names = [str(p.relative_to(ROOT)) for p in paths if p.suffix in (".h", ".cc", ".inc")]
    assert len(names) > 50
    return sorted(names)


def folder_of(name):
    return "/".join(name.split("/")[: 2 if name.startswith("common/") else 1])


@functools.cache
def includes(name):
    return re.findall(r'^#\s*include [<"](.+?)[>"]', (ROOT / name).read_text(), re.MULTILINE)


def reached(name):
    """Every header that a file includes, directly or through the project's own."""
    seen, queue = set(), [name]
    while queue:
        new = set(includes(queue.pop())) - seen
        seen |= new
        queue += [header for header in new if (ROOT / header).is_file()]
    return seen


def uses(name, library):
    return any(
        header.startswith(library) or (library == GRPC and header.endswith(".grpc.pb.h"))
        for header in reached(name)
    )


def test_a_folder_includes_only_from_layers_below_its_own():
    wrong = [
        (name, header)
        for name in sources()
        for header in includes(name)
        if (ROOT / header).is_file()
        and folder_of(header) != folder_of(name)
        and LAYER[folder_of(header)] >= LAYER[folder_of(name)]
    ]
    assert wrong == []


def test_nothing_below_the_wire_knows_of_protobuf():
    below = [name for name in sources() if LAYER[folder_of(name)] < LAYER["common/wire"]]
    users = [name for name in below if uses(name, PROTOBUF)]
    # Model files are protobuf messages.
    assert [name for name in users if not name.startswith("common/model/")] == []


def test_the_library_defines_no_flags_and_its_messages_name_none():
    for name in sources():
        if folder_of(name) in LIBRARY and not name.endswith("_test.cc"):
            assert not re.search(r'ABSL_FLAG|"[^"\n]*--[a-z]', (ROOT / name).read_text()), name


def test_grpc_stays_at_the_edges():
    edges = ("common/rpc/", "actor/", "oracle_service/", "learner/cluster/", "bench/")
    assert [name for name in sources() if uses(name, GRPC) and not name.startswith(edges)] == []
    for name in ("cluster.h", "exchange.cc", "leases.cc", "session.cc"):
        assert not uses(f"learner/cluster/{name}", GRPC)


def test_torch_stays_in_the_network_and_never_meets_protobuf():
    for name in sources():
        if uses(name, TORCH):
            assert name.startswith("learner/network/")
            assert not uses(name, PROTOBUF) and not uses(name, GRPC), name
