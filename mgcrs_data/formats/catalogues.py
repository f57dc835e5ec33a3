"""`movies_with_mentions.csv`, in which ReDial and TG-ReDial list their films."""

from collections.abc import Iterator

from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, read_tables


def film_rows(file: InputFile, id_column: str, name_column: str, *optional: str) -> Iterator[dict[str, str]]:
    """The cells of each row by column. A broken row is an error: the catalogue would lack a film."""
    columns = dict.fromkeys([*optional, name_column, id_column], ())
    for table in read_tables(file, columns, [name_column, id_column]):
        for row in table.rows():
            if isinstance(row, Broken):
                raise DataError(f"{table.name}, line {row.line}: {row.cause}")
            cells = dict(zip(table.header, map(str.strip, row.value), strict=True))
            if not cells[id_column]:
                raise DataError(
                    f"{table.name}, line {row.line}: the film has no {id_column}; is the file cut off?"
                )
            yield cells
