from collections import Counter

import pytest
from builders import dialogue
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.corpus import Corpus, draw, split, validate
from mgcrs_data.corpus.splits import split_sizes
from mgcrs_data.errors import DataError

HUNDRED = [dialogue(f"d{i}", f"第{i}句") for i in range(100)]


def splits(dialogues, ratio="30/10/60", seed=0):
    return {d.id: d.split for d in split(Corpus.from_dialogues(dialogues), ratio, seed)}


def test_splits_have_the_asked_sizes():
    assert Counter(splits(HUNDRED).values()) == {"train": 30, "dev": 10, "test": 60}
    assert Counter(splits(HUNDRED, "0.8/0/0.2").values()) == {"train": 80, "test": 20}


@given(st.integers(0, 10**6), st.lists(st.integers(0, 100), min_size=3, max_size=3).filter(any))
def test_sizes_add_up_and_stay_near_their_shares(total, shares):
    sizes = split_sizes(total, shares)
    assert sum(sizes) == total
    assert all(abs(size - total * share / sum(shares)) < 1 for size, share in zip(sizes, shares, strict=True))


def test_a_split_depends_on_the_seed_and_not_on_the_order():
    assert splits(HUNDRED) == splits(HUNDRED[::-1]) != splits(HUNDRED, seed=1)


def test_copies_stay_in_one_split():
    copies = [dialogue(f"c{i}", f"第 {i} 句。") for i in range(100)]
    assert validate(split(Corpus.from_dialogues(HUNDRED + copies), "33/34/33")).errors == []


def test_too_few_dialogues_are_refused():
    with pytest.raises(DataError, match="dev would be empty"):
        splits(HUNDRED[:3])


def test_draws_are_nested_and_seeded():
    assert draw(HUNDRED, 10) == draw(HUNDRED[::-1], 30)[:10] != draw(HUNDRED, 10, seed=1)
    with pytest.raises(DataError, match="101 shots from 100"):
        draw(HUNDRED, 101)


def test_the_command_splits_in_place_but_never_loses_dialogues(tmp_path, mgcrs):
    path = tmp_path / "c.parquet"
    Corpus.from_dialogues(HUNDRED).save(path)
    assert "60 train, 10 dev, 30 test" in mgcrs("split", path, "--ratio", "60/10/30", "-o", path).stderr
    assert (
        "is an input too" in mgcrs("split", f"{path}@train", "--ratio", "1/1/1", "-o", path, status=2).stderr
    )
    assert "such as 30/10/60" in mgcrs("split", path, "--ratio", "80/20", "-o", path, status=2).stderr
    assert len(Corpus.load(path)) == 100
