import pytest
from builders import dialogue
from msgspec.structs import replace

from benchmarks.graph_linking import evaluate, half
from mgcrs_data.corpus import Act, Corpus, Item, Turn
from mgcrs_data.formats import convert
from mgcrs_data.graph import build, link


def acts(graph, *turns, **fields):
    (linked,) = link(graph, Corpus.from_dialogues([dialogue("a", *turns, **fields)]))
    return [turn.acts for turn in linked.turns]


def derived(topic, *attributes, type="knowledge"):
    return (Act(type, topic, attributes, provenance="derived"),)


@pytest.fixture(scope="module")
def kdconv(shared):
    corpus = convert("kdconv", [shared / "kdconv/film/dev.json"])
    return build(corpus).graph, half(corpus, tuning=False)


def test_topics_come_from_names_and_attributes_from_values(sample):
    texts = ["你好", "周杰伦的生日是哪天？", "1979年1月18日，摩羯座。", "他的晴天很好听", "晴天收在叶惠美里"]
    assert acts(sample, *texts) == [
        (),
        derived("周杰伦", "生日"),
        derived("周杰伦", "星座", "生日"),
        derived("晴天"),
        derived("晴天", "所属专辑"),
    ]


def test_attributes_are_spelled_as_the_corpus_spells_them(sample):
    assert acts(sample, "周杰伦生于1979年", corpus="kdconv") == [derived("周杰伦", "出生日期")]
    assert acts(sample, "周杰伦 was born in 1979", language="en") == [derived("周杰伦", "Birthday")]


def test_given_labels_stay_and_only_gaps_are_filled(sample):
    given = [
        Act("qa", "王菲", ("身高",), provenance="annotated"),
        Act("qa", "周杰伦"),
        Act("qa", None, ("身高",)),
    ]
    turns = [Turn("bot", "周杰伦是摩羯座", acts=(act,)) for act in given]
    assert acts(sample, *turns) == [
        (given[0],),
        derived("周杰伦", "星座", type="qa"),
        derived("周杰伦", "身高", type="qa"),
    ]


def test_a_topic_carries_on_except_into_small_talk(sample):
    turns = [Turn("user", "好的", acts=(Act(type),)) for type in ("recommendation", "chitchat")]
    assert acts(sample, "看看功夫", *turns)[1:] == [
        derived("功夫", type="recommendation"),
        (Act("chitchat"),),
    ]


def test_a_topic_does_not_carry_on_into_a_new_goal(sample):
    weather = Turn("user", "会下雨吗", acts=(Act("task", goal="问天气"),))
    assert acts(sample, "看看功夫", weather)[1] == weather.acts


def test_a_recommended_item_is_not_made_the_topic(sample):
    turn = Turn("bot", "看看功夫", acts=(Act("recommendation"),), items=(Item("1", "功夫(2004)"),))
    assert acts(sample, turn) == [turn.acts]


@pytest.mark.parametrize("given", [(), (Act("qa"),)], ids=["unlabelled", "typed"])
def test_a_pronoun_is_the_book_under_discussion(graph_of, given):
    graph = graph_of("book,It,Pages,1138", "book,Emma,Pages,474", "book,Emma,Author,Jane Austen")
    texts = ["Try Emma.", "How long is it?", "It has 474 pages.", "Who is the author?", "And how long is It?"]
    found = [acts_[:1] for acts_ in acts(graph, *(Turn("user", t, acts=given) for t in texts), language="en")]
    type_ = "qa" if given else "knowledge"
    assert found[1:3] == [derived("Emma", type=type_), derived("Emma", "Pages", type=type_)]
    assert found[3:] == [derived("Emma", "Author", type="qa") if given else (), derived("It", type=type_)]


def test_no_label_depends_on_a_later_turn(kdconv):
    graph, dialogues = kdconv
    whole = [replace(d, turns=tuple(Turn(t.speaker, t.text) for t in d.turns)) for d in dialogues[:20]]
    cut = [replace(d, turns=d.turns[: 1 + index % 12]) for index, d in enumerate(whole)]
    for full, start in zip(*(link(graph, Corpus.from_dialogues(part)) for part in (whole, cut)), strict=True):
        assert full.turns[: len(start.turns)] == start.turns


def test_it_recovers_most_of_kdconvs_own_labels(kdconv):
    topics, attributes = evaluate(*kdconv, keep_types=False)
    assert min(*topics, *attributes) > 0.7


def test_the_command_may_replace_the_corpus_but_not_with_one_split_of_it(mgcrs, sample, tmp_path):
    graph, corpus = tmp_path / "g.parquet", tmp_path / "c.parquet"
    sample.save(graph)
    Corpus.from_dialogues([dialogue("a", "看功夫", split="dev"), dialogue("b", "好", split="test")]).save(
        corpus
    )
    mgcrs("kg", "link", graph, f"{corpus}@dev", "-o", corpus, status=2)
    mgcrs("kg", "link", graph, corpus, "-o", graph, status=2)
    assert "1 turns have new labels" in mgcrs("kg", "link", graph, corpus, "-o", corpus).stderr
    assert [d.turns[0].acts for d in Corpus.load(corpus)] == [derived("功夫"), ()]
