"""Scores over the number of shots, from groups that differ in nothing else."""

from collections import defaultdict
from collections.abc import Sequence

from mgcrs_data.bench.board.model import Curve, Group, Plot
from mgcrs_data.bench.result import Result
from mgcrs_data.bench.signature import Signature
from mgcrs_data.metrics import Score


def shots_of(result: Result) -> int:
    """The number of dialogues that a run trained on, or -1 if that is unknown."""
    shots = Signature.parse(result.signature).shots
    return int(shots) if shots.isdecimal() else len(result.data.drawn) if shots == "all" else -1


def curves_of(groups: Sequence[Group]) -> list[Curve]:
    families: defaultdict[tuple[Signature, bool], list[Group]] = defaultdict(list)
    for group in groups:
        families[Signature.parse(group.signature)._replace(shots=""), group.oracle].append(group)
    curves = []
    for (signature, oracle), family in families.items():
        if signature.train not in ("none", "unknown"):
            # Zero-shot has no training set, so it starts the curve of every one.
            points = [*families.get((signature._replace(train="none"), oracle), ()), *family]
            curves.append(_curve(sorted(points, key=lambda group: shots_of(group.entries[0].result))))
    return [curve for curve in curves if curve.plots]


def _curve(groups: Sequence[Group]) -> Curve:
    plots: dict[str, Plot] = {}
    for index, group in enumerate(groups):
        # A plot's axis ends at 1, and ratings go past it.
        for section in (section for section in group.sections if section.best == 1):
            plot = plots.setdefault(section.name, Plot(section.name, section.headline.metric, {}))
            for entry, cell in section.headline.cells.items():
                if not entry.flag:
                    blank: list[Score | None] = [None] * len(groups)
                    plot.lines.setdefault(entry.name, blank)[index] = cell.score
    joined = [
        plot for plot in plots.values() if any(sum(map(bool, line)) > 1 for line in plot.lines.values())
    ]
    corpus, _, *rest = groups[-1].title.split(" · ")
    return Curve(
        " · ".join([corpus, *rest]), [f"{shots_of(group.entries[0].result):,}" for group in groups], joined
    )
