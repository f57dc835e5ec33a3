"""The commands in real processes: killed, or under a launcher with two on the CPU."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from mgcrs_data.corpus import Corpus

SUITE = """
[[settings]]
name = "absent"
models = ["previous"]
train = "train.parquet"
test = "absent.parquet"

[[settings]]
name = "present"
models = ["linear", "encoder", "plato-prompt", "onepass"]
tasks = ["dap", "nlg", "goal", "item"]
pretrain = ["earlier.parquet"]
train = "train.parquet"
dev = "dev.parquet"
test = "test.parquet"
"""


def launched(launcher, *arguments, cache):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    starts = {
        "torchrun": f"torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}",
        "accelerate": "accelerate.commands.launch --multi_gpu --num_processes 2 "
        f"--main_process_ip 127.0.0.1 --main_process_port {port}",
    }
    own = {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1", "MGCRS_CACHE": str(cache)}
    if sys.platform == "linux":
        own["GLOO_SOCKET_IFNAME"] = "lo"
    command = [sys.executable, "-m", *starts[launcher].split(), "-m", "mgcrs_data", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | own, capture_output=True, text=True, timeout=600)


@pytest.fixture
def data(sample, tmp_path):
    parts = {"earlier": sample[:1], "train": sample[1:4], "dev": sample[4:5], "test": sample[5:8]}
    for name, dialogues in parts.items():
        Corpus.from_dialogues(dialogues).save(tmp_path / f"{name}.parquet")
    (tmp_path / "suite.toml").write_text(SUITE)
    return tmp_path


def test_two_processes_do_what_one_does_with_two_batches_a_step(data, backbones, mgcrs):
    settings = (f"backbone={backbones['bert']}", "epochs=1", "max_source=32", "max_target=4", "layers=1")
    command = [
        "bench",
        "suite",
        data / "suite.toml",
        "--data",
        data,
        "--json",
        *(f"--set={s}" for s in settings),
    ]
    two = launched("torchrun", *command, "-o", data / "two", cache=data / "cache")
    statuses = [run["status"] for run in json.loads(two.stdout)["runs"]]
    assert statuses == ["failed", "done", "done", "done", "done"], two.stderr
    assert two.stderr.count("encoder: training on") == 1
    mgcrs(*command, "--set=accumulation=2", "-o", data / "one", status=1)
    assert sorted(os.listdir(data / "two")) == sorted(os.listdir(data / "one"))  # noqa: PTH208
    for one in (data / "one").iterdir():
        runs = (one, data / "two" / one.name)
        ours, theirs = (json.loads((run / "result.json").read_bytes())["tasks"] for run in runs)
        assert {task: ours[task]["n"] for task in ours} == {task: theirs[task]["n"] for task in theirs}
        if torch.cuda.is_available():  # The one process has then used the GPU.
            continue
        if "linear" in one.name or "encoder" in one.name:
            assert len({(run / "predictions.jsonl").read_bytes() for run in runs}) == 1
        if "linear" not in one.name:
            ours, theirs = (load_file(run / "model" / "network.safetensors") for run in runs)
            assert torch.cat([(ours[key] - theirs[key]).flatten() for key in ours]).abs().mean() < 1e-6


def test_accelerate_launches_a_run_with_fewer_test_dialogues_than_processes(data):
    arguments = [
        "--train",
        data / "train.parquet",
        "--test",
        data / "dev.parquet",
        "-o",
        data / "run",
        "--json",
    ]
    done = launched("accelerate", "bench", "run", "--model", "previous", *arguments, cache=data)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == json.loads((data / "run" / "result.json").read_bytes())


def test_a_run_that_is_killed_while_tuning_resumes_and_ends_the_same(data, backbones, mgcrs):
    settings = ["epochs=1", "tuning_epochs=2", "max_source=32", "max_target=4", "checkpoint_seconds=0"]
    command = ["bench", "run", "--model=unimind-s", "--tasks=goal,response"]
    command += [f"--{name}={data / name}.parquet" for name in ("train", "dev", "test")]
    command += [f"--set={pair}" for pair in (f"backbone={backbones['bart']}", *settings)]
    with subprocess.Popen([sys.executable, "-m", "mgcrs_data", *command, "-o", data / "killed"]) as process:
        while process.poll() is None and not any(data.glob(".checkpoints-*/tuning-for-topic*.pt")):
            time.sleep(0.01)
        process.kill()
    assert not (data / "killed").exists()
    mgcrs(*command, "-o", data / "killed")
    assert "resuming: tuning for topic" in (data / "killed" / "run.log").read_text("utf-8")
    mgcrs(*command, "-o", data / "unbroken")
    for name in ("predictions.jsonl", "model/topic.safetensors", "model/response.safetensors"):
        assert (data / "killed" / name).read_bytes() == (data / "unbroken" / name).read_bytes()
