"""What a reader is given besides its file, and what it gives back."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from mgcrs_data.corpus.model import Dialogue, Item, Source, Speaker, Split
from mgcrs_data.files import Broken, InputFile, Located

Results = Iterator[Located[Dialogue] | Broken]

_SPLIT_WORDS: dict[Split, str] = {
    "train": "train|training|训练集?",
    "dev": "dev|development|val|valid|validation|验证集?|开发集",
    "test": "test|testing|测试集?",
}


def split_named(word: str) -> Split | None:
    """The split that a word stands for, such as `dev` for `valid`."""
    word = word.strip().lower()
    return next((split for split, words in _SPLIT_WORDS.items() if re.fullmatch(words, word)), None)


def split_of(file: InputFile) -> Split | None:
    """The split that a file's name gives, as in `all_dev600.json`, or else the folder it was found in."""
    words = re.findall("[a-z]+|训练集|验证集|开发集|测试集", file.relative.stem.lower())
    if splits := {split for word in words if (split := split_named(word))}:
        return splits.pop() if len(splits) == 1 else None
    return None if file.named else split_named(Path(file.name).parent.name.partition(".")[0])


@dataclass
class Job:
    """One conversion: its inputs and options, and what its readers learn besides dialogues."""

    files: Sequence[InputFile] = ()
    fields: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    by_day: bool = False
    """Whether each day of a chat log is a dialogue."""
    catalogue: list[Item] = field(default_factory=list)
    companions: list[InputFile] = field(default_factory=list)
    """Files that were read beside the dialogues."""
    origins: dict[InputFile, tuple[Source, ...]] = field(default_factory=dict)
    """What the footer names in a file's place."""
    oddities: dict[str, list[str]] = field(default_factory=dict)
    """For each kind of warning, where it applies."""
    passed_over: dict[str, None] = field(default_factory=dict)
    """What was not read, each thing once."""
    unknown_labels: Counter[str] = field(default_factory=Counter)
    """The fault of each label that has no meaning, and in how many turns. It is reported once."""
    roles: dict[str, Speaker] = field(default_factory=dict)
    """The role that each person of a chat log was given, so that they keep it in the next."""
    _copies: Counter[str] = field(default_factory=Counter)

    def numbered(self, content_id: str) -> str:
        """An id made from content, with -2, -3 and so on for exact copies."""
        self._copies[content_id] = copies = self._copies[content_id] + 1
        return content_id if copies == 1 else f"{content_id}-{copies}"

    def set_apart(self, dialogue: Dialogue, place: str) -> Dialogue:
        """A dialogue with the name of its file or sheet before its id, which one elsewhere has too."""
        id_ = self.numbered(f"{place}:{dialogue.id}")
        self.odd("an id that an earlier file or sheet has too, and so a new one", id_)
        return replace(dialogue, id=id_)

    def odd(self, what: str, where: str) -> None:
        self.oddities.setdefault(what, []).append(where)

    def companion(self, file: InputFile, name: str) -> InputFile | None:
        """The file of this name, in any letter case, beside `file`; or else the only one among the inputs."""
        folder, name = Path(file.name).parent, name.lower()
        given = [other for other in self.files if other.relative.name.lower() == name]
        found = [other for other in given if Path(other.name).parent == folder]
        if not found and folder.is_dir():
            beside = (path for path in sorted(folder.iterdir()) if path.name.lower() == name)
            found = [InputFile.at(path, file.encoding) for path in beside]
        if not found and len(given) == 1:
            found = given
        self.companions += found[:1]
        return found[0] if found else None
