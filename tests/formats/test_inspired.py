import json

import pytest

from mgcrs_data.corpus import Act, Item, stats
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert

HEADER = "dialog_id|utt_id|speaker|turn_id|text|movies|genres|first_label|second_label"
ROWS = [
    "a|1|SEEKER|1|I liked QUOTATION_MARKUpQUOTATION_MARK.|Up (2009)|||",
    "a|2|RECOMMENDER|2|I just saw a better film.|Us (2019)||personal_experience|",
    "a|3|RECOMMENDER|2|Like Up, Coco is a comedy.|Up (2009);  Coco (2017)|comedy|credibility|",
    "a|4|RECOMMENDER|2|Watch Coco!|Coco (2017)||Encouragement|Personal opinion",
    "b|1|RECOMMENDER|1|Seen Up?|Up (2009)||experience_inquiry|",
]


@pytest.fixture
def table(write):
    return lambda rows: write("train.tsv", "\n".join([HEADER, *rows, ""]).replace("|", "\t"))


def test_the_public_file_has_all_strategies_and_its_outcome_in_extra_alone(public):
    corpus = public("inspired", "inspired")
    assert (stats(corpus).goals, stats(corpus).recommendations) == (14, 251)
    assert not [t.text for d in corpus for t in d.turns if "QUOTATION_MARK" in t.text]
    first = next(iter(corpus))
    assert (first.profile, first.situation, first.knowledge) == ((), None, ())
    assert json.loads(first.extra)["fine_label"] == "accept_rating_good"
    assert [item.name for turn in first.turns for item in turn.items] == ["Full Metal Jacket (1987)"]


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (3, 1, 0, 2, 4)])
def test_a_turn_has_its_sentences_strategies_and_the_films_that_it_is_the_first_to_name(table, order):
    first, second = convert("auto", table([ROWS[row] for row in order]))
    seeker, recommender = first.turns
    assert (seeker.speaker, seeker.text, seeker.acts, seeker.items) == ("user", 'I liked "Up".', (), ())
    assert recommender.text == "I just saw a better film. Like Up, Coco is a comedy. Watch Coco!"
    assert recommender.items == (Item("Coco (2017)", "Coco (2017)"),)
    assert recommender.acts == (
        Act("chitchat", goal="personal_experience"),
        Act("knowledge", "Up (2009)", goal="credibility"),
        Act("knowledge", "comedy", goal="credibility"),
        Act("recommendation", goal="encouragement"),
        Act("recommendation", goal="personal_opinion"),
    )
    assert (second.split, second.turns[0].items[0].name) == ("train", "Up (2009)")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a|5|SEEKER|3|Hi||||||more", "line 4: the row has 11 cells"),
        ("a|5|JUDGE|3|Hi||||", "'judge' is neither"),
        ("a|5|RECOMMENDER|3|Hi|||flattery|", "'flattery' is not a strategy"),
        ("a|five|SEEKER|3|Hi||||", "utt_id that is no number"),
    ],
)
def test_a_broken_row_takes_its_whole_dialogue_and_no_other(table, row, cause):
    path = table([*ROWS[:2], row, *ROWS[2:]])
    with pytest.raises(DataError, match=cause):
        convert("inspired", path)
    assert convert("inspired", path, skip_invalid=True).column("id") == ["b"]


def test_a_dialogue_whose_rows_are_apart_is_refused_not_cut_in_two(table):
    with pytest.raises(DataError, match="line 4: the rows of a are apart"):
        convert("inspired", table([ROWS[0], ROWS[4], ROWS[1]]), skip_invalid=True)
