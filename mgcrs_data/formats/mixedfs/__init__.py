"""Dialogues of the user's own, in the style of Mixed-FS: JSON, a sheet, a transcript or a messenger's log."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from mgcrs_data.files import TABLE_SUFFIXES, InputFile, Located
from mgcrs_data.files.json_files import looks_like_json
from mgcrs_data.files.text import open_text
from mgcrs_data.files.workbooks import is_workbook
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.mixedfs import sheet, transcript
from mgcrs_data.formats.mixedfs.builder import Builder
from mgcrs_data.formats.mixedfs.chat_log import read_chat_log
from mgcrs_data.formats.mixedfs.messengers import layout_of
from mgcrs_data.formats.mixedfs.transcript_lines import has_strangers, spoken
from mgcrs_data.formats.mixedfs.vocabulary import Vocabulary
from mgcrs_data.formats.records import FIRST_RECORDS, dialogues, unwrapped_records

_SAMPLE_CHARACTERS = 2**14


def read(file: InputFile, job: Job) -> Results:
    builder = Builder(job)
    if is_table(file):
        return sheet.read_sheet(file, builder)
    if not looks_like_json(file):
        return (text_reader(file, builder.vocabulary) or transcript.read_transcript)(file, builder)
    first = [one for one in islice(unwrapped_records(file, job), FIRST_RECORDS) if isinstance(one, Located)]
    if first and 2 * sum(sheet.is_row(record.value, builder.vocabulary) for record in first) >= len(first):
        return sheet.read_rows(file, builder)
    return dialogues(unwrapped_records(file, job), builder.from_json, split_of(file))


def is_table(file: InputFile) -> bool:
    return is_workbook(file) or file.suffix in TABLE_SUFFIXES


def text_reader(file: InputFile, vocabulary: Vocabulary) -> Callable[[InputFile, Builder], Results] | None:
    """The reader of a text that is no JSON, going by its first lines; None if they are like no dialogue."""
    with open_text(file) as stream:
        sample = stream.read(_SAMPLE_CHARACTERS)
    lines = [line for line in sample.split("\n") if line.strip()]
    turns = sum(bool(spoken(line, vocabulary)) for line in lines)
    # Excel's "Unicode text" is a sheet in a .txt file.
    if not turns and sheet.is_sheet(file, vocabulary):
        return sheet.read_sheet
    if 2 * turns <= len(lines):
        layout, messages = layout_of(sample)
        # A layout that finds the same turns is the better reading if it explains their times too.
        if messages >= max(turns + (not layout.has_times), 2):
            return partial(read_chat_log, layout=layout)
    if turns or has_strangers(lines):
        return transcript.read_transcript
    return sheet.read_sheet if sheet.has_column(file, vocabulary) else None
