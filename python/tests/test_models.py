"""kstep.load_model, beside the commands."""

import json
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import kstep

RUN = Path(__file__).parents[2] / "tests" / "formats" / "lookahead-1"


@pytest.mark.parametrize("path", [None, RUN / "model.kstep", RUN / "checkpoint.kstep"])
def test_predictions_and_reports_are_the_commands(command, tmp_path, path):
    model = pickle.loads(pickle.dumps(kstep.load_model(path)))
    flags = [f"--model={path}"] if path else []
    (tmp_path / "queries").write_text(command("sample", "--count=30", "--nodes=10..40"))
    printed = command("predict", f"--queries={tmp_path}/queries", "--scores", *flags).splitlines()
    data = kstep.sample(30, nodes=(10, 40))
    batch = model.predict_batch(data.graphs, data.sides, k=3)
    assert np.allclose(batch.probabilities.sum(1), 1) and not batch.probabilities[~data.mask].any()
    for i, expected in enumerate(map(json.loads, printed)):
        one = model.predict(data.graphs[i], data.sides[i][data.mask[i]], k=3)
        assert (one.move, one.gain) == (expected["move"], expected["gain"])
        assert one.scores.tolist() == expected["scores"] == batch.scores[i][data.mask[i]].tolist()
        assert one.probabilities[one.move] == expected["probability"]
        assert batch.moves[i] == one.move
    report = json.loads(command("evaluate", "--count=200", "--seed=5", "--json", *flags))
    assert kstep.evaluate(model, count=200, seed=5) == report


def test_names_frozen_vertices_inputs_and_weights():
    model, star = kstep.load_model("lookahead_general"), nx.star_graph(["hub", *"abc"])
    sides = dict.fromkeys(star, 0)
    assert model.predict(star, sides, 1).move == "hub"
    held = model.predict(star, sides, 1, frozen=["hub"])
    assert held.probabilities.tolist() == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3])
    inputs = model.inputs(star, sides, frozen=["a"])
    assert inputs.shape == (4, len(model.weights["embed"]))
    assert not inputs[1].any() and (inputs[2] == inputs[3]).all() and (inputs[0] != inputs[2]).any()
    with pytest.raises(ValueError, match="not for k = 30"):
        model.predict(star, sides, 30)
    with pytest.raises(ValueError, match="sweep model"):
        kstep.load_model("sweep").predict(star, sides)


def test_it_knows_linear_terms():
    problem = kstep.qubo(np.random.default_rng(1).normal(size=(20, 20)))
    report = kstep.evaluate(kstep.load_model(), files=[problem], count=300)
    assert report["accuracy_random"] > 0.9
