"""`kstep label` and `kstep sample`."""

import gzip
import json

import pytest

# A square, cut between its top and its bottom: two flips cut the other two edges.
SQUARE = {
    "graph": {"vertices": 4, "u": [0, 1, 2, 3], "v": [1, 2, 3, 0]},
    "sides": [False, False, True, True],
    "k": 2,
}
LABEL = {"improvement": 2, "firstMoves": [0, 1, 2, 3], "trajectory": [0, 3], "moveValues": []}


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_label_for_each_query(kstep):
    second = {**SQUARE, "k": 1, "frozen": [0], "with_move_values": True}
    text = f"{json.dumps(SQUARE)}\n{json.dumps(second)}\n"
    first, second = lines(kstep("label", "--queries=-", input=text))
    assert first == LABEL
    assert (second["improvement"], second["moveValues"]) == (0, ["-Infinity", 0, 0, 0])


def test_a_query_file_as_editors_save_it(kstep, tmp_path):
    text = f"\ufeff{json.dumps(SQUARE)}  \r\n\r\n{json.dumps(SQUARE)}"
    (tmp_path / "q.gz").write_bytes(gzip.compress(text.encode()))
    assert lines(kstep("label", f"--queries={tmp_path}/q.gz")) == [LABEL, LABEL]


@pytest.mark.parametrize(
    "line, message",
    [
        (json.dumps([SQUARE]), "expected one whole query a line"),
        (json.dumps(SQUARE)[:-9], "is no query in JSON"),
        (json.dumps({**SQUARE, "depth": 1}), "is no query in JSON: *depth"),
        (json.dumps({**SQUARE, "sides": [0, 0, 1, 1]}), "sides: must be true or false"),
        (json.dumps({**SQUARE, "frozen": [4]}), "frozen: vertex 4"),
        (json.dumps({**SQUARE, "graph": {"vertices": 4, "u": [9], "v": [0]}}), "graph.u[0]"),
    ],
)
def test_a_bad_query_is_named_by_its_line(kstep, line, message):
    result = kstep("label", "--queries=-", input=f"{json.dumps(SQUARE)}\n\n{line}\n", check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    start, _, later = message.partition("*")
    assert f"standard input: line 3: {start}" in result.stderr and later in result.stderr


def test_a_graph_file_is_answered_in_its_own_names(kstep, tmp_path):
    (tmp_path / "g.csv").write_text("from,to,weight\nZoë,b,2.5\nb,c,1\n", encoding="utf-8")
    (tmp_path / "s.csv").write_text("vertex,side\nc,0\nb,0\nZoë,0\n", encoding="utf-8")
    command = ["label", tmp_path / "g.csv", f"--sides={tmp_path}/s.csv"]
    assert "first moves  b\n" in kstep(*command, "--k=1").stdout
    assert lines(kstep(*command, "--frozen=b", "--k=1", "--move_values", "--json")) == [
        {
            "improvement": 2.5,
            "first_moves": ["Zoë"],
            "trajectory": ["Zoë"],
            "move_values": {"Zoë": 2.5, "b": None, "c": 1},
        }
    ]
    for flag, message in [("--frozen=d", "no vertex"), ("--k=0", "--k"), ("--queries=-", "both")]:
        assert message in kstep(*command, flag, check=False).stderr


def test_a_data_set_is_a_query_file_with_its_answers(kstep):
    data = kstep("sample", "--count=300", "--nodes=5..40", "--weights=unit,heavy_tailed", "--k=4")
    labels = lines(kstep("label", "--queries=-", input=data.stdout))
    assert len(labels) == 300
    assert labels == [line["label"] for line in lines(data)]
