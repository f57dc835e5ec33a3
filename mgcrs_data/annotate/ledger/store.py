"""The ledger: all that was pushed and all that came back, which is enough to merge without a server."""

import logging
import os
import secrets
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, get_args

import msgspec

from mgcrs_data.annotate.ledger.folder import private_folder
from mgcrs_data.annotate.ledger.migration import from_format_1
from mgcrs_data.annotate.ledger_schema import Accounts, Entry, FormName, Language, Origin, Round, round_name
from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.output import StrPath, atomic_write
from mgcrs_data.versions import Versioned, decode_stored

FORMAT_VERSION = 2
_RECORD = msgspec.json.Decoder(Entry | Accounts)
_log = logging.getLogger(__name__)


class Ledger:
    """`ledger.jsonl` is only ever appended to. Beside it lie the rounds, and copies of the pushed corpora."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self.home = self.folder / "ledger"
        self._lines = self.home / "ledger.jsonl"

    @classmethod
    def existing(cls, folder: StrPath) -> Ledger:
        """Nothing is read before it is needed, so this may be called ahead of `sole_writer`."""
        if not any((ledger := cls(folder)).home.glob("*.json")):
            raise UsageError(f"nothing has been pushed from {folder}; see: mgcrs annotate push --help")
        return ledger

    @cached_property
    def rounds(self) -> dict[str, Round]:
        names = [round_name(form, again) for form in get_args(FormName) for again in (False, True)]
        rounds = {}
        for name in names:
            if (path := self.home / f"{name}.json").exists():
                stored = decode_stored(path.read_bytes(), Round, FORMAT_VERSION, path)
                rounds[name] = from_format_1(stored) if stored.format_version == 1 else stored
        return rounds

    def round(self, form: FormName, language: Language, adjudication: bool = False) -> Round:
        """The stored round of this form, or a new one that `save` will store."""
        new = Round(format_version=FORMAT_VERSION, id=secrets.token_hex(6), form=form, language=language)
        new.adjudication = adjudication
        return self.rounds.get(new.name, new)

    def save(self, round: Round) -> None:
        private_folder(self.home)
        with atomic_write(self.home / f"{round.name}.json") as file:
            file.write(msgspec.json.encode(round))
        self.rounds[round.name] = round

    def copy_of(self, origin: Origin) -> Path:
        return self.home / f"corpus-{origin.digest[:16]}.parquet"

    def keep(self, origin: Origin, corpus: Corpus) -> None:
        private_folder(self.home)
        if not self.copy_of(origin).exists():
            corpus.save(self.copy_of(origin))

    @cached_property
    def _records(self) -> list[Entry | Accounts]:
        return list(self._read()) if self._lines.exists() else []

    def entries(self) -> list[Entry]:
        return [record for record in self._records if isinstance(record, Entry)]

    def accounts(self, assignee: str) -> dict[int, str]:
        own = (r for r in self._records if isinstance(r, Accounts) and r.assignee == assignee)
        return {id_: name for record in own for id_, name in record.names.items()}

    def note_accounts(self, assignee: str, names: dict[int, str]) -> None:
        if not names.items() <= self.accounts(assignee).items():
            self.append([Accounts(assignee, names)])

    def append(self, records: Iterable[Entry | Accounts]) -> None:
        """Put records on disk before returning."""
        known = self._records
        if not (new := list(records)):
            return
        private_folder(self.home)
        if not self._lines.exists():
            with atomic_write(self._lines) as file:
                file.write(msgspec.json.encode(Versioned(FORMAT_VERSION)) + b"\n")
        with self._lines.open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                _mend_end(file)
            file.write(msgspec.json.Encoder().encode_lines(new))
            file.flush()
            os.fsync(file.fileno())
        known += new

    def _read(self) -> Iterator[Entry | Accounts]:
        with self._lines.open("rb") as file:
            decode_stored(file.readline(), Versioned, FORMAT_VERSION, self._lines)
            for number, line in enumerate(file, 2):
                try:
                    if line.strip():
                        yield _RECORD.decode(line)
                except (msgspec.DecodeError, UnicodeError) as error:
                    if line.endswith(b"\n"):
                        raise DataError(f"{self._lines}, line {number} is damaged: {error}") from error
                    _log.warning(f"{self._lines} ends in a record that was cut off; a pull fetches it again")


def _mend_end(file: BinaryIO) -> None:
    """Drop the half of a line that a kill or a full disk left. A whole one only lacks its line end."""
    file.seek(0)
    *_, last = file
    try:
        msgspec.json.decode(last)
        file.write(b"\n")
    except msgspec.DecodeError, UnicodeError:
        file.truncate(file.seek(-len(last), os.SEEK_END))
