"""Tables of gold answers for the forms that ask for scores."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mgcrs_data.annotate.forms import SCALES, words
from mgcrs_data.annotate.ledger_schema import Answer, FormName
from mgcrs_data.errors import DataError
from mgcrs_data.files import find_inputs, spelling
from mgcrs_data.files.tables import rows_by_column
from mgcrs_data.output import StrPath

_YES_OR_NO = {"yes": 1, "true": 1, "是": 1, "no": 0, "false": 0, "否": 0}


class GoldTable(NamedTuple):
    """A file of known answers. Its encoding and separator are detected unless they are given."""

    path: StrPath | None
    encoding: str | None = None
    separator: str | None = None


def gold_rows(
    gold: GoldTable, form: FormName, needed: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[str, dict[str, str], Answer]]:
    """Each row's place, cells and answer. The table has the `needed` columns, and one for each score."""
    scale, chinese = SCALES[form], words("zh")
    required = [*needed, *scale.fields]
    columns = {name: [chinese[name]] if name in chinese else [] for name in (*required, *optional)}
    if gold.path is None:
        return
    found = False
    with find_inputs(gold.path, gold.encoding, gold.separator) as files:
        for where, cells in (row for file in files for row in rows_by_column(file, columns, required)):
            if empty := [name for name in required if not cells[name]]:
                raise DataError(f"{where}: {empty[0]} is empty")
            scores = {name: _score(cells[name], scale.best, f"{where}: {name}") for name in scale.fields}
            yield where, dict.fromkeys(optional, "") | cells, Answer(scores=scores)
            found = True
    if not found:
        raise DataError(f"{gold.path} has no row of gold answers")


def _score(cell: str, best: int, where: str) -> int:
    try:
        score = _YES_OR_NO[spelling(cell)] if best == 1 and spelling(cell) in _YES_OR_NO else float(cell)
    except ValueError:
        score = -1
    if score not in range(best + 1):
        raise DataError(f"{where} is {cell[:40]!r}; it must be a whole number from 0 to {best}")
    return int(score)
