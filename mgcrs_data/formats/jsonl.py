"""This toolkit's own JSON Lines, as `export` writes it."""

from msgspec import Struct

from mgcrs_data.corpus.model import Dialogue, Item, Source
from mgcrs_data.corpus.store import FORMAT_VERSION
from mgcrs_data.files import InputFile, json_records, read_text
from mgcrs_data.formats.job import Job, Results
from mgcrs_data.formats.records import Record, as_json, checked, dialogues
from mgcrs_data.versions import decode_stored

META_SUFFIX = ".meta.json"


class Meta(Struct, frozen=True):
    """What the Parquet footer holds, kept in a file beside the lines. `sha256` is that of the lines."""

    format_version: int
    sha256: str
    sources: tuple[Source, ...]
    catalogue: tuple[Item, ...]


def read(file: InputFile, job: Job) -> Results:
    if beside := job.companion(file, file.relative.name + META_SUFFIX):
        meta = decode_stored(read_text(beside), Meta, FORMAT_VERSION, beside.name)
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
