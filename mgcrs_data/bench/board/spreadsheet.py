"""A board as CSV: one row per entry, task and metric. It holds measured figures only."""

import json
from collections.abc import Iterator
from io import BytesIO

from mgcrs_data.bench.board.model import Board, Cell, Entry, Group, Section
from mgcrs_data.bench.result import Environment
from mgcrs_data.files import write_csv

_ENVIRONMENT = Environment.__struct_fields__
# New columns go at the end, where they disturb no formula.
_HEADER = [
    *("group", "signature", "oracle", "system", "model", "backbone", "pretraining", "seeds", "task", "n"),
    *("metric", "value", "spread", "low", "high", "mark", "p_against_leader", "unparsed"),
    *("train_seconds", "predict_seconds", "self_reported", "flag"),
    *("task_n", "history", "earlier_rules", *_ENVIRONMENT, "settings"),
]


def as_csv(board: Board) -> bytes:
    rows = (["" if row[name] is None else str(row[name]) for name in _HEADER] for row in _rows(board))
    write_csv(sink := BytesIO(), _HEADER, rows)
    return sink.getvalue()


def _rows(board: Board) -> Iterator[dict[str, object]]:
    for group in board.groups:
        for section in group.sections:
            for entry in section.entries:
                shared = _of_entry(group, entry) | _of_task(section, entry)
                for column in section.columns:
                    if cell := column.cells.get(entry):
                        yield shared | _of_metric(column.metric, cell)


def _of_entry(group: Group, entry: Entry) -> dict[str, object]:
    result, earlier = entry.result, entry.signature.earlier_rules
    made = [one.environment for one in entry.results if one.environment]
    return {
        "group": group.title,
        "signature": group.signature,
        "oracle": group.oracle,
        "history": entry.signature.history,
        "earlier_rules": earlier,
        "system": entry.name,
        "model": result.model,
        "backbone": result.backbone,
        "pretraining": entry.pretraining_note if earlier else entry.pretraining,
        "seeds": " ".join(map(str, entry.seeds)),
        "train_seconds": entry.seconds("train"),
        "predict_seconds": entry.seconds("predict"),
        "self_reported": result.external,
        "flag": entry.flag and entry.flag.kind,
        "settings": json.dumps(result.settings, ensure_ascii=False),
    } | {
        name: "; ".join(dict.fromkeys(str(getattr(one, name) or "") for one in made)) for name in _ENVIRONMENT
    }


def _of_task(section: Section, entry: Entry) -> dict[str, object]:
    return {"task": section.name, "task_n": section.n, "unparsed": section.unparsed.get(entry)}


def _of_metric(metric: str, cell: Cell) -> dict[str, object]:
    score = cell.score
    figures = {"n": score.n, "value": score.value, "low": score.low, "high": score.high}
    return {"metric": metric, "spread": cell.spread, "mark": cell.mark, "p_against_leader": cell.p, **figures}
