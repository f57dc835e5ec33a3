"""One task of one group: who leads and who ties, in all and by slice."""

import statistics
from collections.abc import Mapping, Sequence

from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import LOWER_IS_BETTER, Cell, Column, Entry, Section, SliceRow
from mgcrs_data.bench.board.reading import Measured
from mgcrs_data.metrics import Estimate, difference, mean_over_seeds
from mgcrs_data.tasks import TaskName, get_task
from mgcrs_data.tasks.outputs import TOPICS

_ROUNDING = 1e-12


def task_section(task: TaskName, measured: Mapping[Entry, Sequence[Measured]]) -> Section:
    """`measured` has each entry's runs."""
    labels = LABELS.tasks[task]
    metrics = dict.fromkeys(name for runs in measured.values() for run in runs for name in run.estimates)
    unranked, notes = set(LOWER_IS_BETTER), []
    graphs = {entry.result.data.facts for entry in measured if not entry.flag}
    if get_task(task).is_interactive:
        notes.append(LABELS.notes["conversation"])
        if len(graphs) > 1:
            unranked.update(metrics)
            notes.append(LABELS.notes["other_graphs"])
    if "fact_precision" in metrics:
        notes.append(LABELS.notes["fact_precision"])
        if len(graphs) > 1:
            unranked.add("fact_precision")
            notes.append(LABELS.notes["other_facts"])
    columns = {}
    for metric in dict.fromkeys([*metrics, labels.headline]):
        estimates = {
            e: [r.estimates[metric] for r in runs if metric in r.estimates] for e, runs in measured.items()
        }
        columns[metric] = Column(metric, ranked_cells(estimates, ranked := metric not in unranked), ranked)
    headline = columns[labels.headline]
    entries = best_first(list(measured), [headline])
    n = measured[entries[0]][0].n
    if get_task(task).output is TOPICS and any(cell.own_n(n) for cell in headline.cells.values()):
        notes.append(LABELS.notes["no_topic"])
    outputs = {entry: [run.outputs for run in measured[entry] if run.outputs] for entry in entries}
    verified = [entry for entry in entries if outputs[entry]]
    return Section(
        task,
        labels.description,
        n,
        entries,
        list(columns.values()),
        headline,
        notes,
        {entry: statistics.mean(run.unparsed for run in runs) for entry, runs in measured.items()},
        _slices({entry: measured[entry] for entry in verified}, headline.ranked),
        {entry: outputs[entry] for entry in verified},
    )


def best_first(entries: Sequence[Entry], columns: Sequence[Column]) -> list[Entry]:
    """By the first column, then by the next. Flagged entries come last."""

    def standing(entry: Entry) -> tuple[object, ...]:
        scores = (-column.cells[entry].score.value if entry in column.cells else 1 for column in columns)
        return entry.flag is not None, *scores, entry.name

    return sorted(entries, key=standing)


def ranked_cells(estimates: Mapping[Entry, Sequence[Estimate]], ranked: bool = True) -> dict[Entry, Cell]:
    """Each entry's mean over its runs, marked if it leads or if a paired test cannot tell it from that."""
    means = {entry: mean_over_seeds(runs) for entry, runs in estimates.items() if runs}
    rivals = {entry: mean for entry, mean in means.items() if ranked and not entry.flag}
    leader = _leader(list(rivals.values()))
    cells = {}
    for entry, mean in means.items():
        values = [run.value for run in estimates[entry]]
        cell = Cell(mean.score(), statistics.stdev(values) if len(values) > 1 else None)
        if leader and entry in rivals:
            gap = difference(leader, mean)
            if abs(gap.difference) < _ROUNDING:
                cell = cell._replace(mark="leader")
            elif gap.p is not None:
                cell = cell._replace(mark="" if gap.significant else "tie", p=gap.p)
        cells[entry] = cell
    return cells


def _leader(rivals: Sequence[Estimate]) -> Estimate | None:
    """Nobody leads where all score the same, or where no test could tell a lead from luck."""
    best = max(rivals, key=lambda mean: mean.value, default=None)
    if best is None or best.resampled is None or all(best.value - one.value < _ROUNDING for one in rivals):
        return None
    return best


def _slices(measured: Mapping[Entry, Sequence[Measured]], ranked: bool) -> dict[str, list[SliceRow]]:
    def row(name: str, value: str, n: int) -> SliceRow:
        found = {
            entry: [run.slices[name].get(value, (0, None))[1] for run in runs]
            for entry, runs in measured.items()
        }
        return SliceRow(
            value, n, ranked_cells({e: list(filter(None, own)) for e, own in found.items()}, ranked)
        )

    if not measured:
        return {}
    # Runs have the same examples, or at least the same users.
    parts = next(iter(measured.values()))[0].slices
    rows = {
        name: [row(name, value, n) for value, (n, _) in parts[name].items()]
        for name in LABELS.slices
        if name in parts
    }
    return {name: sorted(own, key=lambda row: (-row.n, row.value)) for name, own in rows.items()}
