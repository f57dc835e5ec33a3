"""A small corpus that has the labels of every task, and short ways to make runs of it."""

import json
import sys
from itertools import count

import msgspec
import pytest
from builders import dialogue

from mgcrs_data import bench
from mgcrs_data.corpus import Act, Corpus, Item, ProfileEntry, Triple, Turn
from mgcrs_data.models import Likelihood, Model, Settings
from mgcrs_data.tasks import TopicChoice, samples


def film_talk(number, split):
    film = f"电影{number % 5}号"
    greeting, tip = Act("chitchat", goal="寒暄"), Act("recommendation", film, goal="推荐")
    fact = Triple(film, "评分", f"{number}.5")
    answer = Act("qa", film, ("评分",), "问答")
    return dialogue(
        f"d{number:02}",
        Turn("user", f"你好，我是{number}号", acts=(greeting,)),
        Turn("bot", "你好呀" + "！" * (number % 3), acts=(greeting,)),
        Turn("user", "推荐一部电影", acts=(Act("recommendation", goal="推荐"),)),
        Turn("bot", f"看看{film}吧", acts=(tip,), items=(Item(f"m{number % 5}", film),)),
        Turn("user", "评分多少", acts=(answer,)),
        Turn("bot", f"评分是{fact.object}", acts=(answer,), knowledge=(fact,)),
        split=split,
        profile=(ProfileEntry("喜欢的电影", "电影0号"),),
        knowledge=(fact,),
    )


@pytest.fixture(scope="session")
def corpus():
    """12 train, 4 dev and 20 test dialogues."""
    splits = ["train"] * 12 + ["dev"] * 4 + ["test"] * 20
    return Corpus.from_dialogues(map(film_talk, count(), splits))


@pytest.fixture(scope="session")
def data(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "films.parquet"
    corpus.save(path)
    return path


@pytest.fixture
def run(data, tmp_path):
    """`bench.run` into a folder of `tmp_path`, by default with `previous` on the corpus's splits."""

    def run(name="run", model="previous", **options):
        splits = {split: Corpus.load(f"{data}@{split}") for split in ("train", "test")}
        return bench.run(model, output=tmp_path / name, **splits | options)

    return run


@pytest.fixture(scope="session")
def gold_lines(corpus):
    """The lines of a file of perfect predictions."""

    def lines(*tasks):
        return [
            {"dialogue": s.example.dialogue, "turn": s.example.turn, "task": s.example.task}
            | {"output": json.loads(msgspec.json.encode(s.gold))}
            for s in samples(corpus.select("test"), tasks)
        ]

    return lines


@pytest.fixture
def scored(data, gold_lines, tmp_path):
    """A run of the gold `nlg` replies, in which the first `wrong` are replaced by `text`."""

    def scored(folder, wrong=0, text="错", **options):
        lines = gold_lines("nlg")
        for line in lines[:wrong]:
            line["output"] = text
        (tmp_path / "lines.jsonl").write_text("\n".join(map(json.dumps, lines)))
        options = {"test": Corpus.load(f"{data}@test"), "output": tmp_path / folder} | options
        bench.score_file(tmp_path / "lines.jsonl", **options)
        return tmp_path / folder

    return scored


@pytest.fixture
def spy(monkeypatch):
    """A user's model, `spies:Spy`, that keeps what it was given."""

    class SpySettings(Settings, frozen=True):
        epochs: int = 1

    class Spy(Model):
        settings_type = SpySettings
        training = created_with = None
        asked = []  # noqa: RUF012

        def fit(self, training):
            Spy.training, Spy.created_with = training, self.context
            Spy.read = [material.samples("response", "kbqa") for material in training.pretrain]
            Spy.facts = self.context.graph and self.context.graph.facts("电影1号")

        def predict(self, examples):
            Spy.asked += examples
            act, topics = Act("qa"), TopicChoice(("own topic",), ())
            fixed = {"nlu": act, "dap": act, "goal": ["own goal"], "topic": topics, "item": ["m0"]}
            return [fixed.get(example.task, "好") for example in examples]

        def likelihood(self, samples):
            return [Likelihood(6.0, 3)] * len(samples)

    monkeypatch.setitem(sys.modules, "spies", type(sys)("spies"))
    sys.modules["spies"].Spy = Spy
    return Spy
