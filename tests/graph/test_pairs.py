from collections import Counter

import pytest

from mgcrs_data import corpus
from mgcrs_data.errors import DataError
from mgcrs_data.graph import Graph, GraphRow, Ontology, qa
from mgcrs_data.graph.kbqa.templates import forms, templates

KG_FS = Ontology.load()


def texts(pairs):
    return [(pair.turns[0].text, pair.turns[1].text) for pair in pairs]


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_relation_has_three_templates_that_ask_for_nothing_else(language):
    general = templates(KG_FS, "movie", "X", language)
    for domain in KG_FS.domains:
        asked = [(domain.name, relation.name) for relation in KG_FS.relations]
        for (_, name), found in zip(asked, forms(KG_FS, asked, language), strict=True):
            own = templates(KG_FS, domain.name, name, language)
            assert set(own) != {form.replace("X", KG_FS.relation(name).spelled(language)) for form in general}
            assert len(set(own) & set(found)) >= 3, name
            assert len(found) >= 15
            assert all(form.count("{subject}") == 1 for form in found)


def test_pairs_are_a_valid_corpus_in_which_each_triple_is_asked_for_n_times(sample):
    pairs = qa(sample, per_triple=3)
    report = corpus.validate(pairs)
    assert (report.errors, report.warnings) == ([], [])
    asked = Counter()
    for pair in pairs:
        question, answer = pair.turns
        assert (pair.corpus, question.speaker, answer.speaker) == ("kbqa", "user", "bot")
        assert question.acts == answer.acts == question.knowledge == pair.knowledge == ()
        assert answer.knowledge[0].subject in question.text
        assert answer.text == "、".join(triple.object for triple in answer.knowledge)
        asked.update(answer.knowledge)
    assert asked == {corpus.Triple(row.subject, row.relation, row.object): 3 for row in sample}


def test_a_hubs_answer_has_its_best_attested_values_and_no_more_than_fit(caplog):
    rows = [GraphRow("star", "甲", "主演", f"片{n:04}", ("a", "b")[: 1 + (n == 4000)]) for n in range(5000)]
    graph = Graph.from_rows([*rows, GraphRow("star", "甲", "简介", "长" * 5000, ("a",))])
    films, intro = (pair.turns[1] for pair in qa(graph))
    assert films.text == "、".join(triple.object for triple in films.knowledge)
    assert (films.text[:11], len(films.text), intro.text) == ("片4000、片0000", 995, "长" * 1000)
    assert "2 answers are shortened to 1,000 characters, which leaves out 4,834 triples" in caplog.text


def test_the_seed_alone_decides_the_wording(sample):
    assert texts(qa(sample, seed=1)) == texts(qa(sample, seed=1)) != texts(qa(sample, seed=2))


@pytest.mark.parametrize(("language", "film"), [("zh", "电影《十年》"), ("en", 'the movie "十年"')])
def test_one_question_has_one_answer(graph_of, language, film):
    graph = graph_of(
        *(
            "movie,十年,类型,剧情",
            "music,十年,类型,流行",
            "movie,英雄(2002),导演,甲",
            "movie,英雄(1992),导演,乙",
        ),
        *("movie,十年,制片人,丙", "movie,英雄(2002),导演,丁"),
    )
    pairs = texts(qa(graph, per_triple=1000, language=language))
    assert len(dict(pairs)) == len(pairs)
    assert {answer.replace(", ", "、") for _, answer in pairs} == {"剧情", "流行", "甲、丁", "乙", "丙"}
    assert all(film in question for question, answer in pairs if answer == "剧情")
    assert all("制片人" in question for question, answer in pairs if answer == "丙")


def test_a_qualifier_never_gives_the_answer_away(graph_of):
    graph = graph_of(
        "movie,英雄(2002),上映时间,2002", "movie,英雄(1992),导演,乙", "movie,一一（杨德昌执导）,导演,杨德昌"
    )
    pairs = texts(qa(graph))
    assert [answer for _, answer in pairs] == ["乙", "杨德昌"]
    assert not any(answer in question for question, answer in pairs)


def test_no_held_out_entity_is_asked_about_or_answers_in_training(sample):
    pairs = list(qa(sample, split="60/20/20"))
    triples = {s: [t for p in pairs if p.split == s for t in p.turns[1].knowledge] for s in corpus.SPLITS}
    train, dev, test = ({triple.subject for triple in triples[split]} for split in corpus.SPLITS)
    assert len(train) > len(dev) >= len(test) > 10
    assert len(train | dev | test) == len(train) + len(dev) + len(test)
    assert not {triple.object for triple in triples["train"]} & (dev | test)


@pytest.mark.parametrize(
    ("rewrite", "kept"),
    [("周杰伦啥星座？", True), ("他啥星座？", False), ("周杰伦是摩羯座吗？", False), ("", False)],
)
def test_a_rewrite_must_keep_the_subject_and_hide_the_answer(graph_of, rewrite, kept):
    graph = graph_of("star,周杰伦,星座,摩羯座")
    rewritten = texts(qa(graph, rewriter=lambda questions: [rewrite] * len(questions)))
    assert rewritten == ([(rewrite, "摩羯座")] if kept else texts(qa(graph)))


def test_a_rewriter_cannot_give_one_question_two_answers(graph_of):
    graph = graph_of("star,周杰伦,星座,摩羯座", "star,周杰伦,职业,歌手")
    assert len(dict(texts(qa(graph, rewriter=lambda questions: ["周杰伦呢？"] * len(questions))))) == 2
    with pytest.raises(DataError, match="one string for each"):
        qa(graph, rewriter=lambda questions: [])


def test_the_command_takes_a_rewriter_by_name(mgcrs, sample, tmp_path, monkeypatch):
    (tmp_path / "polite.py").write_text(
        "def rewrite(questions): return [q + '谢谢' for q in questions]", "utf-8"
    )
    monkeypatch.syspath_prepend(tmp_path)
    sample.save(graph := tmp_path / "g.parquet")
    mgcrs("kg", "qa", graph, "-o", tmp_path / "p.parquet", "--rewriter", "polite:rewrite")
    assert all(question.endswith("谢谢") for question, _ in texts(corpus.Corpus.load(tmp_path / "p.parquet")))
    mgcrs("kg", "qa", graph, "-o", tmp_path / "p.parquet", "--rewriter", "polite:absent", status=2)
