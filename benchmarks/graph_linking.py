"""Precision and recall of `kg link` against KdConv's and DuRecDial 2.0's own labels.

    python -m benchmarks.graph_linking DATA           scores on the held-out half
    python -m benchmarks.graph_linking DATA --tune    searches thresholds on the other half

The graph holds the triples of the whole corpus, as a knowledge base that covers it would.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from msgspec.structs import asdict, replace

from mgcrs_data.corpus import Act, Corpus, Dialogue, Turn
from mgcrs_data.corpus.identity import fingerprint
from mgcrs_data.formats import convert
from mgcrs_data.graph import Graph, build, link
from mgcrs_data.graph.linking.link import Thresholds

GRID: dict[str, tuple[float, ...]] = {
    "value_share": (0.3, 0.4, 0.5, 0.6, 0.8),
    "long_overlap": (3, 4, 6, 8),
    "memory": (2, 4, 8),
    "named_bonus": (0.0, 0.5, 1.0, 2.0),
}


class Score(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def corpora(data: Path) -> Iterator[tuple[str, Corpus, Graph]]:
    sources = {
        "KdConv": ("kdconv", sorted(data.glob("kdconv/*/dev.json")), [data / "kdconv/travel/kb_travel.json"]),
        "DuRecDial 2.0 zh": ("durecdial", [data / "durecdial2/zh_dev.txt"], []),
        "DuRecDial 2.0 en": ("durecdial", [data / "durecdial2/en_dev.txt"], []),
    }
    for name, (format_, paths, bases) in sources.items():
        corpus = convert(format_, paths)
        yield name, corpus, build([corpus, *bases]).graph


def half(corpus: Corpus, tuning: bool) -> list[Dialogue]:
    return [d for d in corpus if (fingerprint(turn.text for turn in d.turns)[0] < 128) == tuning]


def evaluate(
    graph: Graph, gold: list[Dialogue], keep_types: bool, thresholds: Thresholds | None = None
) -> tuple[Score, Score]:
    """Micro-averaged scores for topics and for attributes, with all but the text (and types) removed."""

    def hidden(turn: Turn) -> Turn:
        return Turn(turn.speaker, turn.text, acts=tuple(Act(act.type) for act in turn.acts[:keep_types]))

    blank = Corpus.from_dialogues(replace(d, turns=tuple(map(hidden, d.turns)), knowledge=()) for d in gold)
    found = [turn for dialogue in link(graph, blank, thresholds) for turn in dialogue.turns]
    turns = list(zip(found, (turn for dialogue in gold for turn in dialogue.turns), strict=True))

    def score(labels: Callable[[Turn], set[str]]) -> Score:
        pairs = [(labels(ours), labels(theirs)) for ours, theirs in turns]
        right = sum(len(ours & theirs) for ours, theirs in pairs)
        return Score(*(right / max(sum(map(len, side)), 1) for side in zip(*pairs, strict=True)))

    return (
        score(lambda turn: {act.topic for act in turn.acts if act.topic}),
        score(lambda turn: {graph.ontology.relation_name(a) for act in turn.acts for a in act.attributes}),
    )


def tune(data: Path) -> None:
    """One pass of coordinate ascent on the mean F1, without types."""
    parts = [(graph, half(corpus, tuning=True)) for _, corpus, graph in corpora(data)]

    def quality(thresholds: Thresholds) -> float:
        return mean(score.f1 for graph, gold in parts for score in evaluate(graph, gold, False, thresholds))

    best = Thresholds()
    for name, values in GRID.items():
        scores = {value: quality(replace(best, **{name: value})) for value in values}
        best = replace(best, **{name: max(scores, key=scores.__getitem__)})
        print(name, {value: round(score, 3) for value, score in scores.items()}, flush=True)
    print(asdict(best))


def report(data: Path) -> None:
    print("| corpus | turns | given | topic P | topic R | attribute P | attribute R |")
    print("| --- | ---: | --- | ---: | ---: | ---: | ---: |")
    for name, corpus, graph in corpora(data):
        gold = half(corpus, tuning=False)
        for keep_types in (False, True):
            figures = " | ".join(f"{x:.2f}" for score in evaluate(graph, gold, keep_types) for x in score)
            given = "text and types" if keep_types else "text"
            print(f"| {name} | {sum(len(d.turns) for d in gold):,} | {given} | {figures} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    (tune if arguments.tune else report)(arguments.data)
