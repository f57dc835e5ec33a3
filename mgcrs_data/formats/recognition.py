"""Which format a file is in, going by its content."""

from itertools import islice

from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located, is_pickle, read_pickle
from mgcrs_data.files.json_files import looks_like_json
from mgcrs_data.formats import mixedfs
from mgcrs_data.formats.job import Job
from mgcrs_data.formats.messages import ROLES
from mgcrs_data.formats.mixedfs.sheet import has_column, is_row, is_sheet
from mgcrs_data.formats.mixedfs.vocabulary import MEDIA, Vocabulary
from mgcrs_data.formats.records import FIRST_RECORDS, unwrapped_records
from mgcrs_data.formats.registry import FORMATS, Format

# The fields of Mixed-FS that a chat in OpenAI's or ShareGPT's form has too.
_OF_ANY_CHAT = {"id", "turns", "split", "language", "speaker", "text"}


class UnknownFormatError(DataError):
    """The file is sound, but it holds nothing like dialogues."""


def recognise(file: InputFile, job: Job) -> Format:
    """The file's format. A file that is damaged raises a plain `DataError`."""
    vocabulary = Vocabulary(job.fields, job.labels)
    if is_pickle(file):
        content = read_pickle(file)
        records = content[:FIRST_RECORDS] if isinstance(content, list) else []
    elif looks_like_json(file):
        records = _first_records(file, job)
    elif found := next((format_ for format_ in FORMATS.values() if format_.has_columns(file)), None):
        return found
    elif mixedfs.is_table(file):
        if is_sheet(file, vocabulary) or has_column(file, vocabulary):
            return FORMATS["mixedfs"]
        raise UnknownFormatError(f"{file.name} is a table with no column of speakers or text")
    elif mixedfs.text_reader(file, vocabulary):
        return FORMATS["mixedfs"]
    else:
        raise UnknownFormatError(
            f"{file.name} is neither JSON, a table of turns, a chat log, nor Usr: and Bot: lines"
        )
    if not (job.fields or job.labels) and _are_messages(records, vocabulary):
        return FORMATS["messages"]
    return _by_keys(file, records, vocabulary)


def _are_messages(records: list[object], vocabulary: Vocabulary) -> bool:
    """Whether these are chats with the roles of OpenAI or ShareGPT, and without the labels of Mixed-FS."""
    turns, fields = list[object](), set[str]()
    for record in records:
        chat = vocabulary.sort(record, vocabulary.dialogue_fields)[0] if isinstance(record, dict) else {}
        if isinstance(listed := chat.get("turns", record), list):
            turns += listed
        elif "id" in chat:
            return False  # These are the rows of a sheet.
        else:
            turns.append(record)
        fields |= chat.keys()
    objects = [turn for turn in turns if isinstance(turn, dict) and turn.keys() & {"role", "from"}]
    names = {str(turn.get("role", turn.get("from"))).strip().lower() for turn in objects}
    for turn in objects:
        known, _ = vocabulary.sort(turn, vocabulary.turn_fields)
        fields |= {field for field, value in known.items() if field != "type" or str(value) not in MEDIA}
    # Where nobody but `system` answers, it is the bot and no prompt.
    return "bot" in map(ROLES.get, names) and names <= ROLES.keys() and fields <= _OF_ANY_CHAT


def _by_keys(file: InputFile, records: list[object], vocabulary: Vocabulary) -> Format:
    objects = [record for record in records if isinstance(record, dict)]
    for record in objects:
        for format_ in FORMATS.values():
            if format_.recognises(record):
                return format_
    for record in objects:
        if "turns" in vocabulary.sort(record, vocabulary.dialogue_fields)[0] or is_row(record, vocabulary):
            return FORMATS["mixedfs"]
    if not objects:
        raise UnknownFormatError(f"{file.name} holds no records with fields")
    fields = ", ".join(islice(objects[0], 10))[:200]
    raise UnknownFormatError(f"{file.name} has records with the fields of no known format: {fields}")


def _first_records(file: InputFile, job: Job) -> list[object]:
    first = list(islice(unwrapped_records(file, job, python_literals=True), FIRST_RECORDS))
    records = [record.value for record in first if isinstance(record, Located)]
    if not records and first and isinstance(first[0], Broken):
        raise DataError(f"{file.name}, line {first[0].line}: {first[0].cause}")
    return records
