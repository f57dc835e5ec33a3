"""Times the `kg` commands on a generated graph of KG-FS's size.

python -m benchmarks.graph_speed                  against the peer, and every command
python -m benchmarks.graph_speed --scale 10 --no-peer --rounds 1
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from benchmarks.graph_data import generate
from benchmarks.measure import Command, compare, mgcrs, print_results, python
from mgcrs_data.corpus import Corpus, Dialogue, Turn
from mgcrs_data.graph import Graph, stats
from mgcrs_data.resources import resource


def against_the_peer(folder: Path, sources: list[Path], rounds: int) -> None:
    graph, theirs = folder / "graph.parquet", folder / "peer.parquet"
    peer = python(resource("benchmarks", "graph_peer.py"), resource("kg", "ontology.toml"), theirs, *sources)
    ours = _build(folder, sources) + mgcrs("kg", "validate", graph)
    results = compare({"build + validate": ours, "pandas + networkx": peer}, rounds)
    print_results(results)
    mine, other = results.values()
    speed, memory = other.seconds / mine.seconds, mine.peak_mib / other.peak_mib
    print(f"\n{speed:.1f} times as fast, in {memory:.2f} of the memory")
    print("triples:", *(pq.read_metadata(path).num_rows for path in (graph, theirs)), "\n")


def every_command(folder: Path, sources: list[Path], rounds: int) -> None:
    graph, corpus, out = folder / "graph.parquet", folder / "corpus.parquet", folder / "out"
    results = compare({"build": _build(folder, sources), "qa": mgcrs("kg", "qa", graph, "-o", out)}, rounds)
    start, end = _probe(Graph.load(graph), corpus)
    jobs = {
        "validate": mgcrs("kg", "validate", graph),
        "stats": mgcrs("kg", "stats", graph),
        "show": mgcrs("kg", "show", graph, start),
        "show a path": mgcrs("kg", "show", graph, start, end),
        "link 10,000 turns": mgcrs("kg", "link", graph, corpus, "-o", out),
    }
    for name in ("csv", "graphml", "ntriples"):
        jobs[f"export {name}"] = mgcrs("kg", "export", graph, "--format", name, "-o", out)
    print_results(results | compare(jobs, rounds))
    print(f"\nqa takes {results['qa'].seconds / results['build'].seconds:.1f} times as long as build")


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
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sources = generate(Path(scratch), arguments.scale)
        if not arguments.no_peer:
            against_the_peer(Path(scratch), sources, arguments.rounds)
        every_command(Path(scratch), sources, arguments.rounds)


if __name__ == "__main__":
    main()
