from itertools import combinations

import networkx as nx
import pytest
import rdflib

from mgcrs_data.errors import DataError
from mgcrs_data.graph import Graph, GraphRow, build, export, neighbourhood, path

AWKWARD = '=<b a="1">&\\ \r\n\t]]>😀'


@pytest.fixture(scope="module")
def awkward(sample):
    return Graph.from_rows([*sample, GraphRow("my domain", "甲 <乙>", "a/b c", AWKWARD, ('a"b', "c"))])


def test_a_name_refers_to_the_entity_in_the_relations_target_domain(graph_of):
    network = graph_of("restaurant,烤鱼,特色菜,烤鱼", "food,烤鱼,口味,辣", "food,汤,成分,烤鱼").to_networkx()
    assert set(network.edges) == {
        ("restaurant/烤鱼", "food/烤鱼", "特色菜"),
        ("food/烤鱼", "/辣", "口味"),
        ("food/汤", "/烤鱼", "成分"),
    }


def test_a_neighbourhood_has_facts_in_both_directions(graph_of, lines):
    near = ["movie,英雄(2002),导演,甲", "star,乙,代表作,英雄"]
    graph = graph_of(*near, "movie,英雄本色,导演,丙")
    assert lines(neighbourhood(graph, "英雄")) == set(near)
    with pytest.raises(DataError, match="no entity 英雄本; it has 英雄本色"):
        neighbourhood(graph, "英雄本")


def test_paths_are_as_short_as_networkx_finds_them(sample):
    links = nx.Graph(
        (r.subject, r.object) for r in sample if sample.ontology.relation(r.relation).kind == "entity"
    )
    for start, end in combinations(sorted(max(nx.connected_components(links), key=len))[:8], 2):
        steps = list(path(sample, start, end))
        assert len(steps) == nx.shortest_path_length(links, start, end)
        assert start in (steps[0].subject, steps[0].object)
        assert nx.has_path(nx.Graph((step.subject, step.object) for step in steps), start, end)
    with pytest.raises(DataError, match="no path"):
        path(sample, "故宫", "周杰伦")


FILM, SONG = "movie,十年,导演,乙", "music,十年,作词,丁"
ACTS, SINGS = "star,甲,主演,十年", "star,丙,演唱,十年"


@pytest.mark.parametrize("facts", [[FILM, SONG], [FILM], [SONG], [], ["unknown,十年,评论,好"]])
def test_no_path_runs_through_a_film_and_a_song_of_one_name(graph_of, facts):
    graph = graph_of(ACTS, SINGS, "star,戊,主演,十年", *facts)
    assert [row.subject for row in path(graph, "甲", "戊")] == ["甲", "戊"]
    with pytest.raises(DataError, match="no path"):
        path(graph, "甲", "丙")


def test_a_path_takes_the_long_way_round_namesakes(graph_of):
    graph = graph_of(ACTS, SINGS, FILM, SONG, "movie,晴天,导演,乙", "movie,晴天,主演,丙")
    assert [row.subject for row in path(graph, "甲", "丙")] == ["甲", "十年", "晴天", "晴天"]


def test_a_name_that_fits_two_works_is_the_one_that_another_triple_ties_to_the_subject(graph_of):
    graph = graph_of(FILM, SONG, "star,丁,代表作,十年", "star,己,代表作,十年", "star,庚,代表作,十年")
    assert set(graph.to_networkx().edges) >= {
        ("star/丁", "music/十年", "代表作"),
        ("star/己", "/十年", "代表作"),
    }
    assert len(path(graph, "己", "十年")) == len(path(graph, "十年", "己")) == 1
    for other in "乙丁庚":
        with pytest.raises(DataError, match="no path"):
            path(graph, "己", other)


def test_a_users_own_relation_refers_to_entities_but_a_number_does_not(graph_of):
    graph = graph_of("book,Dune,Sequel,Messiah", "book,Messiah,Pages,1984", "book,1984,Pages,328")
    assert [row.relation for row in path(graph, "Messiah", "Dune")] == ["Sequel"]
    with pytest.raises(DataError, match="no path"):
        path(graph, "Dune", "1984")


def test_graphml_is_the_networkx_graph(awkward, tmp_path):
    export(awkward, "graphml", tmp_path / "g.graphml")

    def triples(network):
        nodes = network.nodes
        return sorted(
            (nodes[a]["name"], d["relation"], nodes[b]["name"]) for a, b, d in network.edges(data=True)
        )

    expected = sorted((row.subject, row.relation, row.object) for row in awkward)
    assert triples(nx.read_graphml(tmp_path / "g.graphml")) == triples(awkward.to_networkx()) == expected


def test_ntriples_parse_with_entities_as_iris(mgcrs, awkward, tmp_path):
    awkward.save(tmp_path / "g.parquet")
    mgcrs("kg", "export", tmp_path / "g.parquet", "--format", "ntriples", "-o", tmp_path / "g.nt")
    parsed = rdflib.Graph().parse(tmp_path / "g.nt", format="nt")
    assert len(parsed) == len(awkward)
    assert rdflib.Literal(AWKWARD) in set(parsed.objects())
    assert len(set(parsed.subjects()) & set(parsed.objects())) > 30


def test_csv_builds_the_same_graph_again(sample, tmp_path):
    graph = Graph.from_rows([*sample, GraphRow("star", "甲", "简介", '=1+"1",\n2', ('a"b', "c"))])
    export(graph, "csv", tmp_path / "g.csv")
    assert "'=1+" in (tmp_path / "g.csv").read_text("utf-8")
    assert set(build(tmp_path / "g.csv").graph) == set(graph)
