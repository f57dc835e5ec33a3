"""Times `annotate push` and `pull` against the server's own bulk import and export of the same tasks.

python -m benchmarks.annotation_speed CORPUS GRAPH --utterances 3000 --rounds 3

The peer is one POST of a file of ready-made tasks into a ready-made project, and one GET of its export.
"""

import argparse
import os
import shutil
import sqlite3
import statistics
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from benchmarks.measure import Measurement, measure, mgcrs, print_results, python
from mgcrs_data import annotate, load
from mgcrs_data.annotate import forms
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import Answer, Round
from mgcrs_data.annotate.server.install import DATABASE
from mgcrs_data.annotate.server.studio import TOKEN_VARIABLE, Studio
from mgcrs_data.corpus import Act, Corpus, Dialogue

_PEER = f"""
import os, pathlib, sys, urllib.request
url, path = sys.argv[1], pathlib.Path(sys.argv[2])
headers = {{"Authorization": "Token " + os.environ["{TOKEN_VARIABLE}"], "Content-Type": "application/json"}}
request = urllib.request.Request(url, path.read_bytes() if url.endswith("import") else None, headers)
path.with_suffix(".reply").write_bytes(urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open(request).read())
"""
_ANNOTATE = """
INSERT INTO task_completion (
    task_id, project_id, result, completed_by_id, updated_by_id, created_at, updated_at,
    lead_time, was_cancelled, ground_truth, result_count
)
SELECT id, project_id, ?, 1, 1, created_at, created_at, 5, 0, 0, 3 FROM task WHERE total_annotations = 0
"""


def repeated(corpus: Corpus, utterances: int) -> Iterator[Dialogue]:
    for number, dialogue in enumerate(cycle(corpus)):
        if utterances <= 0:
            return
        yield replace(dialogue, id=str(number), split=None, turns=dialogue.turns[:utterances])
        utterances -= len(dialogue.turns)


def label_everything(database: Path, planned: Round) -> None:
    """Not timed. The API takes annotations one at a time, so these go straight into the database."""
    result = forms.result_of("acts", planned.items[0], Answer((Act("qa", None, ("生日",)),)))
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        connection.execute(_ANNOTATE, [msgspec.json.encode(result).decode()])
        connection.execute(
            "UPDATE task SET total_annotations = 1, is_labeled = 1 WHERE total_annotations = 0"
        )


def one_round(
    folder: Path, team: annotate.Team, corpus: Corpus, utterances: int, graph: str
) -> dict[str, Measurement]:
    shutil.rmtree(folder / "ledger", ignore_errors=True)
    Corpus.from_dialogues(repeated(corpus, utterances)).save(folder / "corpus.parquet")
    push = measure(mgcrs("annotate", "push", folder, "acts", folder / "corpus.parquet", "--kg", graph))
    planned, tasks = Ledger(folder).rounds["acts"], folder / "tasks.json"
    tasks.write_bytes(msgspec.json.encode([forms.task(planned, item, "a") for item in planned.items]))
    with Studio.of(folder, team, "a") as studio:
        project = studio.create_project("peer", "", forms.config("acts", planned.language), "")
    url = f"{studio.url}/api/projects/{project.id}"
    bulk_import = measure(python("-c", _PEER, f"{url}/import", tasks))
    label_everything(folder / "servers" / "a" / DATABASE, planned)
    pull = measure(mgcrs("annotate", "pull", folder))
    bulk_export = measure(python("-c", _PEER, f"{url}/export?exportType=JSON&download_all_tasks=true", tasks))
    if sum(entry.state == "label" for entry in Ledger(folder).entries()) != len(planned.items):
        raise RuntimeError("the pull did not bring a label for each utterance")
    return {"push": push, "bulk import": bulk_import, "pull": pull, "bulk export": bulk_export}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("graph")
    parser.add_argument("--utterances", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder, corpus = Path(scratch), load(options.corpus)
        try:
            team = annotate.serve(folder, ["a"])
            os.environ[TOKEN_VARIABLE] = team.servers["a"].token or ""
            # A server loads each of its parts on first use, which is neither side's cost.
            one_round(folder, team, corpus, 10, options.graph)
            runs = [
                one_round(folder, team, corpus, options.utterances, options.graph)
                for _ in range(options.rounds)
            ]
        finally:
            annotate.stop(folder)
    results = {
        name: Measurement(*map(statistics.median, zip(*(run[name] for run in runs), strict=True)))
        for name in runs[0]
    }
    print_results(results)
    push, bulk_import, pull, bulk_export = (result.seconds for result in results.values())
    print(
        f"\npush {push / bulk_import:.2f}x, pull {pull / bulk_export:.2f}x, "
        f"together {(push + pull) / (bulk_import + bulk_export):.2f}x"
    )


if __name__ == "__main__":
    main()
