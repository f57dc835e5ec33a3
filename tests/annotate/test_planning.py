"""What is asked of whom."""

import json
import sys
from collections import Counter
from itertools import pairwise
from statistics import fmean

import pytest
from builders import dialogue
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mgcrs_data import annotate, load, models
from mgcrs_data.annotate.items.candidates import Lexicon
from mgcrs_data.annotate.items.prefill import guesses
from mgcrs_data.annotate.ledger_schema import Item, Subject
from mgcrs_data.annotate.pushing.assignment import assign
from mgcrs_data.corpus import TYPES, Act, Corpus, Turn
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph import Graph, GraphRow
from mgcrs_data.tasks import TopicChoice


def turns(lengths):
    return [
        Item(f"{d}.{n}", "", follows=f"{d}.{n - 1}" * (n > 0))
        for d, k in enumerate(lengths)
        for n in range(k)
    ]


def test_a_person_gets_a_dialogue_whole():
    items = assign(turns([10, 25, 14, 31] * 10), "abcd", 2, 0)
    changes = [now for last, now in pairwise(items) if now.follows and {*now.assignees} != {*last.assignees}]
    assert len(changes) <= 4
    assert len({frozenset(item.assignees) for item in items}) == 6


@given(st.lists(st.integers(1, 30), max_size=20), st.integers(1, 5), st.data())
def test_each_item_goes_to_as_many_people_as_asked_and_loads_are_even(lengths, people, data):
    names, overlap = "abcde"[:people], data.draw(st.integers(1, people))
    items = assign(turns(lengths), names, overlap, 0)
    assert all(len(set(item.assignees)) == len(item.assignees) == overlap for item in items)
    loads = Counter(name for item in items for name in item.assignees)
    assert max(loads[name] for name in names) - min(loads[name] for name in names) <= 1
    more = assign(items, names, people, 1)
    assert [item.assignees[:overlap] for item in more] == [item.assignees for item in items]


def test_candidates_and_their_relations_come_from_the_graph(offline, sample, saved):
    graph = Graph.load(sample / "graph.parquet")
    offline.plan(annotate.push_acts, saved(dialogue("d", "你好", "看《霸王别姬》吧", "谁拍的")), graph=graph)
    first, second, third = (item.candidates for item in offline.items())
    assert (first, next(iter(second)), next(iter(third))) == ({}, "霸王别姬", "霸王别姬")
    assert set(second["霸王别姬"]) == {fact.relation for fact in graph.facts("霸王别姬")}
    assert "张国荣" in second


def test_a_labelled_corpus_is_asked_blind_unless_it_is_reviewed(offline, saved):
    def corpus(id_):
        return saved(
            dialogue(id_, Turn("user", "英雄好看吗", acts=(Act("qa", "英雄", ("评分",)),))), name=id_
        )

    offline.plan(annotate.push_acts, corpus("blind"))
    offline.plan(annotate.push_acts, corpus("reviewed"), review=True)
    assert ["predictions" in task for task in offline.sent()] == [False, True]
    assert offline.items()[0].candidates == {"英雄": ("评分",)}


def test_the_least_certain_dialogue_comes_first_and_its_turns_stay_together(offline, sample):
    model, corpus = models.load_model(sample / "runs/linear"), load(f"{sample}/corpus.parquet@test")
    graph = Graph.load(sample / "graph.parquet")
    offline.plan(annotate.push_acts, corpus, graph=graph, prefill=model)
    guessed = zip(corpus, guesses(model, list(corpus), Lexicon(graph, []).mentions), strict=True)
    by_doubt = sorted(guessed, key=lambda pair: fmean(guess.confidence for guess in pair[1]))
    assert [d.id for d, _ in by_doubt] != corpus.column("id")
    assert [(item.subjects[0], item.suggestion.acts[0].type) for item in offline.items()] == [
        (Subject(d.id, n), guess.act.type) for d, own in by_doubt for n, guess in enumerate(own)
    ]


def test_a_title_in_title_marks_is_offered_though_the_graph_lacks_it(offline, sample, saved):
    raw = saved(dialogue("d", "《霸王别姬》和『无人知晓』呢"))
    offline.plan(annotate.push_acts, raw, graph=Graph.load(sample / "graph.parquet"))
    assert list(offline.items()[0].candidates)[:2] == ["无人知晓", "霸王别姬"]


def test_suggested_and_named_attributes_are_among_the_fifteen_that_have_keys(offline, saved):
    graph = Graph.from_rows([GraphRow("movie", "Coco", f"fact{n}", "1", ()) for n in range(30)])
    turn = Turn("user", "Coco, and its fact28", acts=(Act("qa", "Coco", ("fact29", "own")),))
    offline.plan(annotate.push_acts, saved(dialogue("d", turn)), graph=graph, review=True)
    (item,) = offline.items()
    assert len(item.attributes) == 15
    assert {"fact28", "fact29", "own", "fact0"} < set(item.attributes)


def test_a_model_of_goals_and_topics_can_suggest_acts():
    class Planner(models.Model):
        tasks = ("goal", "topic", "item")

        def predict(self, examples):
            goals = [("电影推荐",), ("谈论",), ("no such goal",)]
            return [goals[e.turn] if e.task == "goal" else TopicChoice(("英雄",), ()) for e in examples]

    (found,) = guesses(Planner(models.Settings(), models.Context()), [dialogue("d", *"一二三")], lambda _: [])
    assert [g.act and (g.act.type, g.act.topic) for g in found] == [
        ("recommendation", "英雄"),
        ("chitchat", "英雄"),
        None,
    ]
    with pytest.raises(UsageError, match="--prefill needs"):
        guesses(Planner(models.Settings(), models.Context(tasks=("item",))), [], str.split)


def test_a_planned_topic_that_nobody_named_yields_to_what_the_utterance_names():
    class Stubborn(models.Model):
        tasks = ("dap",)

        def predict(self, examples):
            return [Act("qa", "Hero")] * len(examples)

    said = dialogue("d", "hello", "try Farewell", "Farewell or Rouge", "or Hero", "with Leung")
    model = Stubborn(models.Settings(), models.Context())
    (found,) = guesses(model, [said], lambda text: list(filter(str.istitle, text.split())))
    assert [guess.act.topic for guess in found] == ["Hero", "Farewell", "Rouge", "Hero", "Hero"]


@pytest.mark.parametrize("inside", [False, True])
def test_what_a_server_gets_does_not_depend_on_the_gold_answers(offline, sample, inside):
    gold, *others = load(f"{sample}/corpus.parquet@dev")
    model, sent = models.load_model(sample / "runs/previous"), []
    for type_ in TYPES[:2]:
        known = replace(
            gold, turns=tuple(replace(t, acts=(Act(type_, t.text[:2], (type_,)),)) for t in gold.turns)
        )
        corpus = Corpus.from_dialogues(others + [known] * inside)
        (offline.folder / "ledger" / "acts.json").unlink(missing_ok=True)
        options = {"gold": Corpus.from_dialogues([known]), "gold_items": 5, "prefill": model, "review": True}
        offline.plan(annotate.push_acts, corpus, **options)
        sent.append([task | {"data": task["data"] | {"batch": ""}} for task in offline.sent()])
    assert sent[0] == sent[1]
    assert [item.assignees for item in offline.items() if item.gold] == [("a", "b", "c")] * 5


def test_a_corpus_may_grow_between_pushes_and_its_utterances_may_not_change(offline, saved, mgcrs):
    offline.plan(annotate.push_acts, saved(dialogue("d", "一", "二")))
    before = offline.items()
    offline.plan(annotate.push_acts, saved(dialogue("e", "三"), dialogue("d", "一", "二")))
    assert (offline.items()[:2], len(offline.items())) == (before, 3)
    changed = saved(dialogue("d", "一", "贰"))
    message = mgcrs("annotate", "push", offline.folder, "acts", changed, status=1).stderr
    assert "has changed since it was pushed: dialogue e is gone, dialogue d has other utterances" in message


def test_the_sample_of_triples_is_seeded_and_can_be_enlarged(offline, sample):
    graph = Graph.load(sample / "graph.parquet")
    offline.plan(annotate.push_triples, graph, sample=20)
    first = offline.items("triples")
    offline.plan(annotate.push_triples, graph, sample=20)
    assert offline.items("triples") == first
    assert len({item.subjects[0].triple[0] for item in first}) > 3
    offline.plan(annotate.push_triples, graph)
    assert (offline.items("triples")[:20], len(offline.items("triples"))) == (first, 300)
    with pytest.raises(DataError, match="has changed since"):
        offline.plan(annotate.push_triples, Graph(graph.table[1:]))


def test_a_gold_triple_looks_like_any_other(offline, sample, tmp_path):
    (gold := tmp_path / "gold.csv").write_text(
        "Subject;Relation;Object;Correct\n周杰伦;birthday;1900;No\n", "gb18030"
    )
    offline.plan(annotate.push_triples, Graph.load(sample / "graph.parquet"), sample=5, gold=gold)
    (item,) = [item for item in offline.items("triples") if item.gold]
    assert (item.gold.scores, item.subjects, item.html.count("<p")) == ({"correct": 0}, (), 4)
    assert "生日" in item.html


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("e,1", "line 2: the corpus has no dialogue e"),
        ("d,2", "line 2: suitable is '2'"),
        ("d,", "line 2: suitable is empty"),
        ("", "no row of gold"),
    ],
)
def test_a_bad_row_of_gold_is_named(offline, saved, tmp_path, row, cause):
    (gold := tmp_path / "gold.csv").write_text(f"dialogue,suitable\n{row}\n")
    with pytest.raises(DataError, match=cause):
        offline.plan(annotate.push_quality, saved(dialogue("d", "一")), gold=gold)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["push", "{work}", "acts", "{corpus}", "--overlap", "4"], "has 3 annotators"),
        (["push", "{new}", "acts", "{corpus}"], "mgcrs annotate serve"),
        (["push", "{work}", "ratings", "{sample}/runs/linear"], "no replies to rate"),
        (["pull", "{work}"], "nothing has been pushed"),
        (["serve", "{new}"], "name the annotators"),
        (["serve", "{new}", "--annotators", "a,A"], "a name of their own"),
        (["serve", "{new}", "--annotators", "a", "--url", "labels"], "address alone"),
        (["reassign", "{work}", "--to", "a"], "nothing has been pushed"),
        (["serve", "{work}", "--shared"], "set up with separate servers"),
    ],
)
def test_wrong_usage_gets_advice(offline, sample, mgcrs, tmp_path, arguments, message):
    places = {
        "work": offline.folder,
        "new": tmp_path / "new",
        "corpus": sample / "corpus.parquet",
        "sample": sample,
    }
    assert message in mgcrs("annotate", *(word.format(**places) for word in arguments), status=2).stderr
    assert not (tmp_path / "new").exists()


def test_only_the_servers_need_the_extra(offline, saved, mgcrs, monkeypatch):
    offline.plan(annotate.push_acts, saved(dialogue("d", "一")))
    for module in ("serving", "studio", "transfer"):
        monkeypatch.delitem(sys.modules, f"mgcrs_data.annotate.server.{module}", raising=False)
        monkeypatch.delattr(f"mgcrs_data.annotate.server.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "label_studio_sdk.core.api_error", None)
    assert "'annotate' extra" in mgcrs("annotate", "pull", offline.folder, status=2).stderr
    offline.answer("a", [Act("qa")])
    assert json.loads(mgcrs("annotate", "merge", offline.folder, "--json").stdout)["acts"]["settled"] == 1
