"""Small real data and a tiny backbone for every model's tests."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest
from builders import dialogue

import mgcrs_data
from mgcrs_data.corpus import Act, Corpus, Item, Triple, Turn, draw
from mgcrs_data.formats import convert
from mgcrs_data.formats.durecdial import to_dialogue
from mgcrs_data.models import Context, Training, resolve
from mgcrs_data.tasks import Material


@pytest.fixture(scope="package", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MGCRS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def float32(monkeypatch):
    """For exact comparisons: in bfloat16, the shape of a batch moves the third digit."""
    monkeypatch.setattr("accelerate.Accelerator.autocast", lambda self: nullcontext())


@pytest.fixture(scope="session")
def backbones(tmp_path_factory, sample):
    """Tiny `bert`, `bart`, `t5` and `llama` folders, whose small vocabulary makes them quick."""
    from benchmarks.random_backbones import make_backbones

    folders = make_backbones(tmp_path_factory.mktemp("backbones"), sample, tiny=True)
    return {kind: str(folder) for kind, folder in folders.items()}


@pytest.fixture(scope="session")
def fitted(backbones):
    """Train a model on some dialogues, from one of the tiny backbones or a named one."""

    def fit(name, backbone, dialogues, tasks=None, seed=0, pretrain=(), checkpoints=None, **settings):
        recipe = resolve(name, {"backbone": backbones.get(backbone, backbone), **settings})
        catalogue = Corpus.from_dialogues(dialogues).catalogue
        language = dialogues[0].language if dialogues else "zh"
        model = recipe.create(Context(language, tasks or recipe.cls.tasks, seed, catalogue))
        model.fit(Training(Material(dialogues), pretrain=pretrain, checkpoints=checkpoints))
        return model

    return fit


@pytest.fixture(scope="session")
def few():
    """Two short dialogues with every label, and with what a BERT tokenizer cannot spell."""

    def one(id_, wish, goal, name, reply):
        item, act = Item(f"{id_}1", name), Act("recommendation", name, ("评论",), goal)
        return dialogue(
            id_,
            Turn("user", wish, acts=(Act("persona", goal="爱好"),)),
            Turn("bot", reply, acts=(act,), items=(item,), knowledge=(Triple(name, "评论", "很好"),)),
            Turn("user", "再见", acts=(Act("chitchat", goal="再见"),)),
            Turn("bot", "好的，再见。", acts=(Act("chitchat", goal="再见"),)),
        )

    return [
        one("a", "想听歌", "音乐推荐", "Be My DJ", "听“Be My DJ”吧…"),
        one("b", "看电影去", "电影推荐", "活着", "《活着》有9.3分"),
    ]


@pytest.fixture(scope="session")
def sample():
    return list(convert("mixedfs", [Path(mgcrs_data.__file__).parent / "sample" / "dialogues.jsonl"]))


@pytest.fixture(scope="session")
def durecdial(shared):
    """DuRecDial 2.0's Chinese dialogues, shuffled."""
    lines = (shared / "durecdial2" / "zh_dev.txt").read_bytes().splitlines()
    return draw((to_dialogue(json.loads(line)) for line in lines), len(lines))
