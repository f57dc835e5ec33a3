import json

import pandas as pd
import pyarrow.parquet as pq
import pytest
from builders import dialogue, dialogues
from hypothesis import given
from hypothesis import strategies as st

import mgcrs_data
from mgcrs_data.corpus import Act, Corpus, Item, Source, Turn
from mgcrs_data.corpus.store import FOOTER_KEY
from mgcrs_data.errors import DataError, UsageError

OFFER = Turn(
    "bot", "看《活着》吧", acts=(Act("recommendation", "活着", ("导演",)),), items=(Item("7", "活着"),)
)
TWO = [dialogue("a", "你好", OFFER, split="train"), dialogue("b", "在吗", "在", split="test")]


@pytest.fixture
def path(tmp_path):
    Corpus.from_dialogues(TWO, [Source("raw.txt", "ab12", "CC0")], [Item("9", "英雄")]).save(
        tmp_path / "c.parquet"
    )
    return tmp_path / "c.parquet"


def test_a_corpus_is_indexed_sliced_and_filtered_as_a_list_is():
    listed = [
        dialogue(f"d{n}", "你好", OFFER if n % 7 else "嗯", split=("train", "test")[n % 2])
        for n in range(1300)
    ]
    corpus, tests = Corpus.from_dialogues(listed, catalogue=[Item("9", "英雄")]).select("test"), listed[1::2]
    assert [corpus[key] for key in (0, 600, -1, "d3")] == [tests[0], tests[600], tests[-1], listed[3]]
    assert [list(corpus[part]) for part in (slice(250, 270), slice(None, None, -100), slice(0))] == [
        tests[250:270],
        tests[::-100],
        [],
    ]
    kept = corpus.filter(lambda one: one.turns[1].items)
    assert (list(kept), kept.catalogue) == ([one for one in tests if one.turns[1].items], corpus.catalogue)
    for key, error in ((650, IndexError), ("d2", KeyError)):
        with pytest.raises(error):
            corpus[key]


@given(st.lists(dialogues, max_size=3))
def test_any_dialogues_come_back_as_they_were(stored):
    assert list(Corpus.from_dialogues(stored)) == stored


@pytest.mark.parametrize(
    "turns", [["a" * 899_000], ["a" * 1_000_000], ["好" * 8_000_000], [OFFER] * 10_000], ids=range(4)
)
def test_a_dialogue_of_many_megabytes_comes_back_among_small_ones(turns):
    stored = [TWO[0], dialogue("large", *turns), TWO[1]]
    assert list(Corpus.from_dialogues(stored)) == stored


def test_dialogues_come_back_across_batches_and_splits():
    many = [dialogue(str(i), *["好"] * (1 + i % 3), split=("train", "test")[i % 2]) for i in range(1300)]
    corpus = Corpus.from_dialogues(many)
    assert list(corpus) == many
    assert list(corpus.select("test")) == many[1::2]


def test_the_footer_is_plain_json_for_any_reader(path):
    footer = json.loads(pq.read_table(path).schema.metadata[FOOTER_KEY])
    assert footer == {
        "format_version": 1,
        "converter_version": mgcrs_data.__version__,
        "sources": [{"name": "raw.txt", "sha256": "ab12", "licence": "CC0"}],
        "catalogue": [{"id": "9", "name": "英雄"}, {"id": "7", "name": "活着"}],
    }


def test_a_split_keeps_the_whole_catalogue(path):
    test = mgcrs_data.load(f"{path}@test")
    assert ([d.id for d in test], len(test), [item.id for item in test.catalogue]) == (["b"], 1, ["9", "7"])


def test_a_missing_split_names_those_there_are(path):
    with pytest.raises(DataError, match=r"no dev split \(it has: train, test\)"):
        mgcrs_data.load(f"{path}@dev")
    with pytest.raises(UsageError, match="'valid' is not a split"):
        mgcrs_data.load(f"{path}@valid")


def test_turns_are_flat_with_the_main_act(path):
    frame = mgcrs_data.load(path).turns()
    assert frame[["dialogue", "turn", "speaker"]].values.tolist() == [
        ["a", 0, "user"],
        ["a", 1, "bot"],
        ["b", 0, "user"],
        ["b", 1, "bot"],
    ]
    assert frame["topic"].isna().tolist() == [True, False, True, True]
    assert list(frame["attributes"][1]) == ["导演"]
    assert Corpus.from_dialogues([]).turns().columns.tolist() == frame.columns.tolist()


def test_a_file_filtered_in_pandas_still_loads(path):
    pd.read_parquet(path).iloc[[1, 0]].to_parquet(path)
    corpus = mgcrs_data.load(path)
    assert (list(corpus), corpus.catalogue) == (TWO[::-1], (Item("7", "活着"),))


def test_a_newer_format_asks_for_an_upgrade(path):
    pq.write_table(pq.read_table(path).replace_schema_metadata({FOOTER_KEY: '{"format_version": 2}'}), path)
    with pytest.raises(DataError, match="upgrade mgcrs-data"):
        mgcrs_data.load(path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-20], "cut off"),
        (lambda data: b'{"id": 1}', "not Parquet"),
        (lambda data: data.replace("你好".encode(), "您好".encode()), "damaged"),
    ],
)
def test_a_spoilt_file_gets_its_cause(path, spoil, cause):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(DataError, match=cause):
        list(mgcrs_data.load(path))
