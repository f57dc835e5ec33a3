"""Corpora in the style of Mixed-FS: JSON, a sheet with an utterance a row, or a transcript."""

from mgcrs_data.files import TABLE_SUFFIXES, InputFile, json_records
from mgcrs_data.files.json_files import looks_like_json
from mgcrs_data.files.workbooks import is_workbook
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.mixedfs.builder import Builder
from mgcrs_data.formats.mixedfs.sheet import has_column, read_sheet
from mgcrs_data.formats.mixedfs.transcript import has_speakers, read_transcript
from mgcrs_data.formats.records import dialogues


def read(file: InputFile, job: Job) -> Results:
    builder = Builder(job)
    if is_workbook(file) or file.suffix in TABLE_SUFFIXES:
        return read_sheet(file, builder)
    if looks_like_json(file):
        return dialogues(json_records(file), builder.from_json, split_of(file))
    # Excel's "Unicode text" is a sheet in a .txt file.
    is_sheet = not has_speakers(file, builder.vocabulary) and has_column(file, builder.vocabulary)
    return read_sheet(file, builder) if is_sheet else read_transcript(file, builder)
