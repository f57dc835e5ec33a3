"""Which format a file is in, going by its content."""

from itertools import islice

from mgcrs_data.errors import DataError
from mgcrs_data.files import (
    TABLE_SUFFIXES,
    Broken,
    InputFile,
    Located,
    is_pickle,
    json_records,
    read_pickle,
)
from mgcrs_data.files.json_files import looks_like_json
from mgcrs_data.files.workbooks import is_workbook
from mgcrs_data.formats.job import Job
from mgcrs_data.formats.mixedfs.sheet import has_column
from mgcrs_data.formats.mixedfs.transcript import has_speakers
from mgcrs_data.formats.mixedfs.vocabulary import Vocabulary
from mgcrs_data.formats.registry import FORMATS, Format

FIRST_RECORDS = 20


class UnknownFormatError(DataError):
    """The file is sound, but it holds nothing like dialogues."""


def recognise(file: InputFile, job: Job) -> Format:
    """The file's format. A file that is damaged raises a plain `DataError`."""
    vocabulary = Vocabulary(job.fields, job.labels)
    if is_pickle(file):
        content = read_pickle(file)
        records = content[:FIRST_RECORDS] if isinstance(content, list) else []
    elif not is_workbook(file) and looks_like_json(file):
        records = _first_records(file)
    elif has_column(file, vocabulary):
        return FORMATS["mixedfs"]
    elif is_workbook(file) or file.suffix in TABLE_SUFFIXES:
        raise UnknownFormatError(f"{file.name} is a table with no column of speakers or text")
    elif has_speakers(file, vocabulary):
        return FORMATS["mixedfs"]
    else:
        raise UnknownFormatError(f"{file.name} is neither JSON, a table of turns, nor Usr: and Bot: lines")
    return _by_keys(file, records, vocabulary)


def _by_keys(file: InputFile, records: list[object], vocabulary: Vocabulary) -> Format:
    objects = [record for record in records if isinstance(record, dict)]
    for record in objects:
        for format_ in FORMATS.values():
            if any(keys <= record.keys() for keys in format_.keys):
                return format_
    if any("turns" in vocabulary.sort(record, vocabulary.dialogue_fields)[0] for record in objects):
        return FORMATS["mixedfs"]
    if not objects:
        raise UnknownFormatError(f"{file.name} holds no records with fields")
    fields = ", ".join(islice(objects[0], 10))[:200]
    raise UnknownFormatError(f"{file.name} has records with the fields of no known format: {fields}")


def _first_records(file: InputFile) -> list[object]:
    first = list(islice(json_records(file, python_literals=True), FIRST_RECORDS))
    records = [record.value for record in first if isinstance(record, Located)]
    if not records and first and isinstance(first[0], Broken):
        raise DataError(f"{file.name}, line {first[0].line}: {first[0].cause}")
    return records
