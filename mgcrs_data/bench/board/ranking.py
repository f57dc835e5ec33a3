"""From runs to a board."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from mgcrs_data.bench.board.curves import curves_of
from mgcrs_data.bench.board.entries import entries_of, name_entries
from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import Board, Entry, Group
from mgcrs_data.bench.board.published import papers
from mgcrs_data.bench.board.ratings import rating_sections
from mgcrs_data.bench.board.reading import Run, read_runs
from mgcrs_data.bench.board.sections import best_first, task_section
from mgcrs_data.bench.board.titles import titles_of
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import SCORED_TASKS

_BASELINES = ("previous", "blind", "linear", "retrieval", "popular", "popular-topics")


def build_board(runs: Iterable[StrPath], title: str = "Leaderboard") -> Board:
    """Verify runs, or folders of runs, and rank those that have one signature. Oracle runs stand apart."""
    found, left_out = read_runs(runs)
    comparable: defaultdict[tuple[str, bool], list[Run]] = defaultdict(list)
    for run in found:
        comparable[run.result.signature, run.result.oracle].append(run)
    entries = [entries_of(own) for own in comparable.values()]
    name_entries([list(own) for own in entries])
    groups = sorted(map(_group, entries), key=_place)
    for group, own_title in zip(groups, titles_of(groups), strict=True):
        group.title = own_title
    return Board(title, groups, curves_of(groups), papers(), left_out)


def _place(group: Group) -> tuple[object, ...]:
    entry, test = group.entries[0], group.result.data.test
    apart = entry.signature.earlier_rules, group.oracle
    return apart, test.corpora, test.hash, entry.signature.history != "text", -entry.shots, group.signature


def _group(entries: Mapping[Entry, list[Run]]) -> Group:
    sections = []
    for task in SCORED_TASKS:
        if measured := {
            e: [run.tasks[task] for run in runs] for e, runs in entries.items() if task in runs[0].tasks
        }:
            sections.append(task_section(task, measured))
    ranked = best_first(list(entries), [section.headline for section in sections])
    sections += rating_sections(entries)
    test = next((runs[0].test for runs in entries.values() if runs[0].test is not None), None)
    cautions = {"earlier_rules": ranked[0].signature.earlier_rules, "oracle": ranked[0].result.oracle}
    notes = [LABELS.notes[name] for name, applies in cautions.items() if applies]
    return Group(ranked, sections, test, notes, any(entry.result.model in _BASELINES for entry in ranked))
