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
            # A copy that went through pandas has 75796.0 for 75796.
            cells = {
                column: cell.strip().removesuffix("" if column == name_column else ".0")
                for column, cell in zip(table.header, row.value, strict=True)
            }
            if not (cells[id_column] and cells[name_column]):
                raise DataError(
                    f"{table.name}, line {row.line}: a film needs a {id_column} and a {name_column}"
                )
            yield cells
