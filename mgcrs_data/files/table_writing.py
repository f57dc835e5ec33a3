"""Writing tables whose text stays text in a spreadsheet."""

import csv
import datetime
from collections.abc import Iterable, Sequence
from io import BytesIO, TextIOWrapper
from itertools import chain
from tempfile import TemporaryDirectory
from typing import BinaryIO

from mgcrs_data.errors import DataError
from mgcrs_data.files.delimited import guard

_XLSX_ROWS, _XLSX_CELL = 1_048_576, 32_767


def write_csv(
    sink: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[str]], separator: str = ","
) -> None:
    """UTF-8 with the byte-order mark that Excel needs. A cell that looks like a formula gets a `'`."""
    text = TextIOWrapper(sink, encoding="utf-8-sig", newline="")
    try:
        plain = csv.writer(text, delimiter=separator)
        quoting = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
        for row in chain([header], rows):
            # Readers take an unquoted space after the separator for padding.
            writer = quoting if "\0 " in "\0".join(("", *row)) else plain
            writer.writerow([cell and guard(cell) for cell in row])
    finally:
        text.detach()


def write_xlsx(
    sink: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[str]], widths: Sequence[int] = ()
) -> None:
    """One sheet. Its columns are formatted as text, so that what is typed into them stays text too."""
    import xlsxwriter

    with TemporaryDirectory(prefix="mgcrs-") as scratch:
        book = xlsxwriter.Workbook(packed := BytesIO(), {"constant_memory": True, "tmpdir": scratch})
        # A fixed date, so that the same rows give the same bytes.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        for column in range(len(header)):
            sheet.set_column(column, column, widths[column] if widths else 18, text)
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([header], rows)):
            for column, cell in enumerate(row):
                if cell and sheet.write_string(number, column, cell, text if number else bold):
                    raise DataError(
                        f"row {number + 1:,}, column {header[column]}: a sheet holds {_XLSX_ROWS:,} rows "
                        f"and a cell {_XLSX_CELL:,} characters; write CSV instead"
                    )
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    sink.write(packed.getbuffer())
