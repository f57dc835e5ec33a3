"""A corpus in other programs' formats."""

from collections.abc import Callable
from pathlib import Path

from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import UsageError
from mgcrs_data.formats.exports import convlab, jsonl, messages, sheet, transcript, unimind
from mgcrs_data.output import StrPath

EXPORTS: dict[str, Callable[[Corpus, Path], None]] = {
    "jsonl": jsonl.write,
    "csv": sheet.write_as_csv,
    "xlsx": sheet.write_as_xlsx,
    "transcript": transcript.write,
    "messages": messages.write,
    "convlab": convlab.write,
    "unimind": unimind.write,
}


def export(corpus: Corpus, format: str, path: StrPath) -> None:
    """Write the corpus, whole or not at all. For `convlab` and `unimind`, `path` is a new folder."""
    if format not in EXPORTS:
        raise UsageError(f"{format!r} is not a format to export to; those are {', '.join(EXPORTS)}")
    EXPORTS[format](corpus, Path(path))
