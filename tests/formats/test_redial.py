import json
import re

import pytest

from mgcrs_data.corpus import Item, stats
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert


def record(*messages, **fields):
    sent = [{"senderWorkerId": sender, "text": text} for sender, text in messages]
    return {
        "conversationId": "1",
        "initiatorWorkerId": 7,
        "respondentWorkerId": 8,
        "messages": sent,
        **fields,
    }


def test_the_public_file_has_its_catalogue_and_titles_in_place_of_numbers(public):
    corpus = public("redial", "redial")
    assert (len(corpus.catalogue), stats(corpus).recommendations) == (6_924, 3_231)
    assert not [t.text for d in corpus for t in d.turns if re.search(r"@\d|&\w+;|  ", t.text)]
    first = next(iter(corpus))
    assert (first.id, first.user_id, first.profile, first.situation) == ("6712", "368", (), None)
    assert first.turns[2].text == "Im looking for a great documentary do you have any suggestions"
    assert first.turns[3].items == (Item("191911", "Man on Wire (2008)"),)
    assert json.loads(first.extra)["initiatorQuestions"]["191911"] == {"suggested": 1, "seen": 0, "liked": 1}


def test_an_item_is_a_film_that_the_recommender_is_the_first_to_name(write):
    films = {"1": "Up  (2009)", "2": "Coco (2017)", "3": "Heat (1995)", "4": "Coco  (2017)", "5": None}
    said = (
        (7, "I loved @1"),
        (8, "@1 &amp; @2"),
        (7, " "),
        (8, "or @3, @2?"),
        (7, "@3!"),
        (8, "@4 or @5 @8pm"),
    )
    (dialogue,) = convert("auto", write("test_data.jsonl", [record(*said, movieMentions=films)]))
    assert [(turn.speaker, turn.text, [item.id for item in turn.items]) for turn in dialogue.turns] == [
        ("user", "I loved Up (2009)", []),
        ("bot", "Up (2009) & Coco (2017) or Heat (1995), Coco (2017)?", ["2", "3"]),
        ("user", "Heat (1995)!", []),
        ("bot", "Coco (2017) or @5 @8pm", []),
    ]
    assert dialogue.turns[1].raw_text == "@1 &amp; @2\nor @3, @2?"


def test_the_catalogue_gives_a_title_that_a_record_has_lost(write):
    write("movies_with_mentions.csv", "movieId,movieName,nbMentions\n5.0,Us (2019),9\n")
    records = [record((8, "@5"), movieMentions=films) for films in ({"5": None}, [])]
    assert [d.turns[0].text for d in convert("redial", write("a.jsonl", records))] == ["Us (2019)"] * 2


def test_a_row_of_the_catalogue_that_is_no_film_is_named(write):
    write("movies_with_mentions.csv", "movieId,movieName,nbMentions\n5,Us (2019),9\nTotal,,9\n")
    with pytest.raises(DataError, match="line 3: a film needs a movieId and a movieName"):
        convert("redial", write("a.jsonl", [record((8, "@5"))]))


def test_numbers_that_pandas_gave_a_point_are_the_same_workers(write):
    (dialogue,) = convert("redial", write("a.jsonl", [record((7.0, "Hi"), ("8", "Hi"), conversationId=1.0)]))
    assert (dialogue.id, [turn.speaker for turn in dialogue.turns]) == ("1", ["user", "bot"])


def test_a_third_sender_is_named(write):
    with pytest.raises(DataError, match="worker 9 sends a message"):
        convert("redial", write("a.jsonl", [record((7, "Hi"), (9, "Hi"))]))
