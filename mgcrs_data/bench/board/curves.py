"""Scores over the number of shots, from groups that differ in nothing else."""

from collections import defaultdict
from collections.abc import Sequence

from mgcrs_data.bench.board.model import Curve, Group, Plot
from mgcrs_data.bench.board.titles import titles_of
from mgcrs_data.bench.signature import Signature


def curves_of(groups: Sequence[Group]) -> list[Curve]:
    families: defaultdict[tuple[Signature, bool], list[Group]] = defaultdict(list)
    for group in groups:
        families[group.entries[0].signature._replace(shots=""), group.oracle].append(group)
    found = []
    for (signature, oracle), family in families.items():
        # Zero-shot has no training set, so it starts the curve of every one.
        start = families.get((signature._replace(train="none"), oracle), [])
        if signature.train not in ("none", "unknown") and (curve := _curve([*start, *family])).plots:
            found.append((family[0], curve))
    titles = titles_of([group for group, _ in found], shots=False)
    return [curve._replace(title=title) for (_, curve), title in zip(found, titles, strict=True)]


def _curve(groups: Sequence[Group]) -> Curve:
    shots = sorted({group.entries[0].shots for group in groups})
    plots: dict[str, Plot] = {}
    # A plot's axis ends at 1, and ratings go past it.
    for section in (section for group in groups for section in group.sections if section.best == 1):
        lines = plots.setdefault(section.name, Plot(section.name, section.headline.metric, {})).lines
        cells = section.headline.cells
        # A system's line takes its entry with the most seeds, whatever the scores. Others are points apart.
        for entry in sorted((e for e in cells if not e.flag), key=lambda e: (-len(e.seeds), e.folders)):
            line, point = lines.setdefault(entry.system, [None] * len(shots)), shots.index(entry.shots)
            if line[point]:
                line = lines[f"{entry.system}, again in {entry.folders[0]}"] = [None] * len(shots)
            line[point] = cells[entry].score
    joined = [
        plot for plot in plots.values() if any(sum(map(bool, line)) > 1 for line in plot.lines.values())
    ]
    return Curve("", [f"{number:,}" for number in shots], joined)
