import logging

import pytest
import torch

from mgcrs_data.models import resolve
from mgcrs_data.models.neural.pretraining import mixture
from mgcrs_data.models.neural.weights import copy_weights
from mgcrs_data.tasks import Material


@pytest.fixture
def pretrained(fitted, sample, caplog, tmp_path, monkeypatch):
    """Train after pre-training, and tell whether the checkpoint was reused."""
    monkeypatch.setenv("MGCRS_CACHE", str(tmp_path))
    caplog.set_level(logging.INFO, "mgcrs_data")

    def run(dialogues, earlier=sample[:1], **settings):
        caplog.clear()
        settings = {"epochs": 1, "max_source": 32, **settings}
        model = fitted("plato-prompt", "bert", dialogues, pretrain=(Material(earlier),), **settings)
        assert ("reusing" in caplog.text) != ("pre-training, epoch" in caplog.text)
        return copy_weights(model.network), "reusing" in caplog.text

    return run


def test_one_checkpoint_serves_other_seeds_and_training_sets_and_changes_no_result(pretrained, few):
    first, reused = pretrained(few)
    assert not reused
    assert pretrained(few[:1], seed=3, epochs=2)[1]
    assert pretrained([])[1]
    again, reused = pretrained(few)
    assert reused
    assert all(torch.equal(first[name], again[name]) for name in first)


def test_other_data_or_settings_or_a_damaged_file_are_pretrained_anew(pretrained, few, sample, tmp_path):
    pretrained(few)
    next(tmp_path.rglob("*.safetensors")).write_bytes(b"cut")
    for change in ({}, {"earlier": sample[1:2]}, {"learning_rate": 1e-3}, {"prompts": "none"}, {"layers": 1}):
        assert not pretrained(few, **change)[1]


def test_corpora_are_mixed_by_weight(few, caplog):
    materials = [
        Material(few, name=name) for name in ("kbqa.parquet", "KdConv.parquet@train", "other.parquet")
    ]
    settings = resolve("plato-prompt", {"pretrain_weights": "kbqa=2.5, kdconv=0.2,typo=1"}).settings
    mixed = mixture(materials, settings, lambda material: [material.name] * 10)
    assert [mixed.count(material.name) for material in materials] == [25, 2, 10]
    assert "typo" in caplog.text
