"""Files as people have them: in folders and archives, in several encodings, as JSON or as tables.

    with find_inputs(paths) as files:
        for file in files:
            if file.suffix in TABLE_SUFFIXES:
                for table in read_tables(file, {"subject": ["主语"], "object": []}, ["subject"]):
                    rows, broken = table.to_arrow()  # or stream table.rows()
            else:
                for record in json_records(file):  # or read_json(file)
                    ...

A file that cannot be read at all raises `DataError`. One bad record among others comes as `Broken`.
"""

from mgcrs_data.files.inputs import InputFile, find_inputs
from mgcrs_data.files.json_files import json_records, read_json
from mgcrs_data.files.pickles import is_pickle, read_pickle
from mgcrs_data.files.records import Broken, Located
from mgcrs_data.files.table_writing import write_csv, write_xlsx
from mgcrs_data.files.tables import TABLE_SUFFIXES, NoHeaderError, Table, read_tables, spelling
from mgcrs_data.files.text import read_text

__all__ = [
    "TABLE_SUFFIXES",
    "Broken",
    "InputFile",
    "Located",
    "NoHeaderError",
    "Table",
    "find_inputs",
    "is_pickle",
    "json_records",
    "read_json",
    "read_pickle",
    "read_tables",
    "read_text",
    "spelling",
    "write_csv",
    "write_xlsx",
]
