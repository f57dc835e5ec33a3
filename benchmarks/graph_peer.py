"""The peer of `kg build` and `kg validate`: the same job as one plain pandas and networkx script.

python -m benchmarks.graph_peer ONTOLOGY OUTPUT SOURCE...
"""

import re
import sys
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

KEY = ["domain", "subject", "relation"]
DATE = re.compile(r"(\d{4})\D(\d\d?)\D(\d\d?)日?")
NUMBER = re.compile(r"\d+(?:\.\d+)?")
Relations = dict[str, dict[str, Any]]


def iso(text: str) -> str:
    return "{}-{:0>2}-{:0>2}".format(*match.groups()) if (match := DATE.fullmatch(text)) else text


def foreign(column: pd.Series[str]) -> pd.Series[bool]:
    english = column.str.contains("[A-Za-z][a-z]{2}") & ~column.str.contains("[一-鿿]")
    return english | column.str.contains("[ぁ-ゖァ-ヺ]")


def takes_one(relation: dict[str, Any]) -> bool:
    """A country and a city in it are both a birthplace."""
    return not relation["many"] and relation["kind"] != "place"


def build(sources: list[Path], relations: Relations, output: Path) -> pd.DataFrame:
    rows = pd.concat([pd.read_csv(p, dtype=str).assign(source=p.name) for p in sources], ignore_index=True)
    aliases = {
        alias: name
        for name, relation in relations.items()
        for alias in (
            name,
            relation["en"],
            *relation.get("aliases", ()),
            *relation.get("in_corpus", {}).values(),
        )
    }
    rows["relation"] = rows["relation"].map(aliases).fillna(rows["relation"])
    dates = rows["relation"].isin([name for name, r in relations.items() if r["kind"] == "date"])
    rows.loc[dates, "object"] = rows.loc[dates, "object"].map(iso)
    other_language = foreign(rows["subject"]) | foreign(rows["object"])
    one_valued = rows["relation"].isin([name for name, r in relations.items() if takes_one(r)])
    conflict = one_valued & (rows.groupby(KEY)["object"].transform("nunique") > 1)
    rejects = [
        rows[other_language].assign(rule="language"),
        rows[conflict & ~other_language].assign(rule="conflict"),
    ]
    pd.concat(rejects).to_csv(output.with_suffix(".csv"), index=False)

    # A dict, because `groupby(...).agg(list)` takes several times as long.
    merged: dict[tuple[str, ...], list[str]] = {}
    kept = rows[~(other_language | conflict)].drop_duplicates()
    for *triple, source in zip(*(kept[column].tolist() for column in kept), strict=True):
        merged.setdefault(tuple(triple), []).append(source)
    triples = pd.DataFrame(list(merged), columns=[*KEY, "object"]).assign(sources=pd.Series(merged.values()))
    triples.to_parquet(output)
    return triples


def validate(triples: pd.DataFrame, relations: Relations) -> Counter[str]:
    graph = nx.from_pandas_edgelist(triples, "subject", "object", ["domain", "relation"], nx.MultiDiGraph)
    findings = Counter({"self-loop": nx.number_of_selfloops(graph)})
    subjects, seen = set(triples["subject"].unique()), set()
    for subject, value, edge in graph.edges(data=True):
        relation = relations[edge["relation"]]
        if relation["kind"] == "entity":
            findings["missing-entity"] += value not in subjects
        elif relation["kind"] in ("date", "number"):
            number = NUMBER.match(value)
            findings["value"] += not number or not relation["min"] <= float(number[0]) <= relation["max"]
        if takes_one(relation):
            findings["cardinality"] += (key := (edge["domain"], subject, edge["relation"])) in seen
            seen.add(key)
    findings["near-duplicate"] = len(subjects) - len({re.sub(r"\W", "", name).lower() for name in subjects})
    return findings


if __name__ == "__main__":
    ontology, output, *sources = map(Path, sys.argv[1:])
    relations = {
        relation["zh"]: relation for relation in tomllib.loads(ontology.read_text("utf-8"))["relations"]
    }
    print(validate(build(sources, relations, output), relations))
