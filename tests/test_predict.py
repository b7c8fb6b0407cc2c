"""`kstep predict` and `kstep evaluate`, judged by `kstep label` and by small cases."""

import json

import pytest

# Flipping 0 and 1 together gains 2, though alone each loses 1. Vertices 4 and 5 each gain 0.5, so
# greedy picks one of them.
TRAP = {
    "graph": {"vertices": 6, "u": [0, 0, 1, 4], "v": [1, 2, 3, 5], "weights": [2, 1, 1, 0.5]},
    "sides": [False, True, False, True, False, False],
    "k": 2,
    "frozen": [2, 3],
}


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def sample(kstep, tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "states.jsonl"
    path.write_text(kstep("sample", "--count=3000", "--kind=local").stdout)
    return path


def test_the_shipped_model_predicts_optimal_moves(kstep, sample):
    moves = lines(kstep("predict", f"--queries={sample}").stdout)
    labels = lines(kstep("label", f"--queries={sample}").stdout)
    hits = [move["move"] in label["firstMoves"] for move, label in zip(moves, labels, strict=True)]
    assert sum(hits) / len(hits) >= 0.997


def test_its_own_scores_as_predictions_give_the_same_report(kstep, sample, tmp_path):
    predictions = tmp_path / "predictions.jsonl"
    predictions.write_text(kstep("predict", f"--queries={sample}", "--scores").stdout)
    direct = kstep("evaluate", f"--queries={sample}", "--json").stdout
    given = kstep("evaluate", f"--queries={sample}", f"--predictions={predictions}", "--json")
    assert given.stdout == direct
    assert json.loads(direct)["states_local"] == 3000


def test_predictions_are_scored_by_the_label(kstep, tmp_path):
    queries = write(tmp_path / "queries.jsonl", [TRAP] * 4)
    answers = [{"move": 0}, {"move": 1}, {"move": 4}, {"scores": [1, 0, 9, None, 0, 0]}]
    predictions = write(tmp_path / "predictions.jsonl", answers)
    flags = [f"--queries={queries}", f"--predictions={predictions}", "--json"]
    report = json.loads(kstep("evaluate", *flags).stdout)
    assert (report["accuracy_random"], report["greedy_random"]) == (0.75, 0)
    assert (report["states_greedy_wrong"], report["accuracy_local"]) == (4, None)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([{"move": 0}, {"move": 6}], "line 2"),
        ([{"move": 2}, {"move": 0}], "frozen"),
        ([{"scores": [1, 2]}, {"move": 0}], "6 vertices"),
        ([{"scores": [float("nan")] * 6}, {"move": 0}], "NaN"),
        ([{"scores": [None] * 6}, {"move": 0}], "masked"),
        ([{"move": 0}], "1 predictions, for 2"),
        ([{"move": 0}] * 3, "3 predictions, for 2"),
    ],
)
def test_bad_predictions_are_named(kstep, tmp_path, answers, message):
    queries = write(tmp_path / "queries.jsonl", [TRAP] * 2)
    predictions = write(tmp_path / "predictions.jsonl", answers)
    result = kstep("evaluate", f"--queries={queries}", f"--predictions={predictions}", check=False)
    assert result.returncode != 0 and message in result.stderr


def test_a_graph_file_is_answered_in_its_own_names(kstep, tmp_path):
    (tmp_path / "star.csv").write_text("from,to\nhub,a\nhub,b\nhub,c\nhub,d\n")
    (tmp_path / "sides.csv").write_text("vertex,side\nhub,0\na,0\nb,0\nc,0\nd,0\n")
    flags = ["predict", tmp_path / "star.csv", f"--sides={tmp_path}/sides.csv", "--k=1"]
    answer = json.loads(kstep(*flags).stdout)
    assert (answer["move"], answer["gain"]) == ("hub", 4)
    answer = json.loads(kstep(*flags, "--frozen=hub", "--scores").stdout)
    assert answer["move"] in "abcd" and answer["scores"]["hub"] is None


def test_the_report_repeats_on_any_threads_and_beats_greedy(kstep, root):
    flags = ["evaluate", root / "examples" / "graph.txt", "--json"]
    report = kstep(*flags, "--threads=1").stdout
    assert report == kstep(*flags, "--threads=3").stdout
    report = json.loads(report)
    assert report["accuracy_local_interval"][0] > report["greedy_local_interval"][1]


def test_a_damaged_model_and_an_unlearned_k_are_errors(kstep, root, tmp_path):
    damaged = bytearray((root / "models" / "lookahead.kstep").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "bad.kstep").write_bytes(damaged)
    result = kstep("evaluate", f"--model={tmp_path}/bad.kstep", check=False)
    assert result.returncode != 0 and "bad.kstep: damaged" in result.stderr
    queries = write(tmp_path / "queries.jsonl", [TRAP, {**TRAP, "k": 9}])
    result = kstep("predict", f"--queries={queries}", check=False)
    assert result.returncode != 0 and "line 2" in result.stderr and "k = 9" in result.stderr


@pytest.mark.parametrize("flag", ["--predictions=", "--model=", "--count=5"])
def test_a_flag_that_would_be_passed_over_is_refused(kstep, sample, flag):
    result = kstep("evaluate", f"--queries={sample}", flag, check=False)
    assert result.returncode != 0 and flag.split("=")[0] in result.stderr
