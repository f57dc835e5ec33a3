from concurrent.futures import ThreadPoolExecutor

import pytest
from builders import dialogue
from click.testing import CliRunner

from mgcrs_data import bench
from mgcrs_data.annotate.items.gold import GoldTable
from mgcrs_data.annotate.items.systems import System, rating_items
from mgcrs_data.cli import main
from mgcrs_data.corpus import Act, Corpus, Item, ProfileEntry, Triple, Turn, validate
from mgcrs_data.dialogue import Conversation, Transcript
from mgcrs_data.models import Context, Model, Settings, Training, resolve, save_model
from mgcrs_data.tasks import Material, TopicChoice

FILMS = (Item("1", "活着(1994)"), Item("2", "英雄"), Item("3", "一代宗师"))


class Stubborn(Model):
    """Always plans the first film, and left to itself, always names it."""

    def predict(self, examples):
        (example,) = examples
        self.profile = example.profile
        act = Act("recommendation", "活着")
        worded = f"看《{example.acts[0].topic or '活着'}》吧" if example.acts else "看《活着》吧"
        return [
            {"nlu": Act("chitchat"), "dap": act, "item": ("1", "2", "3"), "topic": None}.get(
                example.task, worded
            )
        ]


def test_a_rejected_item_is_not_offered_again_and_the_model_sees_the_profile():
    conversation = Conversation(model := Stubborn(Settings(), Context(catalogue=FILMS)))
    turns = [conversation.say(text).bot for text in ("我喜欢剧情片", "看过了", "换一个", "不喜欢")]
    assert [turn.items for turn in turns] == [FILMS[:1], FILMS[1:2], FILMS[2:], ()]
    assert [turn.acts[0].topic for turn in turns] == ["活着", "英雄", "一代宗师", None]
    assert not any("活着" in turn.text for turn in turns[1:])
    assert [(entry.key, entry.value) for entry in model.profile] == [
        ("喜欢", "剧情片"),
        *(("拒绝", name) for name in ("活着", "英雄", "一代宗师")),
    ]


def test_what_the_profile_refuses_from_the_start_is_never_offered():
    model = Stubborn(Settings(), Context(catalogue=FILMS))
    assert (
        Conversation(model, [ProfileEntry("没有接受的电影", "活着")]).say("你好").bot.text == "看《英雄》吧"
    )


@pytest.mark.parametrize("title", ["《活着》", "『活着』", "「活着(1994)」", "“ 活着 ”", '"活着"'])
@pytest.mark.parametrize("type_", ["recommendation", "knowledge"])
def test_an_item_that_only_the_reply_names_can_be_rejected(title, type_):
    model = Stubborn(Settings(), Context(catalogue=FILMS))
    model.tasks = ("dap", "response")
    model.predict = lambda examples: [Act(type_) if examples[0].task == "dap" else f"看{title}吧"]
    conversation = Conversation(model)
    assert conversation.say("你好").bot.items == (FILMS[:1] if type_ == "recommendation" else ())
    user, bot = conversation.say("看过了")
    assert user.profile_updates == (ProfileEntry("拒绝", "活着"),)
    assert "活着" not in bot.text


def test_a_title_outside_the_catalogue_can_be_rejected_and_ranked_topics_supply_the_next():
    model = Stubborn(Settings(), Context(catalogue=FILMS))
    ranked = TopicChoice((), ("某个演员", "英雄"))
    own = {"dap": Act("recommendation"), "topic": ranked, "item": (), "nlg": "英雄和『忘不了』都好"}
    model.predict = lambda examples: [own.get(examples[0].task)]
    conversation = Conversation(model)
    assert conversation.say("你好").bot.acts[0].topic == "英雄"
    user, bot = conversation.say("看过了")
    assert ProfileEntry("拒绝", "忘不了") in user.profile_updates
    assert "忘不了" not in bot.text


def test_an_item_that_replaces_a_refused_one_is_named_in_the_reply():
    model = Stubborn(Settings(), Context(catalogue=FILMS))
    own = {"dap": Act("recommendation", "活着"), "item": ("1", "2"), "nlg": "希望你喜欢"}
    model.predict = lambda examples: [own.get(examples[0].task)]
    bot = Conversation(model, [ProfileEntry("拒绝", "活着")]).say("你好").bot
    assert (bot.text, bot.items) == ("要不要试试《英雄》？", FILMS[1:2])


def test_a_refused_title_inside_another_word_costs_no_reply():
    model = Stubborn(Settings(), Context("en", ("response",)))
    model.tasks, model.predict = ("response",), lambda examples: ["Some music, then?"]
    assert Conversation(model, [ProfileEntry("Rejected", "Us")]).say("Hi").bot.text == "Some music, then?"
    assert "music" not in Conversation(model, [ProfileEntry("Dislikes", "Music")]).say("Hi").bot.text


def chat(*arguments, typed, status=0):
    result = CliRunner().invoke(main, ["chat", *map(str, arguments)], input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture(scope="module")
def runs(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name in ("previous", "linear", "retrieval", "popular"):
        bench.run(
            name,
            train=Corpus.from_dialogues(sample[1:]),
            test=Corpus.from_dialogues(sample[:1]),
            output=folder / name,
        )
    return folder


@pytest.mark.parametrize("name", ["previous", "linear", "retrieval", "popular"])
def test_any_baseline_talks_and_its_conversations_are_a_valid_corpus(runs, name, tmp_path):
    saved = tmp_path / "chats.parquet"
    output = chat(runs / name, "-o", saved, typed="我喜欢看电影\n\n推荐一部吧\x1b[2J\n/quit\n没人听见\n")
    assert [output.count(label) for label in ("understood:", "planned:", "bot> ", "喜欢 = 电影")] == [
        2,
        2,
        2,
        1,
    ]
    chat(runs / name, "-o", saved, "--profile", "姓名=小明", typed="你好\n" + "长" * 3000)
    first, second = corpus = Corpus.load(saved)
    assert (len(first.turns), len(second.turns), second.profile) == (4, 2, (ProfileEntry("姓名", "小明"),))
    assert {act.provenance for turn in first.turns for act in turn.acts} == {"model"}
    assert not validate(corpus).errors


@pytest.mark.parametrize(
    ("name", "task"), [("unimind-s", "nlg"), ("seq2seq", "nlg"), ("pmt", "nlu"), ("encoder", "item")]
)
def test_a_neural_run_talks_whichever_task_it_was_scored_on(fitted, few, name, task, tmp_path):
    save_model(fitted(name, "bert", few, tasks=(task,), epochs=1, max_target=8), resolve(name), tmp_path)
    assert chat(tmp_path, typed="想听歌\n不喜欢\n").count("bot> ") == 2


def test_saving_never_replaces_another_file(runs, sample, tmp_path):
    Corpus.from_dialogues(sample).save(tmp_path / "corpus.parquet")
    (tmp_path / "notes.txt").write_text("mine")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        assert "name another file" in chat(runs / "previous", "-o", path, typed="你好\n", status=2)
        assert path.read_bytes() == before
    assert "no trained model" in chat(tmp_path, typed="", status=2)


def test_a_value_that_the_model_does_not_know_is_not_made_up():
    def told(name, relation, value):
        acts = (Act("qa", name, (relation,)),)
        answer = Turn(
            "bot", f"{name}的{relation}是{value}", acts=acts, knowledge=(Triple(name, relation, value),)
        )
        return dialogue(name, Turn("user", f"{name}的{relation}是什么", acts=acts), answer)

    stars = [told(name, "星座", "白羊座") for name in ("成龙", "周迅", "葛优", "巩俐")]
    stars += [told(name, "血型", "O型") for name in ("张译", "黄渤", "徐峥", "姜文")]
    model = resolve("retrieval").create(Context())
    model.fit(Training(Material(stars)))
    assert Conversation(model).say("成龙的星座是什么").bot.text == "成龙的星座是白羊座"
    assert Conversation(model).say("黄渤的星座是什么").bot.text == "抱歉，这个我还不清楚。"


def test_chats_that_save_to_one_file_at_once_lose_no_turn(tmp_path):
    def talk(_):
        conversation = Conversation(Stubborn(Settings(), Context(catalogue=FILMS)))
        transcript = Transcript(tmp_path / "chats.parquet", tmp_path)
        for text in ("你好", "看过了", "再见"):
            conversation.say(text)
            transcript.keep(conversation)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(talk, range(4)))
    assert [len(one.turns) for one in Corpus.load(tmp_path / "chats.parquet")] == [6] * 4


def test_people_rate_only_the_models_own_turns(tmp_path):
    transcript = Transcript(tmp_path / "chats.parquet", tmp_path)
    for lines in (["你好"], ["你好呀", "看过了"]):
        conversation = Conversation(Stubborn(Settings(), Context(catalogue=FILMS)))
        for text in lines:
            conversation.say(text)
        transcript.keep(conversation)
    assert conversation.stand_ins == [3]
    items = rating_items(
        System.of_corpus(tmp_path / "chats.parquet"), "zh", 5, 0, GoldTable(None, None, None)
    )
    assert [subject.turn for item in items["ratings"] for subject in item.subjects] == [1, 1]
    assert len(items["coherence"]) == 1
