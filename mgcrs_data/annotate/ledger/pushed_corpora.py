"""The corpora that were pushed: keeping a copy of each, and noticing when one has changed since."""

import logging
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

import msgspec

from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import Origin, Round
from mgcrs_data.corpus import Corpus, Dialogue
from mgcrs_data.errors import DataError
from mgcrs_data.output import StrPath

_log = logging.getLogger(__name__)


def absolute(path: StrPath) -> str:
    """The path from any working folder, with its `@split`."""
    file = Corpus.file_of(path)
    return str(file.resolve()) + ("" if file == Path(path) else "@" + str(path).rpartition("@")[2])


def digest_of(dialogues: Iterable[Dialogue]) -> str:
    return sha256(msgspec.json.Encoder().encode_lines(dialogues)).hexdigest()


def register(ledger: Ledger, round: Round, path: str, corpus: Corpus, dialogues: Sequence[Dialogue]) -> None:
    """Add a corpus to a round. It may have gained dialogues or labels since an earlier push, and no more."""
    origin = Origin(path, digest_of(dialogues))
    for earlier in round.origins:
        if earlier.digest != origin.digest:
            same_file = bool(path) and earlier.path == path
            if changes := _changes(Corpus.load(ledger.copy_of(earlier)), dialogues, same_file):
                raise DataError(
                    f"{corpus.name} has changed since it was pushed: {changes}. Its labels would be of other "
                    f"text; push it from a new folder. The pushed version is {ledger.copy_of(earlier)}"
                )
    ledger.keep(origin, corpus)
    round.origins = [*(o for o in round.origins if o != origin and not (path and o.path == path)), origin]


def name_of(path: StrPath) -> str:
    """The splits of a file are one corpus."""
    return str(Corpus.file_of(path).resolve())


def pushed_corpora(ledger: Ledger) -> dict[str, list[Origin]]:
    """The pushes of each corpus. One that has no file goes by its copy in the ledger.

    Of a dialogue that was pushed for both forms, the version that the acts belong to comes last.
    """
    pushed = [o for form in ("quality", "acts") if form in ledger.rounds for o in ledger.rounds[form].origins]
    corpora: dict[str, list[Origin]] = {}
    owners: dict[str, str] = {}
    for origin in dict.fromkeys(pushed):
        name = name_of(origin.path or ledger.copy_of(origin))
        ids = set(map(str, Corpus.load(ledger.copy_of(origin)).column("id")))
        # A corpus that has all the dialogues of an earlier one is that one, moved or grown.
        for earlier in {owners[id_] for id_ in ids if id_ in owners} - {name}:
            if {id_ for id_, owner in owners.items() if owner == earlier} <= ids:
                del corpora[earlier]
        owners |= dict.fromkeys(ids, name)
        corpora.setdefault(name, []).append(origin)
    return corpora


def current(ledger: Ledger, origin: Origin, as_pushed: bool) -> Corpus:
    """The corpus as it is now, if its utterances are those that were labelled. If it is gone, the copy."""
    pushed = Corpus.load(ledger.copy_of(origin))
    if as_pushed or not origin.path or not Corpus.file_of(origin.path).is_file():
        return pushed
    now = Corpus.load(origin.path)
    if digest_of(dialogues := list(now)) != origin.digest:
        if changes := _changes(pushed, dialogues, True):
            raise DataError(
                f"{origin.path} has changed since it was pushed: {changes}. "
                "--as-pushed merges the labels into the version that the annotators saw"
            )
        _log.info(
            f"{origin.path} has changed since it was pushed, but not in the utterances that were labelled"
        )
    return now


def _changes(before: Iterable[Dialogue], after: Iterable[Dialogue], must_keep_all: bool) -> str:
    def said(dialogue: Dialogue) -> list[tuple[str, str]]:
        return [(turn.speaker, turn.text) for turn in dialogue.turns]

    now = {dialogue.id: said(dialogue) for dialogue in after}
    found = [
        f"dialogue {old.id} " + ("has other utterances" if old.id in now else "is gone")
        for old in before
        if now.get(old.id) != said(old) and (must_keep_all or old.id in now)
    ]
    return ", ".join(found[:3]) + (f", and {len(found) - 3:,} more" if len(found) > 3 else "")
