"""`movies_with_mentions.csv`, in which ReDial and TG-ReDial list their films."""

from collections.abc import Iterator

from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile
from mgcrs_data.files.tables import rows_by_column


def film_rows(file: InputFile, id_column: str, name_column: str, *optional: str) -> Iterator[dict[str, str]]:
    """The cells of each row by column. A broken row is an error: the catalogue would lack a film."""
    columns = dict.fromkeys([*optional, name_column, id_column], ())
    for where, row in rows_by_column(file, columns, [name_column, id_column]):
        # A copy that went through pandas has 75796.0 for 75796.
        cells = {key: cell if key == name_column else cell.removesuffix(".0") for key, cell in row.items()}
        if not (cells[id_column] and cells[name_column]):
            raise DataError(f"{where}: a film needs a {id_column} and a {name_column}")
        yield cells
