"""ConvLab-3's unified format. A dialogue type is a domain there, and a goal is an intent."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec

from mgcrs_data.corpus import Act, Corpus, Dialogue, Turn
from mgcrs_data.corpus.statistics import UNSPLIT
from mgcrs_data.formats.records import Record
from mgcrs_data.output import Kind, atomic_folder, atomic_write

logger = logging.getLogger(__name__)

_ARCHIVE = Kind("an archive for ConvLab", r"\Aarchive: data/dialogues\.json,data/ontology\.json\Z")
_KINDS = ("categorical", "non-categorical", "binary")
_EXAMPLES = 10
_PREPROCESS = f'''"""`mgcrs export --format convlab` wrote data.zip. This remakes dummy_data.json."""

import json
from pathlib import Path
from zipfile import ZipFile


def preprocess():
    folder = Path(__file__).parent
    with ZipFile(folder / "data.zip") as archive:
        dialogues = json.loads(archive.read("data/dialogues.json"))
    (folder / "dummy_data.json").write_text(json.dumps(dialogues[:{_EXAMPLES}], indent=2))


if __name__ == "__main__":
    preprocess()
'''


def write(corpus: Corpus, path: Path) -> None:
    """A folder, whose name the dataset takes; or the archive alone if `path` ends in `.zip`."""
    if path.suffix.lower() == ".zip":
        corpora = set(corpus.column("corpus"))
        with atomic_write(path, _ARCHIVE, sources=corpus.sources) as file:
            _write_archive(corpus, _dataset(str(corpora.pop()) if len(corpora) == 1 else "mixed"), file)
        return
    name = _dataset(path.resolve().name)
    with atomic_folder(path) as folder, (folder / "data.zip").open("wb") as file:
        _write_archive(corpus, name, file)
        examples = list(islice(_Converter().dialogues(corpus, name), _EXAMPLES))
        (folder / "dummy_data.json").write_bytes(msgspec.json.format(msgspec.json.encode(examples)))
        (folder / "preprocess.py").write_text(_PREPROCESS, "utf-8")
    if name != path.resolve().name:
        logger.warning(f"ConvLab takes letters, digits and _ in a name; rename the folder {path} to {name}")


def _dataset(name: str) -> str:
    """ConvLab splits a dialogue's id at its hyphens, and imports the folder as a package."""
    return re.sub(r"\W", "_", name)


def _write_archive(corpus: Corpus, name: str, file: BinaryIO) -> None:
    converter = _Converter()
    with ZipFile(file, "w") as archive:
        with archive.open(_member("data/dialogues.json"), "w", force_zip64=True) as member:
            member.write(b"[")
            for number, dialogue in enumerate(converter.dialogues(corpus, name)):
                member.write(b"," * bool(number) + b"\n" + msgspec.json.encode(dialogue))
            member.write(b"\n]\n")
        archive.writestr(_member("data/ontology.json"), msgspec.json.encode(converter.ontology()))


def _member(name: str) -> ZipInfo:
    """With a fixed date, so that the same corpus gives the same bytes."""
    member = ZipInfo(name)
    member.compress_type, member.external_attr = ZIP_DEFLATED, 0o644 << 16
    return member


class _Converter:
    """Collects the ontology from the dialogues that pass through it."""

    def __init__(self) -> None:
        self._speakers: dict[tuple[str, str, str, str], set[str]] = {}

    def dialogues(self, corpus: Corpus, name: str) -> Iterator[Record]:
        counts = Counter[str]()
        for dialogue in corpus:
            split = "validation" if dialogue.split == "dev" else dialogue.split or UNSPLIT
            id_ = f"{name}-{split}-{counts[split]}"
            yield {"dataset": name, "data_split": split, "dialogue_id": id_} | self._dialogue(dialogue)
            counts[split] += 1

    def _dialogue(self, dialogue: Dialogue) -> Record:
        # The format's speakers alternate, so turns in a row by one speaker become one.
        runs = (list(run) for _, run in groupby(dialogue.turns, lambda turn: turn.speaker))
        return {
            "original_id": dialogue.id,
            "domains": list(dict.fromkeys(act.type for turn in dialogue.turns for act in _acts(turn))),
            "goal": {"description": dialogue.situation or "", "inform": {}, "request": {}},
            "profile": dialogue.profile,
            "turns": [self._turn(number, run) for number, run in enumerate(runs)],
        }

    def _turn(self, number: int, run: Sequence[Turn]) -> Record:
        speaker = "user" if run[0].speaker == "user" else "system"
        acts: dict[str, list[Record]] = {kind: [] for kind in _KINDS}
        for turn in run:
            for place, act in enumerate(_acts(turn)):
                items = [] if place else [item.name for item in turn.items]
                for kind, slot, value in _slots(act, items):
                    self._speakers.setdefault((kind, act.goal_or_type, act.type, slot), set()).add(speaker)
                    acts[kind].append({"intent": act.goal_or_type, "domain": act.type, "slot": slot, **value})
        return {
            "speaker": speaker,
            "utterance": " ".join(turn.text for turn in run),
            "utt_idx": number,
            "dialogue_acts": acts,
            "state" if speaker == "user" else "db_results": {},
        }

    def ontology(self) -> Record:
        domains: Record = {}
        acts: dict[str, list[str]] = {kind: [] for kind in _KINDS}
        binary = []
        for (kind, intent, domain, slot), speakers in sorted(self._speakers.items()):
            slots = domains.setdefault(domain, {"description": f"{domain} dialogue", "slots": {}})["slots"]
            if slot:
                slots[slot] = {"description": slot, "is_categorical": False, "possible_values": []}
            act = {"intent": intent, "domain": domain, "slot": slot}
            acts[kind].append(str({"user": "user" in speakers, "system": "system" in speakers, **act}))
            binary += [act] * (kind == "binary")
        return {
            "domains": domains,
            "intents": {intent: {"description": intent} for _, intent, _, _ in sorted(self._speakers)},
            "state": {},
            "dialogue_acts": acts,
            # Earlier versions of the format have this in the place of `dialogue_acts`.
            "binary_dialogue_acts": binary,
        }


def _acts(turn: Turn) -> tuple[Act, ...]:
    """The format has no place for an item but in an act."""
    return turn.acts or ((Act("recommendation"),) if turn.items else ())


def _slots(act: Act, items: Sequence[str]) -> Iterator[tuple[str, str, Record]]:
    if act.topic:
        yield "non-categorical", "topic", {"value": act.topic}
    for item in items:
        yield "non-categorical", "item", {"value": item}
    for attribute in act.attributes or ([] if act.topic or items else [""]):
        yield "binary", attribute, {}
