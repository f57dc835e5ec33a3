"""From the ledger to results."""

import csv
import json

import pytest
from builders import dialogue

from mgcrs_data import annotate, load
from mgcrs_data.annotate import forms
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import Answer
from mgcrs_data.corpus import Act, Corpus, Item, ProfileEntry, Turn, validate
from mgcrs_data.graph import Graph, GraphRow

QA, TASK, CHAT = Act("qa"), Act("task"), Act("chitchat")


def counts(outcome):
    return outcome.settled, outcome.tied, outcome.open


def test_a_tie_waits_for_the_other_votes_and_then_goes_to_someone_new(offline, saved):
    offline.plan(annotate.push_acts, saved(dialogue("d", "一")), overlap=2)
    first, second = offline.items()[0].assignees
    offline.answer(first, [QA])
    offline.answer(second, [TASK])
    for _ in range(2):
        merged = annotate.merge(offline.folder)
    assert (counts(merged.outcomes["acts"]), next(iter(merged.corpus)).turns[0].acts) == ((0, 1, 0), ())
    (item,) = offline.items("acts-adjudication")
    assert {*item.assignees} == {"a", "b", "c"} - {first, second}
    (task,) = offline.sent("acts-adjudication")
    assert [choice["html"] for choice in task["data"]["rulings"]][:2] == ["类型: 问答", "类型: 任务"]

    offline.answer(item.assignees[0], [QA], "acts-adjudication", was_cancelled=True)
    assert annotate.merge(offline.folder).outcomes["acts"].unassigned == 1
    for adjudicator in (first, None):
        annotate.merge(offline.folder, adjudicator=adjudicator)
    offline.answer(first, [CHAT], "acts-adjudication")
    assert list(annotate.merge(offline.folder).corpus.turns().type) == ["chitchat"]
    assert annotate.agreement(offline.folder).keys() == {"acts"}


def test_a_tie_that_a_third_vote_may_break_is_not_adjudicated(offline, saved):
    offline.plan(annotate.push_acts, saved(dialogue("d", "一")), overlap=3)
    offline.answer("a", [QA])
    offline.answer("b", [TASK])
    assert counts(annotate.merge(offline.folder).outcomes["acts"]) == (0, 0, 1)
    offline.answer("c", [CHAT])
    assert counts(annotate.merge(offline.folder, adjudicator="c").outcomes["acts"]) == (0, 1, 0)
    assert offline.items("acts-adjudication")[0].assignees == ("c",)


@pytest.fixture
def tied(offline, saved):
    """Two people agree on an attribute, a second act and a profile entry, and not on the type."""
    offline.plan(annotate.push_acts, saved(dialogue("d", "一")), overlap=2)
    parties = offline.items()[0].assignees
    for name, type_ in zip(parties, ("qa", "task"), strict=True):
        offline.answer(name, [Answer((Act(type_, "Coco", ("director",)), CHAT), (ProfileEntry("k", "v"),))])
    annotate.merge(offline.folder)
    return *parties, *{"a", "b", "c"}.difference(parties)


def only_turn(folder, **options):
    return next(iter(annotate.merge(folder, **options).corpus)).turns[0]


def test_the_answer_of_one_from_whom_a_tie_was_taken_is_reported_and_does_not_count(offline, tied):
    first, _, neutral = tied
    for adjudicator in (first, neutral):
        annotate.merge(offline.folder, adjudicator=adjudicator)
    (warning,) = offline.answer(first, [QA], "acts-adjudication").warnings
    assert (warning.rule, only_turn(offline.folder).acts) == ("withdrawn", ())
    offline.answer(neutral, [TASK], "acts-adjudication")
    offline.answer(first, [CHAT], "acts-adjudication")
    assert only_turn(offline.folder).acts[0].type == "task"


def test_a_party_cannot_settle_a_tie_on_the_adjudicators_task(offline, tied):
    Ledger(offline.folder).note_accounts(tied[2], {2: tied[0]})
    offline.answer(tied[2], [QA], "acts-adjudication", completed_by=2, updated_by=2)
    assert only_turn(offline.folder).acts == ()


def test_a_tie_that_its_parties_resolve_is_withdrawn(offline, tied):
    for name in tied[:2]:
        offline.answer(name, [QA])
    assert only_turn(offline.folder).acts[0].type == "qa"
    assert offline.items("acts-adjudication")[0].assignees == ()


@pytest.mark.parametrize(("topic", "attributes"), [("Coco", ("director",)), ("Hero", ())])
def test_a_ruling_on_a_form_that_opened_empty_loses_nothing_that_was_agreed(offline, tied, topic, attributes):
    result = forms.result_of("acts", offline.items()[0], Answer((Act("qa", topic),)))
    offline.answer(tied[2], [result], "acts-adjudication")
    turn = only_turn(offline.folder)
    assert [(act.topic, act.attributes) for act in turn.acts] == [(topic, attributes), (None, ())]
    assert turn.profile_updates == (ProfileEntry("k", "v"),)


def test_an_item_is_open_until_it_has_all_its_labels(offline, saved, mgcrs):
    offline.plan(annotate.push_acts, saved(dialogue("d", "一")), overlap=2)
    first, second = offline.items()[0].assignees
    offline.answer(first, [QA])
    printed = mgcrs("annotate", "merge", offline.folder).stdout
    assert "0 of 1 items settled" in printed
    assert "1 of the open have too few labels" in printed
    offline.answer(second, [QA])
    assert counts(annotate.merge(offline.folder).outcomes["acts"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        (("police story", ()), ("Police  Story", ()), ("Police  Story", ())),
        (("《英雄》", ()), ("英雄", ()), ("英雄", ())),
        (("ｃｏｃｏ", ("NARRATOR",)), ("coco", ("narrator",)), ("Coco", ("Narrator",))),
        ((None, ("narrator, writer",)), (None, ("writer", "Narrator")), (None, ("Narrator", "writer"))),
        ((None, ("导演、编剧，",)), (None, ("导演; 编剧",)), (None, ("导演", "编剧"))),
        ((None, ("cast, crew",)), (None, ("cast, crew",)), (None, ("cast, crew",))),
    ],
)
def test_spellings_of_one_name_agree_and_a_typed_list_is_taken_apart(offline, saved, first, second, merged):
    graph = Graph.from_rows([GraphRow("movie", "Coco", name, "1", ()) for name in ("Narrator", "cast, crew")])
    offline.plan(annotate.push_acts, saved(dialogue("d", "Coco", language="en")), graph=graph, overlap=3)
    offline.answer("a", [Answer((Act("qa", *first),), (ProfileEntry("Likes", "jazz"),))])
    offline.answer("b", [Answer((Act("qa", *second),), (ProfileEntry("likes", "Jazz"),))])
    turn = only_turn(offline.folder)
    assert (turn.acts[0].topic, turn.acts[0].attributes) == merged
    assert turn.profile_updates == (ProfileEntry("Likes", "Jazz"),)
    assert {field.observed for field in annotate.agreement(offline.folder)["acts"].values()} == {1}


def test_two_corpora_are_joined_only_on_request(offline, saved, mgcrs, tmp_path):
    for id_ in "de":
        offline.plan(annotate.push_acts, saved(dialogue(id_, id_), name=f"{id_}.parquet"), overlap=3)
    offline.answer("a", [QA, TASK])
    merge = ["annotate", "merge", offline.folder, "-o", output := tmp_path / "out.parquet"]
    assert "2 corpora were pushed" in mgcrs(*merge, status=2).stderr
    assert "was not pushed" in mgcrs(*merge, "--corpus", output, status=2).stderr
    assert not output.exists()
    mgcrs(*merge, "--corpus", tmp_path / "e.parquet")
    assert list(load(output).turns().type) == ["task"]
    mgcrs(*merge, "--join")
    assert list(load(output).turns().type) == ["qa", "task"]


def test_a_corpus_that_grew_under_another_name_or_is_pushed_by_splits_is_one(offline, saved):
    d, e = dialogue("d", "一", split="train"), dialogue("e", "二", split="test")
    grown = saved(d, e, name="grown.parquet")
    for source in (Corpus.from_dialogues([d]), saved(d), f"{grown}@train", f"{grown}@test"):
        offline.plan(annotate.push_acts, source, overlap=3)
    offline.answer("a", [QA, TASK])
    assert list(annotate.merge(offline.folder).corpus.turns().type) == ["qa", "task"]


@pytest.mark.parametrize(("review", "profile"), [(False, ["old", "new"]), (True, ["new"])])
def test_merging_keeps_what_the_annotators_did_not_see(offline, saved, review, profile):
    old = Turn(
        "bot",
        "一",
        "[1] 一",
        (Act("qa", goal="问答"),),
        (Item("1", "英雄"),),
        (),
        (ProfileEntry("k", "old"),),
    )
    source = dialogue("d", old, old, split="dev", extra='{"x": 1}')
    offline.plan(annotate.push_acts, saved(source), overlap=3, review=review)
    offline.answer("a", [Answer((Act("qa", "英雄"), TASK), (ProfileEntry("k", "new"),))])
    corpus = annotate.merge(offline.folder).corpus
    (merged,) = corpus
    new, untouched = merged.turns
    assert new.acts == (Act("qa", "英雄", (), "问答", "annotated"), Act("task", provenance="annotated"))
    assert [entry.value for entry in new.profile_updates] == profile
    assert (new.raw_text, new.items, untouched, merged.split, merged.extra) == (
        "[1] 一",
        old.items,
        old,
        "dev",
        source.extra,
    )
    assert not validate(corpus).errors


def test_a_corpus_that_changed_since_the_push_is_merged_only_where_that_is_safe(
    offline, saved, mgcrs, tmp_path
):
    offline.plan(annotate.push_acts, path := saved(dialogue("d", "一")), overlap=3)
    offline.answer("a", [QA])
    merge = ["annotate", "merge", offline.folder, "-o", output := tmp_path / "out.parquet"]
    saved(dialogue("d", "一", split="test"), dialogue("e", "二"))
    mgcrs(*merge)
    assert load(output).column("split") == ["test", None]
    saved(dialogue("d", "壹"))
    assert "has changed since it was pushed: dialogue d" in mgcrs(*merge, status=1).stderr
    mgcrs(*merge, "--as-pushed")
    assert list(load(output).turns().text) == ["一"]
    Graph.from_rows([GraphRow("star", "s", "r", "o", ())]).save(graph := tmp_path / "graph.parquet")
    offline.plan(annotate.push_triples, Graph.load(graph))
    (notes := tmp_path / "notes.txt").write_text("mine")
    for precious in (
        path,
        graph,
        offline.folder / "ledger" / "ledger.jsonl",
        offline.folder / "servers" / "team.json",
        next((offline.folder / "ledger").glob("corpus-*")),
        notes,
    ):
        assert "left as it is" in mgcrs(*merge[:-1], precious, status=2).stderr


def test_status_gives_gold_accuracy_and_accepted_suggestions(offline, saved, mgcrs):
    def labelled(id_, *texts):
        return dialogue(id_, *(Turn("user", text, acts=(QA,)) for text in texts))

    gold = Corpus.from_dialogues([labelled("gold", "五", "六")])
    offline.plan(annotate.push_acts, saved(labelled("d", *"一二三四")), gold=gold, review=True, overlap=3)
    offline.answer(
        "a", [TASK if "六" in item.html or "四" in item.html else QA for item in offline.items()], lead_time=3
    )
    work = annotate.status(offline.folder).annotators[0]
    assert (work.tasks, work.gold, work.gold_accuracy, work.suggested, work.accepted_unchanged) == (
        6,
        2,
        0.5,
        4,
        0.75,
    )
    assert "50% of 2" in mgcrs("annotate", "status", offline.folder).stdout
    assert annotate.merge(offline.folder).corpus.column("id") == ["d"]


def test_the_quality_review_lists_the_dialogues_to_revise(offline, saved, mgcrs, tmp_path):
    offline.plan(annotate.push_quality, saved(*(dialogue(id_, id_) for id_ in "defg")), overlap=3)
    ids = [item.subjects[0].dialogue for item in offline.items("quality")]
    for name, failed in {"a": "de", "b": "d", "c": ""}.items():
        answers = [
            Answer(scores={"suitable": int(i not in failed)}, comment=f"={name}" * (i in failed)) for i in ids
        ]
        offline.answer(name, answers, "quality")
    printed = mgcrs("annotate", "merge", offline.folder, "-o", tmp_path / "out.parquet").stdout
    assert "fit for use: 0.750, 95% interval 0.301 to 0.954" in printed
    with (offline.folder / "revise.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["dialogue", "comments"], ["d", "'=a\n=b"]]
    review = json.loads(load(tmp_path / "out.parquet").column("extra")[0])["quality_review"]
    assert review == {"suitable": 0, "comments": ["=a", "=b"]}
    assert "suitable: 0 / 1 (4)" in mgcrs("annotate", "agreement", offline.folder).stdout
    mgcrs("annotate", "merge", offline.folder)
    (offline.folder / "revise.csv").write_text("my,own,table\n")
    assert "left as it is" in mgcrs("annotate", "merge", offline.folder, status=2).stderr


def test_the_audit_gives_accuracy_over_the_sample_and_not_over_gold(offline, sample, tmp_path):
    (gold := tmp_path / "gold.csv").write_text("subject,relation,object,correct\nx,y,z,0\n")
    offline.plan(annotate.push_triples, Graph.load(sample / "graph.parquet"), sample=20, gold=gold, overlap=3)
    items = offline.items("triples")
    wrong = next(item for item in items if not item.gold)
    offline.answer("a", [{"correct": int(item != wrong and not item.gold)} for item in items], "triples")
    outcome = annotate.merge(offline.folder).outcomes["triples"]
    assert (outcome.items, outcome.share.value, outcome.rejected[0].subject) == (
        20,
        0.95,
        wrong.subjects[0].triple,
    )
    assert (outcome.share.low, outcome.share.high) == pytest.approx((0.7639, 0.9911), abs=1e-4)
    assert annotate.status(offline.folder).annotators[0].gold_accuracy == 1


def test_without_labels_there_is_nothing_to_merge_or_compare(offline, saved, mgcrs, tmp_path):
    offline.plan(annotate.push_acts, saved(dialogue("d", "一")))
    assert (
        "no labels yet" in mgcrs("annotate", "merge", offline.folder, "-o", tmp_path / "out", status=1).stderr
    )
    assert "--overlap 2" in mgcrs("annotate", "agreement", offline.folder, status=1).stderr
    assert not (tmp_path / "out").exists()
