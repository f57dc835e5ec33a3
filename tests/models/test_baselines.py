import pytest
from builders import dialogue

from mgcrs_data import bench, graph
from mgcrs_data.corpus import Act, Corpus, Item, Triple, Turn
from mgcrs_data.models import Context, Training, resolve
from mgcrs_data.tasks import Material, samples


def answers(name, train, test, task, **context):
    model = resolve(name).create(Context(**context))
    model.fit(Training(Material(train)))
    return model.predict([sample.example for sample in samples(test, [task])])


def rating(name, score, reply):
    act = (Act("qa", name, ("评分",), "问答"),)
    told = Turn("bot", reply, acts=act, knowledge=(Triple(name, "评分", score),))
    return dialogue(name, Turn("user", f"《{name}》评分多少", acts=act), told)


def offer(topic, film):
    wish = Turn("user", "想看电影", acts=(Act("chitchat", topic),))
    return dialogue(film, wish, Turn("bot", "看吧", acts=(Act("recommendation"),), items=(Item(film, film),)))


def test_previous_repeats_the_act_and_says_the_commonest_reply_of_the_goal():
    train = [
        rating("甲", "1", "不知道"),
        rating("乙", "2", "很高"),
        rating("丙", "3", "很高"),
        offer("爱情", "丁"),
    ]
    test = [rating("活着", "9.3", "9.3分")]
    assert answers("previous", train, test, "dap") == [Act("qa", "活着", ("评分",), "问答", "model")]
    assert answers("previous", train, test, "nlg") == ["很高"]


def test_retrieval_puts_the_turns_own_entity_and_fact_into_a_training_reply():
    train = [rating("英雄", "7.7", "英雄的评分是7.7分"), offer("爱情", "丁")]
    assert answers("retrieval", train, [rating("活着", "9.3", "?")], "nlg") == ["活着的评分是9.3分"]


def test_end_to_end_the_fact_comes_from_the_graph(tmp_path):
    (tmp_path / "g.csv").write_text("subject,relation,object\n活着,评分,9.3\n", encoding="utf-8")
    facts = graph.build(tmp_path / "g.csv", domain="movie").graph
    train = [rating(f"电影{name}", f"7.{n}", f"电影{name}有7.{n}分") for n, name in enumerate("甲乙丙丁戊己")]
    assert answers("retrieval", train, [rating("活着", "?", "?")], "response", graph=facts) == [
        "《活着》的评分是9.3。"
    ]


def test_popular_ranks_by_count_and_its_variant_by_the_topics():
    train = [offer("动作", "英雄"), offer("武侠", "英雄"), offer("爱情", "甜蜜蜜")]
    catalogue = tuple(Item(name, name) for name in ("没人看", "甜蜜蜜", "英雄"))
    test = [offer("爱情", "?")]
    assert answers("popular", train, test, "item", catalogue=catalogue) == [("英雄", "甜蜜蜜", "没人看")]
    assert answers("popular-topics", train, test, "item", catalogue=catalogue) == [
        ("甜蜜蜜", "英雄", "没人看")
    ]


@pytest.fixture(scope="module")
def strong(durecdial, tmp_path_factory):
    train, test = Corpus.from_dialogues(durecdial[:100]), Corpus.from_dialogues(durecdial[100:300])
    return bench.run("retrieval", train=train, test=test, tasks="all", output=tmp_path_factory.mktemp("run"))


@pytest.mark.parametrize(
    ("task", "metric", "floor"),
    [
        ("nlu", "type_acc", 0.97),
        ("nlu", "topic_acc", 0.93),
        ("dap", "type_acc", 0.96),
        ("dap", "attr_f1", 0.65),
        ("goal", "accuracy", 0.93),
        ("nlg", "f1", 0.52),
    ],
)
def test_the_baselines_stay_strong_on_100_real_dialogues(strong, task, metric, floor):
    assert strong.tasks[task].metrics[metric].value >= floor
