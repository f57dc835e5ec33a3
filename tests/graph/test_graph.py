import pandas as pd
import pyarrow.parquet as pq
import pytest
from builders import dialogue
from msgspec.structs import replace

from mgcrs_data.corpus import Corpus, Triple, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.graph import Graph, build, export, pair_triples_only_from, qa, store, triples_only_from


def test_a_saved_graph_is_plain_parquet_and_loads_as_it_was(sample, tmp_path):
    sample.save(tmp_path / "g.parquet")
    assert list(Graph.load(tmp_path / "g.parquet")) == list(sample)
    frame = pd.read_parquet(tmp_path / "g.parquet")
    assert list(frame) == ["domain", "subject", "relation", "object", "sources"]
    frame.sample(frac=1, random_state=0).to_parquet(tmp_path / "shuffled.parquet")
    assert Graph.load(tmp_path / "shuffled.parquet").digest == sample.digest


def test_the_digest_changes_with_any_triple(graph_of):
    lines = ["a,b,c,d", "x,b,c,d", "a,x,c,d", "a,b,x,d", "a,b,c,x", "a,bc,,d"]
    assert len({graph_of(line).digest for line in lines}) == len(lines)


def test_files_that_are_no_graph_of_this_release_are_refused(sample, tmp_path, monkeypatch):
    path = tmp_path / "g.parquet"
    with monkeypatch.context() as later:
        later.setattr(store, "FORMAT_VERSION", store.FORMAT_VERSION + 1)
        sample.save(path)
    with pytest.raises(DataError, match="upgrade"):
        Graph.load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(DataError, match="damaged"):
        Graph.load(path)
    pq.write_table(sample.table.drop_columns("object"), path)
    with pytest.raises(DataError, match="lacks the columns object"):
        Graph.load(path)


def test_facts_come_from_every_entity_of_a_name(graph_of):
    graph = graph_of(
        "movie,英雄(2002),导演,甲",
        "movie,英雄(1992),导演,乙",
        "music,英雄,演唱,丙",
        "movie,功夫,上映时间,2004",
    )
    assert {fact.object for fact in graph.facts("英雄")} == {"甲", "乙", "丙"}
    assert graph.facts("英雄(2002)") == (Triple("英雄(2002)", "导演", "甲"),)
    assert graph.facts("功夫(2004)") == graph.facts("功夫(0)") == graph.facts("功夫") != ()
    assert graph.facts("功夫(1974)") == graph.facts("无") == ()


def test_triples_known_only_from_some_dialogues_are_counted_wherever_they_travel(table, tmp_path):
    shared, listed, own = (Triple("功夫", "主演", name) for name in "甲乙丙")
    train = dialogue("a", Turn("bot", "训练", knowledge=(shared,)))
    test = dialogue("b", Turn("bot", "测 试。", knowledge=(shared, listed, own)))
    graph = build([Corpus.from_dialogues([train, test]), table("t.csv", "movie,功夫,主演,乙")]).graph
    export(graph, "csv", tmp_path / "g.csv")
    graph.save(tmp_path / "g.parquet")
    pairs = qa(graph, per_triple=2)
    another_release = dialogue("other-id", "测试")
    for copy in (graph, *(build(s).graph for s in (tmp_path / "g.csv", tmp_path / "g.parquet", pairs))):
        assert triples_only_from(copy, [another_release]) == 1
        assert triples_only_from(copy, [train, test]) == 2
        assert triples_only_from(copy, [replace(train, id="b")]) == 0
    assert pair_triples_only_from([*pairs, test], [another_release]) == 1
    assert pair_triples_only_from(pairs, [train]) == 0
