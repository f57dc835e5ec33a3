import pytest
from msgspec.structs import replace

from mgcrs_data.corpus import Corpus, overlap, split, validate
from mgcrs_data.corpus.translations import outlines
from mgcrs_data.formats import convert


@pytest.fixture(scope="module")
def releases(shared):
    files = ("durecdial2/zh_dev.txt", "durecdial2/en_dev.txt", "durecdial1/dev.txt")
    return [convert("durecdial", [shared / file]) for file in files]


def test_every_translation_is_found_in_files_converted_apart_and_no_false_one(releases):
    zh, en, first = releases
    parallel = list(zip(zh.column("id"), en.column("id"), strict=True))
    assert overlap(zh, en) == parallel
    originals = dict(overlap(zh, first))
    assert sorted(overlap(first, en)) == sorted((originals[ours], theirs) for ours, theirs in parallel)
    assert len(set(outlines(first))) == len(first) == 710


@pytest.mark.parametrize("seed", [0, 7])
def test_languages_are_split_alike_together_or_apart(releases, seed):
    zh, en, _ = releases
    both = Corpus.from_dialogues([*zh, *en])
    ours, theirs, joint = (split(one, "60/10/30", seed).column("split") for one in (zh, en, both))
    assert (ours, joint) == (theirs, ours + theirs)
    assert ours.count("test") == 183


def test_all_three_files_together_leak_nothing(releases):
    together = Corpus.from_dialogues(dialogue for corpus in releases for dialogue in corpus)
    assert validate(split(together, "60/10/30")).errors == []


def test_a_translation_in_another_split_is_an_error_and_a_lookalike_in_one_language_is_none(releases):
    zh, en = (next(iter(corpus)) for corpus in releases[:2])
    (error,) = validate(Corpus.from_dialogues([replace(zh, split="train"), replace(en, split="test")])).errors
    assert (error.rule, error.message) == (
        "split-leak",
        f"it is in test, and its translation is in train as dialogue {zh.id}",
    )
    reworded = replace(zh, id="other", split="test", turns=(replace(zh.turns[0], text="喂"), *zh.turns[1:]))
    assert validate(Corpus.from_dialogues([replace(zh, split="train"), reworded])).errors == []
