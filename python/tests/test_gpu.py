"""Training and prediction on a GPU, beside the same on the CPU. They need a GPU."""

from pathlib import Path

import networkx
import numpy as np
import pytest
import torch

import kstep

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
TRANSFORMER = f"{EXAMPLES}/transformer.py:GraphTransformer"


@pytest.mark.parametrize(("network", "actors"), [(None, 2), (TRANSFORMER, 0), (TRANSFORMER, 1)])
def test_the_gradients_are_the_cpus_and_training_learns(tmp_path, network, actors):
    settings = {"actors": actors, "updates": 40, "validation_states": 500}
    cpu = kstep.train(network, run_dir=tmp_path / "cpu", **settings).metrics
    gpu = kstep.train(network, run_dir=tmp_path / "gpu", device="cuda", **settings).metrics
    for key in "loss_il", "norm_il", "norm_rl":
        assert gpu[0][key] == pytest.approx(cpu[0][key], rel=0.01)
    assert gpu[-1]["accuracy_local"] > max(
        gpu[0]["accuracy_local"], cpu[-1]["accuracy_local"] - 0.05
    )


def test_a_run_moves_between_devices_and_its_model_predicts_alike_on_both(tmp_path):
    settings = {"actors": 0, "run_dir": tmp_path, "validation_states": 50}
    for updates, device in (5, "cpu"), (10, "cuda"), (15, "cpu"):
        run = kstep.train(TRANSFORMER, updates=updates, device=device, **settings)
        assert run.metrics[-1]["update"] == updates
    graph, sides = networkx.gnp_random_graph(20, 0.2, seed=1), [0, 1] * 10
    on_cpu, on_gpu = (
        kstep.load_model(tmp_path, network=TRANSFORMER, device=device).predict(graph, sides)
        for device in ("cpu", "cuda")
    )
    np.testing.assert_allclose(
        np.asarray(on_gpu.probabilities), np.asarray(on_cpu.probabilities), atol=1e-4
    )
