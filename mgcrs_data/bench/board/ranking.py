"""From runs to a board."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from mgcrs_data.bench.board.curves import curves_of, shots_of
from mgcrs_data.bench.board.entries import entries_of, name_variants
from mgcrs_data.bench.board.model import Board, Entry, Group
from mgcrs_data.bench.board.published import papers
from mgcrs_data.bench.board.ratings import rating_sections
from mgcrs_data.bench.board.reading import Run, read_runs
from mgcrs_data.bench.board.sections import best_first, task_section
from mgcrs_data.bench.folder import read_test
from mgcrs_data.bench.result import DataSet, Result
from mgcrs_data.bench.signature import Signature
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import TASKS

_BASELINES = ("previous", "linear", "retrieval", "popular", "popular-topics")


def build_board(runs: Iterable[StrPath], title: str = "Leaderboard") -> Board:
    """Verify runs, or folders of runs, and rank those that have one signature. Oracle runs stand apart."""
    comparable: defaultdict[tuple[str, bool], list[Run]] = defaultdict(list)
    for run in read_runs(runs):
        comparable[run.result.signature, run.result.oracle].append(run)
    entries = [entries_of(own) for own in comparable.values()]
    name_variants([list(own) for own in entries])
    groups = sorted(map(_group, entries), key=_place)
    return Board(title, groups, curves_of(groups), papers())


def _place(group: Group) -> tuple[object, ...]:
    result = group.entries[0].result
    return group.oracle, result.data.test.corpora, result.data.test.hash, -shots_of(result), group.signature


def _group(entries: Mapping[Entry, list[Run]]) -> Group:
    recommending = (runs[0] for runs in entries.values() if "item" in runs[0].tasks)
    source = next((run.folder for run in recommending if run.tasks["item"].answers), None)
    names = {item.id: item.name for item in read_test(source).catalogue} if source else {}
    sections = []
    for task in TASKS:
        if measured := {
            e: [run.tasks[task] for run in runs] for e, runs in entries.items() if task in runs[0].tasks
        }:
            sections.append(task_section(task, measured, names))
    ranked = best_first(list(entries), [section.headline for section in sections])
    sections += rating_sections(entries)
    result = ranked[0].result
    has_baseline = any(entry.result.model in _BASELINES for entry in ranked)
    return Group(
        _title(result), result.signature, result.oracle, _facts(result), ranked, sections, has_baseline
    )


def _title(result: Result) -> str:
    signature, data = Signature.parse(result.signature), result.data
    named = {
        "0": "zero-shot",
        "1": "1 shot",
        "all": "all training data",
        "unknown": "training data not declared",
    }
    parts = {
        "+".join(data.test.corpora): True,
        named.get(signature.shots, f"{signature.shots} shots"): True,
        f"from {'+'.join(data.train.corpora) if data.train else ''}": data.train
        and data.train.corpora != data.test.corpora,
        "with a graph": signature.kg != "none",
        "with background": signature.background == "yes",
        "pipeline": signature.pipeline == "yes",
        signature.protocol: signature.protocol != "standard",
        "oracle": result.oracle,
    }
    return " · ".join(part for part, applies in parts.items() if applies)


def _facts(result: Result) -> dict[str, str]:
    def described(data: DataSet) -> str:
        return f"{data.name}, {data.dialogues:,} dialogues"

    facts = {"test": described(result.data.test)}
    if result.data.train:
        facts["train"] = described(result.data.train)
    return facts | {"protocol": Signature.parse(result.signature).protocol}
