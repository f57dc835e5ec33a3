import sys

import pytest
import torch

from benchmarks import gpu_check, unimind_speed
from mgcrs_data.corpus import Corpus
from mgcrs_data.models.neural.checkpoints import Checkpoint, Progress
from mgcrs_data.models.registry import MODELS, resolve

MODE = [] if torch.cuda.is_available() else ["--cpu"]


def test_the_gpu_check_trains_resumes_and_decodes_every_neural_model(capsys):
    neural = {name for name in MODELS if hasattr(resolve(name).settings, "epochs")}
    assert neural <= set(dict(gpu_check.CHECKS))
    assert gpu_check.main(MODE) == 0
    assert capsys.readouterr().out.count("| ok |") == len(gpu_check.CHECKS)


def test_the_gpu_check_fails_if_resuming_does_not_work(capsys, monkeypatch):
    read = Checkpoint.read
    monkeypatch.setattr(Checkpoint, "read", lambda self: Progress(**vars(read(self)) | {"optimizer": {}}))
    assert gpu_check.main([*MODE, "--models", "encoder"]) == 1
    assert "other weights" in capsys.readouterr().out


def test_the_gpu_check_does_not_pass_for_want_of_a_gpu(capsys, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SystemExit):
        gpu_check.main([])
    assert "no GPU" in capsys.readouterr().err


def test_the_speed_script_runs_both_loops(backbones, sample, tmp_path, monkeypatch, capsys):
    Corpus.from_dialogues(sample[:2]).save(tmp_path / "c.parquet")
    settings = ["--set", f"backbone={backbones['bart']}", "--set", "max_source=32"]
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "c.parquet"), "--samples", "32", *settings])
    unimind_speed.main()
    assert "32 samples" in capsys.readouterr().out
