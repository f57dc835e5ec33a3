"""One task of one group: who leads, who ties, by slice and by example."""

import statistics
from collections.abc import Mapping, Sequence

import numpy as np

from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import Case, Cell, Column, Entry, Section, SliceRow
from mgcrs_data.bench.board.reading import Measured
from mgcrs_data.corpus import Act
from mgcrs_data.metrics import Estimate, difference, mean_over_seeds
from mgcrs_data.tasks import Output, ScoredTask, TopicChoice

_CASES = 40
_RANKED_SHOWN = 5


def task_section(
    task: ScoredTask, measured: Mapping[Entry, Sequence[Measured]], names: Mapping[str, str]
) -> Section:
    """`measured` has each entry's runs, and `names` the names of items by id."""
    metrics = dict.fromkeys(name for runs in measured.values() for run in runs for name in run.estimates)
    columns = {}
    for metric in dict.fromkeys([*metrics, LABELS.tasks[task].headline]):
        estimates = {
            e: [r.estimates[metric] for r in runs if metric in r.estimates] for e, runs in measured.items()
        }
        columns[metric] = Column(metric, ranked_cells(estimates, ranked := metric != "ppl"), ranked)
    headline = columns[LABELS.tasks[task].headline]
    entries = best_first(list(measured), [headline])
    verified = {entry: measured[entry] for entry in entries if measured[entry][0].answers}
    return Section(
        task,
        LABELS.tasks[task].description,
        measured[entries[0]][0].n,
        entries,
        list(columns.values()),
        headline,
        {entry: sum(run.unparsed for run in runs) for entry, runs in measured.items()},
        _slices(verified),
        _worst_cases({entry: runs[0] for entry, runs in verified.items()}, names if task == "item" else {}),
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
    rivals = [entry for entry in means if ranked and not entry.flag]
    leader = max((means[entry] for entry in rivals), key=lambda mean: mean.value, default=None)
    cells = {}
    for entry, mean in means.items():
        values = [run.value for run in estimates[entry]]
        cell = Cell(mean.score(), statistics.stdev(values) if len(values) > 1 else None)
        if leader and entry in rivals and len(rivals) > 1:
            gap = difference(leader, mean)
            if abs(gap.difference) < 1e-12:
                cell = cell._replace(mark="leader")
            elif gap.p is not None:
                cell = cell._replace(mark="" if gap.significant else "tie", p=gap.p)
        cells[entry] = cell
    return cells


def _slices(measured: Mapping[Entry, Sequence[Measured]]) -> dict[str, list[SliceRow]]:
    slices = {}
    for name in LABELS.slices if measured else ():
        parts = {entry: [run.slices[name] for run in runs] for entry, runs in measured.items()}
        sizes = {value: n for runs in parts.values() for run in runs for value, (n, _) in run.items()}
        slices[name] = [
            SliceRow(
                value,
                n,
                ranked_cells({e: [r[value][1] for r in runs if value in r] for e, runs in parts.items()}),
            )
            for value, n in sorted(sizes.items(), key=lambda size: (-size[1], size[0]))
        ]
    return slices


def _worst_cases(measured: Mapping[Entry, Measured], names: Mapping[str, str]) -> list[Case]:
    """The worst examples of each entry, those of the first entry first."""
    if not measured:
        return []
    overall = np.mean([run.quality for run in measured.values()], axis=0)
    # Many examples tie at 0. By lot, those that are shown are not all from the first dialogue.
    lots = np.random.default_rng(0).random(len(overall))
    share = max(5, _CASES // len(measured))
    chosen = {
        int(index) for run in measured.values() for index in np.lexsort((lots, overall, run.quality))[:share]
    }
    first, cases = next(iter(measured.values())), []
    for index in sorted(chosen, key=lambda index: (first.quality[index], overall[index], lots[index])):
        sample = first.answers[index].sample
        outputs = {
            e: (_shown(run.answers[index].output, names), float(run.quality[index]))
            for e, run in measured.items()
        }
        cases.append(Case(sample, _shown(sample.gold, names), outputs))
    return cases


def _shown(output: Output, names: Mapping[str, str]) -> str:
    match output:
        case None:
            return "(could not be parsed)"
        case Act():
            return " · ".join(filter(None, [output.type, output.topic, ", ".join(output.attributes)]))
        case TopicChoice():
            return ", ".join(output.chosen) or "(no topic)"
        case str():
            return output or "(empty)"
        case _:
            shown = [names.get(label, label) for label in output[:_RANKED_SHOWN]]
            return ", ".join(shown + ["…"] * (len(output) > _RANKED_SHOWN)) or "(empty)"
