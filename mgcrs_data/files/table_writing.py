"""Writing tables whose text stays text in a spreadsheet."""

import csv
import datetime
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from io import BytesIO, TextIOWrapper
from itertools import chain
from tempfile import TemporaryFile
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from mgcrs_data.errors import DataError
from mgcrs_data.files.delimited import guard

_XLSX_ROWS, _XLSX_CELL = 1_048_576, 32_767
_ZIP32_BYTES = 2**30
_SHEET = "xl/worksheets/sheet1.xml"
# What XML cannot hold as it is, and text that looks like the escape for that: `_x000D_`.
_UNSAFE = re.compile("[&<>\0-\b\v-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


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
    template = ZipFile(_empty_workbook(header, widths))
    start, end, rest = template.read(_SHEET).decode().partition("</sheetData>")
    with TemporaryFile() as sheet, ZipFile(sink, "w", ZIP_DEFLATED, compresslevel=1) as book:
        # The sheet's extent is optional, and not yet known.
        sheet.write(re.sub("<dimension .*?>", "", start).encode())
        sheet.writelines(_xml_rows(header, rows, style=re.findall(r'<col [^>]*style="(\d+)"', start)[0]))
        sheet.write((end + rest).encode())
        is_large = sheet.tell() > _ZIP32_BYTES
        sheet.seek(0)
        for name in template.namelist():
            with book.open(name, "w", force_zip64=is_large) as member:
                shutil.copyfileobj(sheet if name == _SHEET else template.open(name), member)


def _empty_workbook(header: Sequence[str], widths: Sequence[int]) -> BytesIO:
    """All but the rows, which the library takes five times as long to write."""
    import xlsxwriter

    with xlsxwriter.Workbook(packed := BytesIO(), {"constant_memory": True}) as book:
        # A fixed date, so that the same rows give the same bytes.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True, "num_format": "@"})
        for column in range(len(header)):
            sheet.set_column(column, column, widths[column] if widths else 18, text)
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
        sheet.freeze_panes(1, 0)
    return packed


def _xml_rows(header: Sequence[str], rows: Iterable[Sequence[str]], style: str) -> Iterator[bytes]:
    from xlsxwriter.utility import xl_col_to_name

    letters = list(map(xl_col_to_name, range(len(header))))
    for number, row in enumerate(rows, 2):
        text, line = "".join(row), str(number)
        if number > _XLSX_ROWS or (len(text) > _XLSX_CELL and len(max(row, key=len)) > _XLSX_CELL):
            raise DataError(
                f"row {number:,}, column {header[row.index(max(row, key=len))]}: a sheet holds "
                f"{_XLSX_ROWS:,} rows and a cell {_XLSX_CELL:,} characters; write CSV instead"
            )
        cells = [_UNSAFE.sub(_escape, cell) for cell in row] if _UNSAFE.search(text) else row
        xml = [
            f'<c r="{letter}{line}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{cell}</t></is></c>'
            for letter, cell in zip(letters, cells, strict=False)
            if cell
        ]
        yield f'<row r="{line}">{"".join(xml)}</row>'.encode()


def _escape(unsafe: re.Match[str]) -> str:
    return escape(unsafe[0]) if unsafe[0] in "&<>" else f"_x{ord(unsafe[0]):04X}_"
