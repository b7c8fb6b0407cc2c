"""Small inputs that are easy to get wrong, and large ones that are easy to be slow on."""

import json
import os
import random
import resource
import subprocess
import zlib
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def solve(kstep):
    return lambda *flags, **options: json.loads(kstep("solve", "--json", *flags, **options).stdout)


@pytest.mark.parametrize(
    "name, flags, cut",
    [
        ("false_optimal.csv", [], 5000000000004),
        ("cycle_or_header.txt", ["--format=edgelist"], 12),
        ("names_or_header.txt", [], 4),
        ("matrix.csv", ["--format=matrix"], 8),
        ("chain_with_zeros.txt.gz", ["--steps=100"], 10254940),
    ],
)
def test_the_optimum_is_found_and_proved(solve, name, flags, cut):
    answer = solve(CASES / name, *flags)
    assert (answer["cut"], answer["ended_by"]) == (cut, "optimal")


@pytest.mark.parametrize("method", ["auto", "sweep"])
@pytest.mark.parametrize(
    "name, cut", [("long_range_ring.txt.gz", 12281170), ("one_hot.txt", 17760)]
)
def test_small_couplings_are_not_drowned(solve, method, name, cut):
    for seed in range(1, 4):
        flags = [f"--method={method}", "--steps=3000", f"--seed={seed}"]
        assert solve(CASES / name, *flags)["cut"] >= cut


@pytest.mark.parametrize(
    "name, cause",
    [
        ("cycle_or_header.txt", "could be an edge, or a header"),
        ("names_with_blanks.edgelist", "names have blanks"),
        ("matrix.csv", "--format=matrix"),
        ("../../models/sweep.kstep", "a kstep model"),
    ],
)
def test_a_doubt_is_named(kstep, name, cause):
    result = kstep("solve", CASES / name, check=False)
    assert result.returncode != 0 and cause in result.stderr


def test_a_large_weight_elsewhere_makes_no_ties(kstep):
    sides = f"--sides={CASES}/one_large_weight.sides.csv"
    printed = kstep("label", CASES / "one_large_weight.csv", sides, "--k=1", "--json").stdout
    assert json.loads(printed)["first_moves"] == ["a"]


@pytest.mark.parametrize(
    "name, text",
    [
        ("q.coo", "# vartype=BINARY\n0 0 -1\n1 1 -2\n2 2 -3\n1 2 5\n"),
        ("q.qubo", "c made up\np qubo 0 3 3 1\n0 0 -1\n1 1 -2\n2 2 -3\n1 2 5\n"),
    ],
)
def test_every_command_takes_a_qubo(kstep, solve, tmp_path, name, text):
    path, values = tmp_path / name, tmp_path / "values.csv"
    path.write_text(text)
    answer = solve(path, "--samples=3", f"--trace={tmp_path}/trace.csv")
    assert (answer["energy"], answer["values"]) == (-4, {"0": 1, "1": 0, "2": 1})
    assert [sample["energy"] for sample in answer["samples"]] == [-4, -3, -3]
    assert (tmp_path / "trace.csv").read_text().endswith(",-4\n")
    for unreadable in "1=1\n2,0\n", "keep the first\n":
        values.write_text(unreadable)
        assert "line 1: expected" in kstep("solve", path, f"--fixed={values}", check=False).stderr
    values.write_text("1,1\n")
    assert solve(path, f"--fixed={values}", f"--output={tmp_path}/out.csv")["energy"] == -3
    state = f"--sides={tmp_path}/out.csv"
    assert json.loads(kstep("label", path, state, "--json").stdout)["improvement"] == 1
    assert json.loads(kstep("predict", path, state, "--k=1").stdout)["gain"] == -1
    assert json.loads(kstep("evaluate", path, "--json").stdout)["states_random"] == 1000
    assert json.loads(kstep("info", path, "--json").stdout)["problem"] == "qubo"


def glass(first, side, weight):
    rng = random.Random(side)
    pairs = [
        (first + x * side + y, first + u % side * side + v % side)
        for x in range(side)
        for y in range(side)
        for u, v in ((x + 1, y), (x, y + 1))
    ]
    return "".join(f"{u} {v} {rng.choice([-weight, weight])}\n" for u, v in pairs)


@pytest.mark.parametrize("method", ["sweep", "anneal"])
def test_each_part_is_solved_as_well_as_it_would_be_alone(solve, method):
    parts = [glass(0, 20, 1000), glass(400, 40, 1)]
    flags = ["-", "--format=edgelist", f"--method={method}", "--steps=1000"]
    sides = solve(*flags, input="".join(parts))["sides"]
    for part in parts:
        edges = [line.split() for line in part.splitlines()]
        cut = sum(int(weight) for u, v, weight in edges if sides[u] != sides[v])
        assert cut >= 0.995 * solve(*flags, input=part)["cut"]


def test_steps_give_one_answer_on_any_number_of_cores(solve):
    def one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    for flags in ([], ["--threads=3"]):
        run = ["-", "--format=edgelist", "--steps=50", *flags]
        answers = [solve(*run, input=glass(0, 30, 1), preexec_fn=f) for f in (None, one_core)]
        assert answers[0]["sides"] == answers[1]["sides"]


def test_a_path_of_rising_weights_is_not_quadratic(solve):
    path = "".join(f"{v} {v + 1} {v}\n" for v in range(1, 200_001))
    assert solve("-", "--time_limit=100ms", input=path)["cut"] == 200_000 * 200_001 // 2


def test_lookahead_past_a_limit_of_the_search_is_an_error(kstep):
    far_apart = "0 1 1e200\n1 2 1e-200\n0 2 1e200\n2 3 1e200\n1 3 1e-200\n"
    result = kstep("solve", "-", "--method=lookahead", "--steps=99", input=far_apart, check=False)
    assert result.returncode != 0 and "cannot be resolved" in result.stderr


unsanitized = pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="it limits memory")


def limited(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


@unsanitized
def test_a_gzip_past_the_limit_is_refused_in_little_memory(kstep, tmp_path):
    member = zlib.compress(b"1 2\n" * 2**22, wbits=31)
    (tmp_path / "large.gz").write_bytes(member * 130)
    little = limited(resource.RLIMIT_AS, 2**29)
    assert "limit" in kstep("info", tmp_path / "large.gz", check=False, preexec_fn=little).stderr


@unsanitized
@pytest.mark.parametrize("mebibytes", [100, 200, 400])
def test_running_out_of_memory_is_one_line(kstep, mebibytes):
    flags = ["--count=8", "--threads=8", "--family=torus", "--nodes=1000000"]
    little = limited(resource.RLIMIT_AS, mebibytes * 2**20)
    result = kstep("sample", *flags, check=False, preexec_fn=little)
    assert (result.returncode, result.stderr) == (1, "kstep: out of memory\n")


@unsanitized
@pytest.mark.parametrize("program", ["oracle_service", "kstep solve - --threads=4"])
def test_running_out_of_threads_is_one_line_or_no_harm(bin_dir, program):
    def leave_no_room_for_stacks():
        limited(resource.RLIMIT_STACK, 2**32)()
        limited(resource.RLIMIT_AS, 2**31)()

    name, *flags = program.split()
    result = subprocess.run(
        [bin_dir / name, *(flags or ["--listen=127.0.0.1:0"])],
        input=glass(1, 10, 1),
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=leave_no_room_for_stacks,
    )
    assert result.returncode == 0 or (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert result.returncode == 0 or "thread" in result.stderr
