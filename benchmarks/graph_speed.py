"""Times the `kg` commands on a generated graph of KG-FS's size.

python -m benchmarks.graph_speed peer|qa|commands|exports [--scale 10] [--rounds N] [--folder DIR]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from benchmarks.graph_data import SOURCES, generate
from benchmarks.measure import Command, compare, measure, mgcrs, print_results, python
from mgcrs_data.corpus import Corpus, Dialogue, Turn
from mgcrs_data.graph import Graph, stats
from mgcrs_data.graph.exporting.formats import FORMATS
from mgcrs_data.resources import resource


def against_the_peer(folder: Path, sources: list[Path], rounds: int) -> None:
    graph, theirs = folder / "graph.parquet", folder / "peer.parquet"
    peer = python(
        Path(__file__).with_name("graph_peer.py"), resource("kg", "ontology.toml"), theirs, *sources
    )
    ours = _build(folder, sources) + mgcrs("kg", "validate", graph)
    results = compare({"build + validate": ours, "pandas + networkx": peer}, rounds)
    print_results(results)
    mine, other = results.values()
    speed, memory = other.seconds / mine.seconds, mine.peak_mib / other.peak_mib
    print(f"\n{speed:.1f} times as fast, in {memory:.2f} of the memory")
    print("triples:", *(pq.read_metadata(path).num_rows for path in (graph, theirs)), "\n")


def pairs(folder: Path, sources: list[Path], rounds: int) -> None:
    qa = mgcrs("kg", "qa", folder / "graph.parquet", "-o", folder / "out")
    results = compare({"build": _build(folder, sources), "qa": qa}, rounds)
    print_results(results)
    print(f"\nqa takes {results['qa'].seconds / results['build'].seconds:.1f} times as long as build")


def commands(folder: Path, sources: list[Path], rounds: int) -> None:
    graph, corpus = _graph(folder, sources), folder / "corpus.parquet"
    start, end = _probe(Graph.load(graph), corpus)
    jobs = {
        "validate": mgcrs("kg", "validate", graph),
        "stats": mgcrs("kg", "stats", graph),
        "show": mgcrs("kg", "show", graph, start),
        "show a path": mgcrs("kg", "show", graph, start, end),
        "link 10,000 turns": mgcrs("kg", "link", graph, corpus, "-o", folder / "out"),
    }
    print_results(compare(jobs, rounds))


def exports(folder: Path, sources: list[Path], rounds: int) -> None:
    export = ("kg", "export", _graph(folder, sources), "-o", folder / "out", "--format")
    print_results(compare({f"export {name}": mgcrs(*export, name) for name in FORMATS}, rounds))


def _graph(folder: Path, sources: list[Path]) -> Path:
    if not (folder / "graph.parquet").exists():
        measure(_build(folder, sources))
    return folder / "graph.parquet"


def _build(folder: Path, sources: list[Path]) -> list[Command]:
    return mgcrs("kg", "build", *sources, "--language", "zh", "-o", folder / "graph.parquet")


def _probe(graph: Graph, corpus: Path) -> tuple[str, str]:
    """Writes a corpus that states some of the graph's facts, and names two entities that a path joins."""
    size = stats(graph)
    print(f"{size.entities:,} entities, {size.relations} relations, {size.triples:,} triples\n")
    rows = graph.table.slice(len(graph) // 2, 10_000).to_pylist()
    turns = [Turn("bot", f"{row['subject']}的{row['relation']}是{row['object']}。") for row in rows]
    starts = range(0, len(turns), 20)
    dialogues = (
        Dialogue(id=str(i), corpus="probe", language="zh", turns=tuple(turns[i : i + 20])) for i in starts
    )
    Corpus.from_dialogues(dialogues).save(corpus)
    films = [row["subject"] for row in rows if row["relation"] == "导演"]
    return films[0], films[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {"peer": against_the_peer, "qa": pairs, "commands": commands, "exports": exports}
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keeps the sources and the graph for the next run")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)) / f"scale-{arguments.scale:g}"
        if not folder.exists():
            folder.mkdir(parents=True)
            generate(folder, arguments.scale)
        for part in arguments.parts:
            parts[part](folder, [folder / name for name in SOURCES], arguments.rounds)


if __name__ == "__main__":
    main()
