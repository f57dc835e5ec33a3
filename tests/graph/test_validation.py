import json
import subprocess
import sys
from importlib.resources import files

import pytest
from builders import dialogue

from mgcrs_data.corpus import Act, Corpus, Turn
from mgcrs_data.formats import convert
from mgcrs_data.graph import validate, validate_labels


@pytest.mark.parametrize(
    ("rows", "errors", "warnings"),
    [
        (["star,甲,生日,昨天", "star,甲,身高,很高"], ["value-kind"] * 2, []),
        (["movie,甲,评分,11", "star,乙,身高,17cm", "star,乙,生日,3004"], ["value-range"] * 3, []),
        (["star,甲,生日,1979", "star,甲,出生日期,1980"], ["cardinality"], []),
        (
            ["star,甲,生日,1979-1-8", "star,甲,生日,1979年01月08日", "star,甲,职业,一", "star,甲,职业,二"],
            [],
            [],
        ),
        (["attraction,甲,周边景点,甲"], ["self-loop"], []),
        (["music,甲,所属专辑,甲", "restaurant,乙,特色菜,乙", "food,乙,口味,辣"], [], []),
        (["star,甲,职业, "], ["empty"], []),
        (["movie,甲,导演,乙", "movie,丙,导演,乙"], [], ["missing-entity"]),
        (["star,甲,代表作,《英雄》", "movie,英雄(2002),导演,甲"], [], []),
        (
            ["star,Jay Chou,职业,一", "star,ｊａｙ·chou,职业,一", "food,JayChou,口味,辣"],
            [],
            ["near-duplicate"],
        ),
        (["car,甲,油耗,5"], [], ["unknown-domain", "unknown-relation"]),
        ([], ["empty-graph"], []),
    ],
)
def test_each_fault_is_found_under_its_rule(graph_of, rows, errors, warnings):
    report = validate(graph_of(*rows))
    assert [finding.rule for finding in report.errors] == errors
    assert [finding.rule for finding in report.warnings] == warnings


def test_the_command_groups_findings_and_fails_on_errors(mgcrs, graph_of, tmp_path):
    graph_of(*(f"movie,片{n},评分,11" for n in range(12))).save(path := tmp_path / "g.parquet")
    text = mgcrs("kg", "validate", path, status=1).stdout
    assert "value-range: 12" in text
    assert "movie 片0, 评分: '11' is above 10" in text
    assert len(json.loads(mgcrs("kg", "validate", path, "--json", status=1).stdout)["errors"]) == 12


def test_stats_count_a_name_once_in_each_of_its_domains(mgcrs, graph_of, tmp_path):
    graph_of("music,十年,演唱,甲", "movie,十年,主演,甲", "movie,十年,主演,乙").save(
        path := tmp_path / "g.parquet"
    )
    assert json.loads(mgcrs("kg", "stats", path, "--json").stdout) == {
        "entities": 2,
        "relations": 2,
        "triples": 3,
        "domains": {
            "movie": {"entities": 1, "relations": 1, "triples": 2},
            "music": {"entities": 1, "relations": 1, "triples": 1},
        },
    }
    assert ["movie", "1", "1", "2"] in [
        line.split() for line in mgcrs("kg", "stats", path).stdout.splitlines()
    ]


def test_commands_do_without_pandas_and_leave_it_usable(sample, tmp_path):
    sample.save(tmp_path / "g.parquet")
    script = """
import sys
from mgcrs_data.cli import main
main(["kg", "validate", sys.argv[1]], standalone_mode=False)
assert "pandas" not in sys.modules
from mgcrs_data.graph import Graph
assert len(Graph.load(sys.argv[1]).table.to_pandas()) > 300
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "g.parquet"], check=True, capture_output=True)


def test_labels_are_checked_against_the_graph_through_aliases(mgcrs, sample, tmp_path):
    acts = [
        Act("qa", "周杰伦", ("出生日期", "Star sign")),
        Act("qa", "周杰伦", ("身高",)),
        Act("qa", "无名氏", ("生日",)),
    ]
    turns = [Turn("user", "问", acts=(act,)) for act in acts]
    Corpus.from_dialogues([dialogue("a", *turns)]).save(tmp_path / "c.parquet")
    sample.save(tmp_path / "g.parquet")
    report = json.loads(
        mgcrs("validate", tmp_path / "c.parquet", "--kg", tmp_path / "g.parquet", "--json").stdout
    )
    assert [(finding["rule"], finding["where"]) for finding in report["warnings"]] == [
        ("unknown-attribute", "dialogue a, turn 1"),
        ("unknown-topic", "dialogue a, turn 2"),
    ]


def test_the_demos_sample_is_clean(sample):
    corpus = convert("mixedfs", [str(files("mgcrs_data") / "sample" / "dialogues.jsonl")])
    report = validate(sample) + validate_labels(corpus, sample)
    assert not report.errors
    assert {finding.rule for finding in report.warnings} <= {"missing-entity"}
