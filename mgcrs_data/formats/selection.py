"""Which of the input files hold the dialogues, and in which format."""

import logging
from itertools import chain, islice

from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile, Located
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.recognition import UnknownFormatError, recognise
from mgcrs_data.formats.records import FIRST_RECORDS
from mgcrs_data.formats.registry import FORMATS, Format

logger = logging.getLogger(__name__)


class _OtherDataError(DataError):
    """The file holds dialogues, but not the ones that were asked for."""


def candidates(job: Job, wanted: Format | None) -> list[InputFile]:
    """The files that may hold dialogues, going by their names. `wanted` is None for any format."""
    formats = [wanted] if wanted else list(FORMATS.values())
    files = [file for file in job.files if not any(format_.is_companion(file) for format_ in formats)]
    if job.files and not files:
        raise DataError(
            f"{job.files[0].name} accompanies a corpus but holds no dialogues; name its whole folder"
        )
    suffixes = {suffix for format_ in formats for suffix in format_.suffixes}
    if others := [str(file.relative) for file in files if not file.named and file.suffix not in suffixes]:
        names = ", ".join(others[:5]) + f" and {len(others) - 5:,} more" * (len(others) > 5)
        job.passed_over[f"{names}: a file with that ending is read only if you name it"] = None
    return [file for file in files if file.named or any(format_.may_hold(file) for format_ in formats)]


def open_dialogues(file: InputFile, wanted: Format | None, job: Job) -> tuple[Format, Results] | None:
    """A file's format and its records; None if it was merely found in a folder and is something else."""
    unknown_labels = job.unknown_labels.copy()
    try:
        format_ = wanted or recognise(file, job)
        rivals = format_.official_files(job.files) if format_.official else []
        if rivals and not file.named and file not in rivals:
            raise _OtherDataError(f"{file.name} repeats or overlaps the official splits")
        return format_, _read(file, format_, job)
    except (UnknownFormatError, _OtherDataError) as error:
        # The labels of a file that is something else are no faults of their own.
        job.unknown_labels = unknown_labels
        # A file that is named for a split was meant to be read, whatever became of its content.
        if file.named or (isinstance(error, UnknownFormatError) and split_of(file)):
            raise DataError(f"{error}" if wanted else f"cannot tell the format: {error}") from error
        logger.warning("passed over: %s", error)
        return None


def _read(file: InputFile, format_: Format, job: Job) -> Results:
    """If the first records all fail, one message about the wrong format says more than one for each."""
    try:
        results = format_.read(file, job)
        first = list(islice(results, FIRST_RECORDS))
    except DataError:
        _refuse_other_format(file, format_, job)
        raise
    if not any(isinstance(result, Located) for result in first):
        _refuse_other_format(file, format_, job)
    if not first:
        raise DataError(f"{file.name} holds no dialogues")
    return chain(first, results)


def _refuse_other_format(file: InputFile, format_: Format, job: Job) -> None:
    try:
        found = recognise(file, job)
    except UnknownFormatError:
        # For a file that was meant to be read, the reader's own account of what is missing helps more.
        if file.named or split_of(file):
            return
        raise
    except DataError:
        return
    if found is not format_:
        raise _OtherDataError(
            f"{file.name} looks like {found.title}, not {format_.title}; "
            f"`mgcrs convert {found.name}` reads it"
        )
