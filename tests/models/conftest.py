"""Small real data and a tiny backbone for every model's tests."""

import json
from pathlib import Path

import pytest

import mgcrs_data
from mgcrs_data.corpus import draw
from mgcrs_data.formats import convert
from mgcrs_data.formats.durecdial import to_dialogue


@pytest.fixture(scope="session")
def sample():
    return list(convert("mixedfs", [Path(mgcrs_data.__file__).parent / "sample" / "dialogues.jsonl"]))


@pytest.fixture(scope="session")
def durecdial(shared):
    """DuRecDial 2.0's Chinese dialogues, shuffled."""
    lines = (shared / "durecdial2" / "zh_dev.txt").read_bytes().splitlines()
    return draw((to_dialogue(json.loads(line)) for line in lines), len(lines))
