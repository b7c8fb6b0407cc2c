"""kstep.train, and modules inside this process."""

import json
import pickle
import runpy
from pathlib import Path

import networkx
import numpy as np
import pytest
import torch
from torch import nn

import kstep
from kstep.networks import Lookahead

ROOT = Path(__file__).resolve().parents[2]
FILE = ROOT / "tests/modules.py"
SMALL = f"{FILE}:Small"
QUICK = {"updates": 10, "validation_states": 50}


def model_bytes(run):
    return (run.folder / "model.kstep").read_bytes()


@pytest.mark.parametrize("network", [None, SMALL])
def test_one_process_gives_the_model_that_workers_give(tmp_path, capsys, network):
    before = torch.get_rng_state(), torch.get_num_threads()
    here = kstep.train(network, actors=0, run_dir=tmp_path / "a", **QUICK)
    assert torch.equal(before[0], torch.get_rng_state()) and before[1] == torch.get_num_threads()
    there = kstep.train(network, actors=2, run_dir=tmp_path / "b", progress=True, **QUICK)
    assert model_bytes(here) == model_bytes(there)
    assert "10/10" in capsys.readouterr().err
    lines = (tmp_path / "b/metrics.jsonl").read_text().splitlines()
    assert there.metrics == list(map(json.loads, lines))


def test_a_class_that_workers_cannot_import_trains_and_predicts(tmp_path):
    class Local(nn.Module):
        def __init__(self):
            super().__init__()
            self.scale = nn.Parameter(torch.tensor(-0.1))

        def forward(self, batch):
            return self.scale * batch.gains

    run = kstep.train(Local, actors=1, run_dir=tmp_path, updates=100, validation_states=500, k=1)
    assert run.metrics[0]["accuracy_random"] < 0.1 and run.metrics[-1]["accuracy_random"] == 1
    assert run.model.predict(networkx.star_graph(3), [0] * 4).move == 0
    assert run.model.module().scale.item() == run.model.weights["scale"] > 0
    with pytest.raises(ValueError, match="module Local, and no code"):
        kstep.evaluate(tmp_path)
    for model, error in (run.model, ValueError), (Local(), TypeError):
        with pytest.raises(error, match="kstep.rollout"):
            kstep.solve([(0, 1)], model=model)
    with pytest.raises(ValueError, match="module Local, not of Small"):
        kstep.load_model(tmp_path, SMALL)
    assert kstep.evaluate(tmp_path, network=Local, count=100)["accuracy_local"] == 1


def test_a_batch_holds_what_the_contract_says(tmp_path):
    seen = []

    class Spy(nn.Module):
        def __init__(self):
            super().__init__()
            self.scale = nn.Parameter(torch.ones(()))

        def forward(self, batch):
            names = "gains couplings mask flips_left features edge_index edge_couplings"
            seen.append([getattr(batch, name).numpy() for name in names.split()])
            return (self.scale * batch.gains).masked_fill(~batch.mask, torch.nan)

    model = kstep.train(Spy, actors=0, run_dir=tmp_path, **QUICK).model
    data = kstep.sample(6, problem="qubo", nodes=(5, 9), p=0.5)
    model.predict_batch(data.graphs, data.sides, k=[1, 2, 3] * 2)
    gains, couplings, mask, flips_left, features, edge_index, edge_couplings = seen[-1]
    assert (mask == data.mask).all() and flips_left.tolist() == [1, 2, 3] * 2
    ours = kstep.load_model("lookahead").inputs_batch(data.graphs, data.sides, flips_left)
    assert (features == ours).all()
    dense = np.zeros((mask.size, mask.size), np.float32)
    dense[tuple(edge_index)] = edge_couplings
    assert (dense == torch.block_diag(*torch.tensor(couplings)).numpy()).all()
    for i, n in enumerate(data.graphs.vertices):
        problem, sides = data.graphs[i]._only(), data.sides[i, :n]
        unit = np.sqrt(np.mean(data.graphs[i].weights ** 2)) / 2
        for u, v in zip(*np.triu_indices(n, 1), strict=True):
            after = sides ^ np.isin(np.arange(n), [u, v])
            gain = gains[i, u] + gains[i, v] - 2 * couplings[i, u, v]
            fall = problem.objective(sides) - problem.objective(after)
            assert gain * unit == pytest.approx(fall, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("WrongShape", ValueError, r"scores of shape B × n = \(16, 20\), not \(16, 20, 1\)"),
        ("NotANumber", ValueError, "score that is NaN"),
        ("NanGradient", ValueError, "gradient is NaN"),
        ("Detached", ValueError, "do not depend on its parameters"),
        ("Normalizes", ValueError, "changes its buffer norm.running_mean"),
        ("Unrepeatable", ValueError, "differently a second time"),
        ("Doubles", ValueError, "must be float32"),
        ("Missing", ValueError, "has no class Missing"),
        ("NeedsArguments", TypeError, "width"),
        ("FailsLater", KeyError, "my own mistake"),
    ],
)
def test_each_mistake_is_named(tmp_path, monkeypatch, name, kind, message):
    monkeypatch.setenv("FAULT", __file__)
    with pytest.raises(kind, match=message):
        kstep.train(f"{FILE}:{name}", actors=0, run_dir=tmp_path, **QUICK)


def test_a_workers_traceback_reaches_the_caller(tmp_path, monkeypatch):
    monkeypatch.setenv("FAULT", __file__)
    with pytest.raises(RuntimeError, match=r"(?s)modules.py.*KeyError: 'my own mistake'"):
        kstep.train(f"{FILE}:FailsLater", run_dir=tmp_path, **QUICK)


def test_a_traceback_shows_the_line_of_a_class_that_was_pickled(tmp_path):
    class Local(nn.Linear):
        def __init__(self):
            super().__init__(22, 1)

        def forward(self, batch):
            return batch.no_such_field

    with pytest.raises(RuntimeError, match=r"(?s)test_train.py.*return batch.no_such_field"):
        kstep.train(Local, run_dir=tmp_path, **QUICK)


def test_weights_never_go_to_a_parameter_of_another_name(tmp_path):
    def network(order):
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                for name in order:
                    self.add_module(name, nn.Linear(22, 22))

            def forward(self, batch):
                return self.b(self.a(batch.features).relu())[..., 0]

        return Net

    run = kstep.train(network("ab"), actors=0, run_dir=tmp_path / "run", **QUICK)
    with pytest.raises(ValueError, match="names, shapes and order"):
        kstep.load_model(run.folder, network("ba"))
    with pytest.raises(ValueError, match="another order"):
        kstep.train(network("ba"), actors=0, run_dir=run.folder, updates=20)
    with pytest.raises(ValueError, match="names, shapes and order"):
        kstep.train(network("ba"), actors=0, run_dir=tmp_path / "new", init_model=run.model)


@pytest.mark.parametrize("actors", [0, 1])
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"colour": 1}, "colour"),
        ({"k": 0}, "^k=0 is out"),
        ({"degree": 3}, "^degree has no effect"),
    ],
)
def test_bad_settings_are_named_as_keywords(tmp_path, actors, settings, message):
    with pytest.raises(ValueError, match=message):
        kstep.train(actors=actors, run_dir=tmp_path, **settings)


def test_ctrl_c_in_one_process_saves_a_run_that_resumes(tmp_path, monkeypatch):
    def interrupt(_, update, *rest):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("kstep._progress.ProgressBar.show", interrupt)
        kstep.train(actors=0, run_dir=tmp_path / "a", **QUICK)
    assert kstep.load_model(tmp_path / "a").updates == 1
    runs = [kstep.train(actors=0, run_dir=tmp_path / name, **QUICK) for name in "ab"]
    assert model_bytes(runs[0]) == model_bytes(runs[1])


@pytest.mark.parametrize("name", ["lookahead", "lookahead_general", "lookahead_deep"])
def test_our_module_gives_the_shipped_models_scores(name):
    class Shipped(Lookahead):
        def __init__(self):
            super().__init__(model=name)

    data = kstep.sample(60, nodes=(2, 40), k=1, weights=["unit", "heavy_tailed"])
    ours, module = (kstep.load_model(name, network) for network in (None, Shipped))
    scores = [each.predict_batch(data.graphs, data.sides).scores for each in (ours, module)]
    np.testing.assert_allclose(*scores, rtol=1e-3, atol=2e-3)
    assert sum(array.size for array in ours.weights.values()) == sum(
        each.numel() for each in ours.module().parameters()
    )


def test_our_module_learns_as_our_network_does(tmp_path):
    flags = {**QUICK, "updates": 1, "screen": 1, "unit_starts": 8, "optimizer": "sgd"}
    start = kstep.train(actors=0, run_dir=tmp_path / "start", **flags).model
    ours, module = (
        kstep.train(
            network, actors=0, run_dir=tmp_path / str(i), init_model=start, **flags
        ).metrics[0]
        for i, network in enumerate([None, Lookahead])
    )
    for key in ("loss_il", "norm_il", "norm_rl", "cosine"):
        assert module[key] == pytest.approx(ours[key], rel=1e-3)


@pytest.mark.parametrize(
    "name", ["transformer.py:GraphTransformer", "message_passing.py:MessagePassing"]
)
def test_the_examples_learn_on_graphs_of_mixed_sizes(tmp_path, name):
    file, _, cls = f"{ROOT}/python/examples/{name}".partition(":")
    network = runpy.run_path(file)[cls]
    run = kstep.train(network, run_dir=tmp_path, updates=100, nodes=(14, 20), validation_states=500)
    report = kstep.evaluate(run.model, count=2000)
    for kind in ("random", "local"):
        assert 1 - report[f"accuracy_{kind}"] < 0.5 * (1 - report[f"greedy_{kind}"])


def test_trains_on_problems_in_memory_and_says_which_it_held_out(tmp_path):
    rng = np.random.default_rng(1)
    problems = [kstep.qubo(np.triu(rng.normal(size=(9, 9)))) for _ in range(8)]
    problems += [kstep.ising([0, 0, 0, 1], {(0, 1): 0.5}), networkx.empty_graph(4)]
    run = kstep.train(problems=problems, run_dir=tmp_path / "a,b", **QUICK)
    assert len(run.held_out) == 2
    for i, problem in enumerate(problems[:9]):
        [path] = run.folder.glob(f"problems-*/{i}.*")
        sides = rng.integers(2, size=len(problem))
        assert kstep.read(path).objective(sides) == pytest.approx(problem.objective(sides))
    assert model_bytes(kstep.train(problems=problems, run_dir=run.folder, **QUICK)) == model_bytes(
        run
    )


def test_models_compare_by_name_and_pickle_with_their_modules(tmp_path):
    mine = kstep.train(SMALL, actors=0, run_dir=tmp_path, **QUICK).model
    models = {"shipped": "lookahead", "mine": pickle.loads(pickle.dumps(mine)), "path": tmp_path}
    reports = kstep.evaluate(models, network=SMALL, count=500)
    assert reports["mine"] == reports["path"]
    assert reports["mine"]["accuracy_local"] == kstep.evaluate(mine, count=500)["accuracy_local"]
    assert reports["mine"]["lead_local_interval"][1] < 0


def test_a_mistyped_keyword_gets_a_suggestion_and_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for call, meant in [
        (lambda: kstep.train(update=5), "updates"),
        (lambda: kstep.train(lr=1), "learning_rate"),
        (lambda: kstep.train(actors=0, lerning_rate=1), "learning_rate"),
        (lambda: kstep.solve([(0, 1)], timelimit=1), "time_limit"),
        (lambda: kstep.sample(1, node=5), "nodes"),
    ]:
        with pytest.raises(ValueError, match=f"^there is no option .*did you mean '?{meant}"):
            call()
    assert list(tmp_path.glob("runs/*")) == []
