import logging
import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from mgcrs_data.errors import MgcrsError
from mgcrs_data.models.neural.batching import batches
from mgcrs_data.models.neural.settings import NeuralSettings
from mgcrs_data.models.neural.trainer import Stage, train

POINTS = [(x / 10, 3 * x / 10) for x in range(11)]
OPPOSITE = [(x, -y) for x, y in POINTS]


class Line(nn.Module):
    def __init__(self, dropout=0.3, fails_at=None, error=KeyboardInterrupt):
        super().__init__()
        torch.manual_seed(0)
        self.backbone = nn.Sequential(nn.Linear(1, 8), nn.Dropout(dropout), nn.Linear(8, 1))
        self.calls, self.fails_at, self.error = 0, fails_at, error

    def forward(self, points):
        if self.calls == self.fails_at:
            raise self.error
        self.calls += 1
        return ((self.backbone(points[:, :1]) - points[:, 1:]) ** 2).mean()


def trained(network, dev=(), folder=None, epochs=4, **settings):
    settings = NeuralSettings(**{"batch_size": 2, "learning_rate": 0.05, **settings})
    train(network, Stage("training", POINTS, dev, torch.tensor, epochs), settings, 0, folder)
    return nn.utils.parameters_to_vector(network.parameters()).tolist()


@pytest.mark.parametrize("dev", [(), OPPOSITE], ids=["no dev", "early stopping"])
@pytest.mark.parametrize("killed_at", [3, 6, 8, 14, 20])
def test_a_killed_stage_resumes_and_ends_with_the_same_weights(dev, killed_at, tmp_path):
    unbroken, resumed = Line(), Line()
    with pytest.raises(KeyboardInterrupt):
        trained(Line(fails_at=killed_at), dev, tmp_path, checkpoint_seconds=0)
    assert trained(resumed, dev, tmp_path) == trained(unbroken, dev)
    assert resumed.calls < unbroken.calls


def test_a_finished_stage_is_not_trained_again(tmp_path):
    assert trained(Line(), folder=tmp_path) == trained(Line(fails_at=0), folder=tmp_path)


def test_a_damaged_checkpoint_costs_only_time(tmp_path, caplog):
    weights = trained(Line(), folder=tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:100])
    assert trained(Line(), folder=tmp_path) == weights
    assert "damaged" in caplog.text


@pytest.mark.usefixtures("float32")
def test_accumulating_uneven_batches_is_one_large_batch():
    assert trained(Line(0), batch_size=4, accumulation=3) == pytest.approx(
        trained(Line(0), batch_size=11), abs=1e-5
    )


@pytest.mark.usefixtures("float32")
def test_training_stops_when_dev_stalls_and_keeps_the_best_epoch(caplog):
    caplog.set_level(logging.INFO, "mgcrs_data")
    network = Line()
    trained(network, OPPOSITE, epochs=30, learning_rate=0.01)
    losses = [float(line.split("dev loss ")[1].split()[0]) for line in caplog.messages if "dev loss" in line]
    assert len(losses) == 3
    assert network.eval()(torch.tensor(OPPOSITE)).item() == pytest.approx(min(losses), abs=1e-3)


def test_running_out_of_memory_says_what_to_set():
    with pytest.raises(RuntimeError) as refusal:
        torch.empty(2**60, dtype=torch.uint8)
    for error in (refusal.value, torch.OutOfMemoryError("CUDA")):
        with pytest.raises(MgcrsError, match="--set batch_size=4 --set accumulation=6"):
            trained(Line(fails_at=0, error=error), batch_size=8, accumulation=3)
    with pytest.raises(RuntimeError, match="another fault"):
        trained(Line(fails_at=0, error=RuntimeError("another fault")))


def test_a_loss_that_is_no_number_stops_training():
    network = Line()
    nn.init.constant_(network.backbone[0].weight, torch.nan)
    with pytest.raises(MgcrsError, match="diverged"):
        trained(network)


@given(st.lists(st.integers(1, 500)), st.integers(1, 9))
def test_batches_hold_each_item_once(lengths, size):
    found = batches(lengths, size, int, random.Random(0))
    assert sorted(length for batch in found for length in batch) == sorted(lengths)
    assert len(found) == -(-len(lengths) // size)


def test_little_of_a_batch_is_padding():
    lengths = random.Random(0).choices(range(10, 512), k=2000)
    assert sum(max(batch) * len(batch) for batch in batches(lengths, 8, int, random.Random(0))) < 1.03 * sum(
        lengths
    )
