"""This toolkit's own JSON Lines, as `export` writes it."""

from msgspec import Struct

from mgcrs_data.corpus.model import Dialogue, Item, Source
from mgcrs_data.corpus.store import FORMAT_VERSION
from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile, json_records, read_json
from mgcrs_data.formats.job import Job, Results
from mgcrs_data.formats.records import Record, as_json, checked, dialogues

META_SUFFIX = ".meta.json"


class Meta(Struct, frozen=True):
    """What the Parquet footer holds, kept in a file beside the lines. `sha256` is that of the lines."""

    format_version: int
    sha256: str
    sources: tuple[Source, ...]
    catalogue: tuple[Item, ...]


def read(file: InputFile, job: Job) -> Results:
    if beside := job.companion(file, file.relative.name + META_SUFFIX):
        meta = _meta(beside)
        job.catalogue += meta.catalogue
        job.origins[beside] = meta.sources
        if meta.sha256 == file.sha256():
            job.origins[file] = ()
    # Each line states its split, so the file's name has no say.
    return dialogues(json_records(file), to_dialogue, None)


def to_dialogue(record: Record) -> Dialogue:
    if isinstance(record.get("extra"), dict):
        record = {**record, "extra": as_json(record["extra"])}
    return checked(record, Dialogue)


def _meta(file: InputFile) -> Meta:
    fields = read_json(file)
    try:
        if checked(checked(fields, dict).get("format_version"), int) > FORMAT_VERSION:
            raise DataError("a later release wrote it; upgrade mgcrs-data")
        return checked(fields, Meta)
    except DataError as error:
        raise DataError(f"{file.name}: {error}") from error
