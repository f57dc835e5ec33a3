"""Raw files to a corpus."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import msgspec

from mgcrs_data.corpus import SPLITS, Corpus, Dialogue, Source
from mgcrs_data.corpus.snapshot import Snapshot
from mgcrs_data.corpus.store import CorpusWriter
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.files import Broken, InputFile, find_inputs, is_pickle
from mgcrs_data.files.workbooks import is_workbook
from mgcrs_data.formats.job import Job, split_named
from mgcrs_data.formats.labels import language_named
from mgcrs_data.formats.registry import FORMATS, Format
from mgcrs_data.formats.selection import candidates, open_dialogues
from mgcrs_data.output import CORPUS, Kind, StrPath, atomic_write, check_output
from mgcrs_data.progress import track

logger = logging.getLogger(__name__)
Paths = StrPath | Iterable[StrPath]
_LATIN = re.compile("[A-Za-z]")
_SKIPPED = Kind.json("a list of skipped records", "file", "line", "cause")
# The formats in which people number their dialogues anew in each file.
_OWN_FORMATS = ("mixedfs", "messages")


class Skipped(msgspec.Struct, frozen=True):
    """A broken record: its file, its line (or row, or number in a pickle), what is wrong, and its text."""

    file: str
    line: int
    cause: str
    record: str


class Summary(msgspec.Struct, frozen=True):
    """What a conversion did."""

    formats: list[str]
    dialogues: int
    turns: int
    skipped: list[Skipped]


def convert(
    format: str,
    paths: Paths,
    *,
    split: str | None = None,
    skip_invalid: bool = False,
    fields: Mapping[str, str] | None = None,
    labels: Mapping[str, str] | None = None,
    by_day: bool = False,
    encoding: str | None = None,
    separator: str | None = None,
) -> Corpus:
    """The corpus of these files, folders and archives.

    `format` is one of `FORMATS`, or `auto`. `split` overrides the splits that the files give. For `mixedfs`,
    `fields` maps our field names to the source's, and `labels` maps its speakers and types to ours; `by_day`
    makes a dialogue of each day of a chat log. `encoding` and `separator` are detected unless they are given.
    """
    with find_inputs(paths, encoding, separator) as files:
        job = Job(files, fields or {}, labels or {}, by_day)
        _Conversion(format, job, split, skip_invalid).write((parquet := Snapshot()).file)
    return Corpus(parquet)


def convert_to_file(
    format: str,
    paths: Paths,
    output: StrPath,
    *,
    split: str | None = None,
    skip_invalid: bool = False,
    fields: Mapping[str, str] | None = None,
    labels: Mapping[str, str] | None = None,
    by_day: bool = False,
    encoding: str | None = None,
    separator: str | None = None,
) -> Summary:
    """As `convert`, but streamed into a file. Skipped records go to `skipped_path(output)`."""
    check_output(output, CORPUS)
    with find_inputs(paths, encoding, separator) as files:
        job = Job(files, fields or {}, labels or {}, by_day)
        inputs = [file.name for file in files if file.named]
        conversion = _Conversion(format, job, split, skip_invalid)
        with atomic_write(output, CORPUS, inputs) as sink:
            summary = conversion.write(sink)
            if summary.skipped:
                with atomic_write(skipped_path(output), _SKIPPED, inputs) as file:
                    file.write(msgspec.json.Encoder().encode_lines(summary.skipped))
    if not summary.skipped and skipped_path(output).exists():
        logger.warning("nothing was skipped; %s is from an earlier conversion", skipped_path(output))
    return summary


def skipped_path(output: StrPath) -> Path:
    return Path(output).with_name(f"{Path(output).stem}.skipped.jsonl")


class _Conversion:
    def __init__(self, format_: str, job: Job, split: str | None, skip_invalid: bool) -> None:
        if format_ != "auto" and format_ not in FORMATS:
            raise UsageError(f"{format_!r} is not a format; the formats are {', '.join(FORMATS)} and auto")
        if split is not None and not split_named(split):
            raise UsageError(f"{split!r} is not a split; the splits are {', '.join(SPLITS)}")
        if (job.fields or job.labels or job.by_day) and format_ not in ("mixedfs", "auto"):
            raise UsageError("only mixedfs takes --field, --label and --by-day")
        self._wanted, self._job = FORMATS.get(format_), job
        self._split, self._skip_invalid = split and split_named(split), skip_invalid
        self._read: dict[InputFile, Format] = {}
        self._skipped: list[Skipped] = []
        self._faults: list[str] = []
        self._label_places: dict[str, str] = {}
        self._unreadable = False
        self._ids: dict[str, InputFile] = {}
        self._turns = 0

    def write(self, sink: BinaryIO) -> Summary:
        with CorpusWriter(sink) as writer:
            writer.write(self._dialogues())
            for fault, turns in self._job.unknown_labels.items():
                place = self._label_places[fault]
                self._faults.append(f"{place}{f' ({turns:,} turns in all)' * (turns > 1)}: {fault}")
            self._refuse_faults(writer.count)
            writer.sources = [source for read in self._read.items() for source in self._sources(*read)]
            writer.catalogue = self._job.catalogue
        for fault in self._faults:
            logger.warning("skipped %s", fault)
        for what in self._job.passed_over:
            logger.warning("passed over: %s", what)
        for what, ids in self._job.oddities.items():
            count = f"{len(ids):,} dialogues have" if len(ids) > 1 else "1 dialogue has"
            logger.warning("%s %s: %s", count, what, ", ".join(ids[:5]) + ", …" * (len(ids) > 5))
        formats = list(dict.fromkeys(format_.name for format_ in self._read.values()))
        return Summary(formats, writer.count, self._turns, self._skipped)

    def _refuse_faults(self, count: int) -> None:
        if self._faults and (self._unreadable or not self._skip_invalid or not count):
            advice = "; --skip-invalid converts the rest" if self._ids and not self._unreadable else ""
            listing = "\n  ".join(self._faults)
            if len(self._faults) > 1:
                listing = f"the input has {len(self._faults):,} faults:\n  {listing}"
            raise DataError(f"{listing}\nNothing was written{advice}.")
        if not count:
            names = ", ".join(str(file.relative) for file in self._job.files[:10]) or "none"
            kind = f"of {self._wanted.title}" if self._wanted else "in a known format"
            raise DataError(f"found no dialogues {kind}; the files there: {names}")

    def _dialogues(self) -> Iterator[Dialogue]:
        for file in candidates(self._job, self._wanted):
            try:
                for dialogue in self._of_file(file):
                    # After a fault the rest is still read, to list every one, but no longer stored.
                    if self._skip_invalid or not (self._faults or self._skipped):
                        yield dialogue
            except DataError as error:
                self._faults.append(str(error))
                self._unreadable = True
            # A record is broken by its first unknown label, so that its others have no line.
            self._label_places = dict.fromkeys(self._job.unknown_labels, file.name) | self._label_places

    def _of_file(self, file: InputFile) -> Iterator[Dialogue]:
        self._job.companions.clear()
        if not (opened := open_dialogues(file, self._wanted, self._job)):
            return
        format_, results = opened
        self._read |= dict.fromkeys([file, *self._job.companions], format_)
        unit = "record" if is_pickle(file) else "row" if is_workbook(file) else "line"
        for result in track(results, file.relative.name):
            if isinstance(result, Broken):
                cause = result.cause.encode(errors="backslashreplace").decode()
                text = result.text.encode(errors="backslashreplace").decode()
                self._skipped.append(Skipped(file.name, result.line, cause, text))
                place = f"{file.name}, {unit} {result.line}"
                if result.cause in self._job.unknown_labels:
                    self._label_places.setdefault(result.cause, place)
                else:
                    self._faults.append(f"{place}: {cause}")
            else:
                yield self._accepted(result.value, file, format_)

    def _accepted(self, dialogue: Dialogue, file: InputFile, format_: Format) -> Dialogue:
        if self._ids.get(dialogue.id, file) is not file and format_.name in _OWN_FORMATS:
            dialogue = self._job.set_apart(dialogue, file.relative.stem)
        if dialogue.language not in ("zh", "en"):
            dialogue = msgspec.structs.replace(dialogue, language=language_named(dialogue.language))
        if dialogue.id in self._ids:
            self._job.odd("the id of an earlier one, which `mgcrs validate` reports as an error", dialogue.id)
        if not all(turn.text.strip() for turn in dialogue.turns):
            self._job.odd("an empty turn, which `mgcrs validate` reports as an error", dialogue.id)
        if dialogue.language == "en" and not any(_LATIN.search(turn.text) for turn in dialogue.turns):
            self._job.odd("neither Chinese nor English text; if it is garbled, use --encoding", dialogue.id)
        self._ids[dialogue.id] = file
        self._turns += len(dialogue.turns)
        return msgspec.structs.replace(dialogue, split=self._split) if self._split else dialogue

    def _sources(self, file: InputFile, format_: Format) -> tuple[Source, ...]:
        if file in self._job.origins:
            return self._job.origins[file]
        return (Source(str(file.relative), file.sha256(), format_.licence),)
