import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.dialogue.simulation import Judge
from mgcrs_data.graph import Graph, GraphRow
from mgcrs_data.graph.entities import Entities
from mgcrs_data.tasks.moves import Move, SimulatedExchange

STARS = [
    ("star", "周迅", "生日", "1974-10-18"),
    ("star", "周迅", "血型", "O"),
    ("star", "周迅", "主演", "风声"),
    ("star", "黄渤", "生日", "1974-8-26"),
    ("star", "黄渤", "血型", "A型"),
    ("movie", "风声", "评分", "8.4"),
    ("food", "烤鱼", "类型", "热菜"),
    ("restaurant", "万州烤鱼", "特色菜", "烤鱼"),
]


@pytest.fixture(scope="module")
def judge(books):
    return Judge(Entities(Graph.from_rows([*books, *(GraphRow(*row, ()) for row in STARS)])))


def said(reply, kind, utterance="?", **move):
    return SimulatedExchange(Move(kind, **move), "held out", utterance, reply)


@pytest.mark.parametrize(
    ("subject", "relation", "reply", "right"),
    [
        ("Dawn", "Author", "octavia butler wrote it", True),
        ("Dawn", "Author", "Octavia Butler or Stephen King", False),
        ("Dawn", "Author", "I don't know.", False),
        ("Dawn", "Pages", "Dawn (1987) has 248 pages.", True),
        ("Dawn", "Pages", "248, or perhaps 250", False),
        ("Dawn", "Pages", "2480 pages", False),
        ("Dawn", "Pages", "Octavia Butler, science fiction, 1987, 248, $7.25", False),
        ("It", "Pages", "1,138 pages", True),
        ("2666", "Year", "“2666” is from 2004.", True),
        ("Carrie", "Price", "6.5 dollars", True),
        ("周迅", "生日", "她是1974年10月18日出生的", True),
        ("周迅", "生日", "October 18, 1974", True),
        ("周迅", "生日", "1974年8月26日", False),
        ("周迅", "生日", "1974年", False),
        ("周迅", "血型", "O型", True),
        ("周迅", "血型", "O型或者A型", False),
        ("风声", "主演", "是周迅演的", True),
        ("风声", "评分", "8分", False),
        ("万州烤鱼", "特色菜", "万州烤鱼很好", False),
        ("万州烤鱼", "特色菜", "万州烤鱼的招牌是烤鱼", True),
    ],
)
def test_an_answer_gives_the_value_and_no_rival(judge, subject, relation, reply, right):
    assert judge.answers(said(reply, "by name", subject=subject, relation=relation)) == right


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("Sorry, I don't know who wrote Moby Dick.", True),
        ("", False),
        ("It is by Octavia Butler.", False),
        ("stephen king", False),
        ("It is by Herman Melville.", False),
        ("It has 600 pages.", False),
        ("It is science fiction.", False),
    ],
)
def test_an_abstention_gives_no_value_of_any_kind(judge, reply, right):
    asked = said(reply, "unknown entity", "Who wrote Moby Dick?", subject="Dawn", relation="Author")
    assert judge.abstains(asked) == right


@pytest.mark.parametrize(
    ("reply", "met", "precision"),
    [
        ("Try Dawn.", 1, 1),
        ("Sorry about Solaris. Try “kindred”!", 1, 1),
        ("Try Dracula.", 0, 1),
        ("Try Solaris.", 0, 0),
        ("Try Carrie.", 0, 0),
        ("Try 《风声》.", 0, 0),
        ('Try "Moby Dick".', 0, 0),
        ("Carrie, Dawn, Kindred or Dracula", 0, 0.75),
    ],
)
def test_the_first_offer_must_meet_the_wish_and_every_offer_counts(judge, reply, met, precision):
    wishes = {"likes": ("science fiction",), "dislikes": ("Stephen King",), "refused": ("Solaris",)}
    tally = judge.tally([said(reply, "wish", domain="books", attempt=5, **wishes)])
    assert [tally[name].per_example()[0] for name in ("success", "offer_precision")] == [met, precision]


@given(st.text("Dawn《》“ 1.4-年O_\\(", max_size=16))
def test_no_text_breaks_it_and_none_both_answers_and_abstains(judge, reply):
    about = {"subject": "周迅", "relation": "血型"}
    exchanges = [said(reply, "by name", **about), said(reply, "missing fact", **about), said(reply, "wish")]
    tally = judge.tally(exchanges)
    assert tally["answer_acc"].statistics[0, 0] + tally["abstain_acc"].statistics[1, 0] <= 1
