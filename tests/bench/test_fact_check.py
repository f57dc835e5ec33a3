import json
import random
import re
import shutil

import pytest
from builders import dialogue
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data import bench
from mgcrs_data.bench.fact_check import FactChecker
from mgcrs_data.bench.facts import Facts, relevant_triples
from mgcrs_data.corpus import Act, Corpus, Item, Triple, Turn, draw
from mgcrs_data.formats import convert
from mgcrs_data.graph import Graph, GraphRow
from mgcrs_data.tasks import samples

BOOKS = {
    "Dune": ("Frank Herbert", "$10.99", "412", "1965-8-1"),
    "Emma": ("Jane Austen", "$5.99", "474", "1815-12-23"),
    "It": ("Stephen King", "$15.99", "1138", "1986-9-15"),
    "Circe": ("Madeline Miller", "$14.00", "393", "2018-4-10"),
}
TRIPLES = [
    Triple(title, relation, value)
    for title, values in BOOKS.items()
    for relation, value in zip(("Author", "Price", "Pages", "Published"), values, strict=True)
]
GRAPH = Graph.from_rows(GraphRow("books", t.subject, t.relation, t.object, ()) for t in TRIPLES)
SHOP = dialogue(
    "shop",
    "Any ideas?",
    Turn("bot", "Dune, by Frank Herbert, for $10.99.", acts=(Act("recommendation", "Dune"),)),
    "Something else?",
    Turn("bot", "Try Emma.", acts=(Act("recommendation", "Emma"),), items=(Item("e", "Emma"),)),
    Turn("user", "Who wrote it? Is it $3?", acts=(Act("qa", "Emma", ("Author",)),)),
    Turn("bot", "Jane Austen did.", acts=(Act("qa", "Emma", ("Author",)),)),
    language="en",
    situation="Time: 18:30",
)


def claims(reply, source=SHOP, triples=TRIPLES, catalogue=()):
    checker = FactChecker(Facts.of_corpus(Corpus.from_dialogues([source], catalogue=catalogue), triples))
    found = checker.check(samples([source], ["response"], history="text")[-1], reply)
    return " | ".join(("" if claim.supported else "!") + reply[claim.start : claim.end] for claim in found)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("It is by Jane Austen, and costs $5.99.", "Jane Austen | 5.99"),
        ("It is by Frank Herbert, and costs $10.99.", "!Frank Herbert | !10.99"),
        ("emma is by frank herbert.", "emma | !frank herbert"),
        ("Emma is by Stephen King.", "Emma | !Stephen King"),
        ("Yes, it is $3.", "!3"),
        ("Dune has 412 pages, if you mean that.", "Dune | 412"),
        ("Dune has 474 pages.", "Dune | !474"),
        ("Circe is by Madeline Miller, at $14.", "!Circe | Madeline Miller | 14"),
        ('You may like "The Glass Orchard" or Circe.', "!The Glass Orchard | !Circe"),
        ("It came out on December 23rd, 1815.", "December 23rd, 1815"),
        ("It came out on August 23, 1815, or in 1815.", "!August 23, 1815 | 1815"),
        ("It is 6:30 now, not 7:30.", "6:30 | !7:30"),
        ("I have no idea.", ""),
    ],
)
def test_a_value_counts_only_as_a_fact_of_the_book_that_the_reply_is_about(reply, expected):
    assert claims(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("《活着》是1994年5月17日上映的，葛优主演", "活着 | 1994年5月17日 | 葛优"),
        ("是1994年6月17日，评分９.３，张国荣演的", "!1994年6月17日 | ９.３ | !张国荣"),
        ("《2046》讲的是爱情", "!2046"),
    ],
)
def test_chinese_titles_dates_and_names_are_checked_and_ordinary_words_are_not(reply, expected):
    facts = [("活着", "上映", "1994-5-17"), ("活着", "主演", "葛优"), ("活着", "评分", "9.3")]
    facts += [("霸王别姬", "主演", "张国荣"), ("霸王别姬", "类型", "爱情")]
    source = dialogue("d", "张国荣演过吗", Turn("bot", "好", acts=(Act("qa", "活着"),)))
    assert claims(reply, source, [Triple(*fact) for fact in facts]) == expected


def test_without_triples_only_titles_and_their_years_can_be_checked():
    source = dialogue("d", "Hi", Turn("bot", "Hm", items=(Item("1", "Man on Wire (2008)"),)), language="en")
    reply = "I saw Man on Wire (2016) 3 times. Hope you like Free Solo (2018)."
    catalogue = [Item("2", "Hope (2013)"), Item("3", "Free Solo (2018)")]
    assert claims(reply, source, [], catalogue) == "Man on Wire | !2016 | !Free Solo (2018)"
    assert claims("我25岁，爱看《活着》", dialogue("d", "你好", "好"), []) == ""


@given(
    st.lists(st.sampled_from([*BOOKS, *"《》“”\"' .,:-/年月0129²ﬁ\n", "May", "Jane Austen", "1,138"])).map(
        "".join
    )
)
def test_claims_are_spans_that_do_not_overlap_and_the_stored_triples_judge_as_the_whole_graph_does(reply):
    checker = FactChecker(Facts.of_corpus(Corpus.from_dialogues([SHOP]), TRIPLES))
    found = checker.check(samples([SHOP], ["nlg"])[-1], reply)
    edges = [edge for claim in found for edge in claim[:2]]
    assert edges == sorted(edges)
    assert claims(reply, triples=relevant_triples(GRAPH, [SHOP], [reply])) == claims(reply)


@pytest.mark.parametrize(
    "path",
    [
        "durecdial2/zh_dev.txt",
        "durecdial2/en_dev.txt",
        "durecdial1/dev.txt",
        "tgredial-original",
        "kdconv",
        "redial",
        "inspired",
        "risawoz",
    ],
)
def test_peoples_replies_are_supported_and_the_same_with_other_numbers_and_titles_are_not(shared, path):
    whole, rng = convert("auto", [shared / path]), random.Random(0)
    test = Corpus.from_dialogues(draw(whole, min(100, len(whole))), catalogue=whole.catalogue)
    checker, posed = FactChecker(Facts.of_corpus(test)), samples(test, ["response"])
    titles = [item.title for item in test.catalogue] or ["无名之书"]

    def falsified(turn):
        text = re.sub(r"(?<=[《『])[^》』]+", lambda _: rng.choice(titles), turn.text)
        for item in turn.items:
            text = text.replace(item.title, rng.choice(titles))
        return re.sub(r"\d+", lambda number: str(int(number[0]) + rng.randint(1, 9)), text)

    def precision(reply):
        verdicts = [claim.supported for one in posed for claim in checker.check(one, reply(one.answer))]
        return sum(verdicts) / len(verdicts)

    own = precision(lambda turn: turn.text)
    assert own >= 0.9
    assert precision(falsified) <= own - 0.3


def test_a_run_stores_its_facts_and_is_verified_without_the_graph(tmp_path):
    replies = {1: "Dune costs $10.99.", 3: "Emma, by Stephen King.", 5: "Jane Austen."}
    lines = [
        {"dialogue": "shop", "turn": n, "task": "response", "output": text} for n, text in replies.items()
    ]
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)))
    test = Corpus.from_dialogues([SHOP])
    result = bench.score_file(tmp_path / "p.jsonl", test=test, graph=GRAPH, output=tmp_path / "run")
    score = result.tasks["response"].metrics["fact_precision"]
    assert (score.value, score.n) == (4 / 5, 3)
    assert "Madeline" not in (tmp_path / "run" / "facts.jsonl").read_text()
    assert not bench.build_board([tmp_path / "run"]).flagged

    shutil.copytree(tmp_path / "run", tmp_path / "edited")
    (tmp_path / "edited" / "facts.jsonl").write_text("")
    assert bench.build_board([tmp_path / "edited"]).flagged
