"""Talking with models that have a graph."""

import pytest

from mgcrs_data import bench, formats, graph
from mgcrs_data.corpus import Corpus, ProfileEntry
from mgcrs_data.demo import SAMPLE
from mgcrs_data.dialogue import Conversation
from mgcrs_data.graph import Graph, GraphRow
from mgcrs_data.models import Context, Training, load_model, resolve
from mgcrs_data.tasks import Material

UNKNOWN = "don't know"


def trained(facts, language, dialogues=()):
    model = resolve("retrieval").create(Context(language, ("response",), graph=facts, history="text"))
    model.fit(Training(Material(dialogues, history="text")))
    return model


@pytest.fixture(scope="module")
def shop(books):
    """It has had no dialogue, and no sentence encoder."""
    return trained(books, "en")


@pytest.fixture(scope="module")
def chinese():
    dialogues = list(formats.convert("mixedfs", [SAMPLE / "dialogues.jsonl"]))[:20]
    return trained(graph.build(SAMPLE / "triples.csv").graph, "zh", dialogues)


def last_reply(model, lines, profile=()):
    chat = Conversation(model, profile)
    replies = [chat.say(line).bot.text for line in lines.split("|")]
    assert not chat.stand_ins
    return replies[-1]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Hello", "Hello"),
        ("Thanks, bye", "Goodbye"),
        ("who wrote kindred", "Octavia Butler"),
        ("Who wrote It?", "Stephen King"),
        ("How many pages is 2666?", "898"),
        ("who wrote moonstone?", "Wilkie Collins"),
        ("Who wrote Carrie?|How long is it?", "199 pages"),
        ("Who wrote Carrie?|And Dawn?", "Octavia Butler"),
        ("Who wrote Carrie?|What else did he write?", "“It”"),
        ("What is the price and the year of Dawn?", "1987"),
        ("Who wrote Carrie?|Who wrote Moby Dick?", UNKNOWN),
        ("Who wrote Carrie?|who wrote moby dick", UNKNOWN),
        ("Who wrote Carrie?|Who wrote Moby Dick?|How long is it?", UNKNOWN),
        ("Who wrote Dracula Untold?", UNKNOWN),
        ("Who wrote Carrie 2?", UNKNOWN),
        ("Who directed Carrie?", UNKNOWN),
        ("Who translated Solaris?", UNKNOWN),
        ("How much is it?", "Which one"),
        ("I don't like Stephen King|Any horror books?", "Dracula"),
        ("I want sci-fi, but nothing by Octavia Butler", "Solaris"),
        ("Anything by Stoker?|Not that one|Who wrote Dracula?", "Bram Stoker"),
        ("Anything by Stoker?|Not that one", "no other"),
        ("Recommend a restaurant", "Sorry"),
    ],
)
def test_a_shop_with_no_dialogues_talks(shop, lines, expected):
    assert expected in last_reply(shop, lines)


def test_each_item_that_meets_a_wish_is_offered_once_and_none_that_the_profile_refuses(shop):
    chat = Conversation(shop, [ProfileEntry("Rejected", "Dawn")])
    offers = [chat.say(line).bot.items for line in ("I like science fiction", "Another one", "Another one")]
    assert sorted(item.name for items in offers for item in items) == ["Kindred", "Solaris"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("周杰伦是什么星座的？", "摩羯座"),
        ("周杰伦是什么星座的？|他生日是哪天", "1979年1月18日"),
        ("周杰伦是什么星座的？|陶渊明是什么星座的？", "抱歉"),
        ("周杰伦是什么星座的？|他多重？", "抱歉"),
        ("推荐一部周星驰的电影", "《功夫》"),
    ],
)
def test_it_talks_in_chinese(chinese, lines, expected):
    assert expected in last_reply(chinese, lines)


def test_a_late_turn_parses_and_tracks_only_itself(shop, monkeypatch):
    chat, linked = Conversation(shop), []
    for _ in range(20):
        chat.say("Who wrote Carrie?")
    linker = shop.grounding._parser.linker
    monkeypatch.setattr(linker, "links", lambda text, links=linker.links: linked.append(text) or links(text))
    assert "1974" in chat.say("When did it come out?").bot.text
    assert len(linked) == 2


def test_the_default_encoder_holds_the_shared_shops_conversations(shared, tmp_path):
    """With real weights, through a saved run."""
    cases = shared.parent / "cases" / "bot"
    chats = list(formats.convert("mixedfs", [cases / "chats_full.csv"]))
    data = {"train": Corpus.from_dialogues(chats[:9]), "test": Corpus.from_dialogues(chats[9:])}
    data |= {"graph": graph.build(cases / "books.csv").graph, "history": "text", "tasks": "conversation"}
    result = bench.run(settings={"network_weight": 0}, output=tmp_path / "run", **data)
    scores = {name: score.value for name, score in result.tasks["conversation"].metrics.items()}
    assert min(scores.values()) > 0.9
    chat = Conversation(load_model(tmp_path / "run"))
    greeting, _, offer, author, *_ = (
        chat.say(line).bot for line in (cases / "books_talk.txt").read_text().splitlines()
    )
    assert greeting.text == "Hello! What kind of books do you like?"
    assert {fact.subject for fact in author.knowledge} == {offer.items[0].name}


def test_a_graph_without_items_and_with_relations_too_rare_for_a_wording(monkeypatch):
    monkeypatch.setattr("mgcrs_data.models.nlu.wordings._MOST_RELATIONS", 1)
    monkeypatch.setattr("mgcrs_data.models.nlu.questions._MOST_USUAL", 1)
    rows = [("周迅", "身高", "161cm"), ("葛优", "身高", "178cm"), ("周迅", "出道时间", "1991年")]
    model = trained(Graph.from_rows(GraphRow("star", *row, ()) for row in rows), "zh")
    assert "161cm" in last_reply(model, "你好|推荐一部电影|换一个|我不喜欢恐怖片|好的|周迅多高？")
    assert "1991" in last_reply(model, "周迅是什么时候出道的？")
