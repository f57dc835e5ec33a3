"""The formats that `convert` reads: each has a module of its name here, and a table in `corpora.toml`."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from mgcrs_data.corpus.identity import bare
from mgcrs_data.files import InputFile
from mgcrs_data.files.tables import has_header
from mgcrs_data.formats.job import Job, Results

# Files of these names hold no dialogues, whatever the format.
_PAPERWORK = ("readme*", "license*", "licence*", "requirements*.txt", "*.skipped.jsonl")


class SituationSlots(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pattern: str
    slots: dict[str, str]
    language: str | None = None
    yields_to_facts: bool = False  # In a turn with triples, such a value is more likely theirs.


class Format(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    title: str
    licence: str
    suffixes: frozenset[str]
    keys: list[frozenset[str]] = []
    marks: dict[str, str] = {}
    columns: dict[str, list[str]] = {}
    companions: list[str] = []
    official: list[str] = []
    background_keys: frozenset[str] = frozenset()
    itemless_goals: frozenset[str] = frozenset()
    profile_slots: dict[str, str] = {}
    situation_slots: list[SituationSlots] = []
    respellings: dict[str, list[tuple[str, str]]] = {}

    def recognises(self, record: Mapping[str, Any]) -> bool:
        marked = any(_first_text(record.get(key)) == text for key, text in self.marks.items())
        return marked or any(keys <= record.keys() for keys in self.keys)

    def has_columns(self, file: InputFile) -> bool:
        """Whether the file is a table of this format."""
        return bool(self.columns) and has_header(file, (self.columns, self.columns))

    def read(self, file: InputFile, job: Job) -> Results:
        results: Results = import_module(f"mgcrs_data.formats.{self.name}").read(file, job)
        return results

    def is_companion(self, file: InputFile) -> bool:
        return matches(file, self.companions)

    def official_files(self, files: Sequence[InputFile]) -> list[InputFile]:
        """One file for each official name, since a download may hold copies. A named one comes first."""
        first: dict[str, InputFile] = {}
        for file in sorted(files, key=lambda file: not file.named):
            if matches(file, self.official):
                first.setdefault(file.relative.stem.lower(), file)
        return list(first.values())

    def may_hold(self, file: InputFile) -> bool:
        """Whether a file that was found in a folder is worth opening."""
        return file.suffix in self.suffixes and not matches(file, _PAPERWORK)


def _first_text(value: object) -> object:
    return _first_text(value[0]) if isinstance(value, list) and value else value


def matches(file: InputFile, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(file.relative.name.lower(), pattern) for pattern in patterns)


FORMATS = {
    name: msgspec.convert({"name": name, **facts}, Format)
    for name, facts in tomllib.loads(Path(__file__).with_name("corpora.toml").read_text("utf-8")).items()
}


@lru_cache(maxsize=4096)
def is_background(corpus: str, key: str) -> bool:
    """Whether this key of a corpus's profiles records what a dialogue goes on to recommend."""
    return corpus in FORMATS and bare(key) in map(bare, FORMATS[corpus].background_keys)
