"""Reading Excel, WPS and OpenDocument workbooks."""

import datetime
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mgcrs_data.errors import DataError
from mgcrs_data.files import limits
from mgcrs_data.files.delimited import Row
from mgcrs_data.files.inputs import InputFile
from mgcrs_data.files.records import Located

if TYPE_CHECKING:
    from python_calamine import CalamineSheet


def is_workbook(file: InputFile) -> bool:
    return file.head(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def worksheets(file: InputFile) -> Iterator[tuple[str, list[Row], bool]]:
    """The name and the rows of each sheet, and whether it is hidden."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    size = file.path.stat().st_size
    try:
        is_open_document = b"opendocument" in file.head(128)
        if file.head(2) == b"PK":
            with zipfile.ZipFile(file.path) as archive:
                unpacked = sum(entry.file_size for entry in archive.infolist())
            limits.check_unpacked(file.name, size, unpacked)
            size = unpacked
        limits.check_whole(file.name, size)
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for sheet in book.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet:
                    # The library cannot read the merged cells of an OpenDocument sheet.
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=not is_open_document)
                    yield sheet.name, _rows(cells), sheet.visible != SheetVisibleEnum.Visible
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(f"{file.name} is cut off, too large, locked or no workbook ({error})") from error


def _rows(sheet: CalamineSheet) -> list[Row]:
    rows = [
        [cell if isinstance(cell, str) else _as_typed(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    # A cell that is merged downwards holds for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return [Located(number, row) for number, row in enumerate(rows, 1)]


def _as_typed(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
        case datetime.datetime() if cell.time() == datetime.time():
            return str(cell.date())
    return str(cell)
