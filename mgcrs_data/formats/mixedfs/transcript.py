"""A transcript: `Usr:` and `Bot:` lines, and a blank line between dialogues."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located, limits, numbered_lines
from mgcrs_data.files.text import NOT_TEXT, UNDECODED
from mgcrs_data.formats.job import Results, split_of
from mgcrs_data.formats.mixedfs.builder import Builder
from mgcrs_data.formats.mixedfs.vocabulary import Vocabulary
from mgcrs_data.formats.records import Record

CONTINUATION = "|"
_Line = tuple[int, str]
_SPOKEN = re.compile(r"(?s)(?:([^\t:：]{1,40})\t)?([^\t:：]{1,24})[:：](.*)")
# The paper's figure has a type, a tab, and then a whole exchange on one line.
_NEXT_SPEAKER = re.compile(r"\s(Usr|Bot)[:：]")
_RULE = re.compile(r"[-=*_]{3,}")
_FEWEST_TO_JUDGE = 4


def has_speakers(file: InputFile, vocabulary: Vocabulary) -> bool:
    start = islice(numbered_lines(file), 50)
    return any(_spoken(line[1], vocabulary) for line in start if not isinstance(line, Broken))


def read_transcript(file: InputFile, builder: Builder) -> Results:
    sizes, titles = list[int](), list[str]()
    for block in _blocks(file):
        turns, faults = _parse(block, titles, builder.vocabulary)
        if not turns and not faults and sizes:
            # It may be the title of the next dialogue, or a paragraph that strayed from the last.
            faults = [Broken(n, "the line stands alone, with no speaker") for n, s in block if s[0] != "#"]
        if faults:
            yield from (Broken(faults[0].line, faults[0].cause, "\n".join(s for _, s in block)), *faults[1:])
        elif turns:
            built = [builder.turn(turn, {}) for turn in turns]
            rest = {"title": "\n".join(titles)} if titles else {}
            yield Located(block[0][0], builder.dialogue({"split": split_of(file)}, rest, built))
        if turns or faults:
            titles = []
            sizes.append(len(turns))
    if len(sizes) >= _FEWEST_TO_JUDGE and set(sizes) == {1}:
        raise DataError(f"{file.name} has a blank line after every turn; keep them only between dialogues")


def _blocks(file: InputFile) -> Iterator[list[_Line]]:
    block, size = list[_Line](), 0
    for line in numbered_lines(file):
        if isinstance(line, Broken) or (size := size + len(line[1])) > limits.RECORD_CHARACTERS:
            number = line.line if isinstance(line, Broken) else line[0]
            raise DataError(f"{file.name}, line {number}: {limits.TOO_LONG}")
        if line[1].strip() and not _RULE.fullmatch(line[1].strip()):
            block.append((line[0], line[1].rstrip("\n")))
        elif block:
            yield block
            block, size = [], 0
    if block:
        yield block


def _parse(
    block: Sequence[_Line], titles: list[str], vocabulary: Vocabulary
) -> tuple[list[Record], list[Broken]]:
    """The turns of a block and its faults. Comments and lines above the first turn go to `titles`."""
    turns, faults = list[Record](), []
    for number, line in block:
        if UNDECODED.search(line):
            faults.append(Broken(number, NOT_TEXT))
        elif turns and line.startswith(CONTINUATION):
            turns[-1]["text"] += "\n" + line.removeprefix(CONTINUATION).removeprefix(" ")
        elif line.startswith("#"):
            titles.append(line.strip())
        elif spoken := _spoken(line, vocabulary):
            turns += spoken
        elif (named := _SPOKEN.match(line.strip())) or (turns and not line[0].isspace()):
            advice = "; --label NAME=user or NAME=bot adds a speaker" if named else ""
            faults.append(Broken(number, f"{line[:20]!r} does not begin with Usr: or Bot:{advice}"))
        elif turns:
            turns[-1]["text"] += "\n" + line.strip()
        else:
            titles.append(line.strip())
    return turns, faults


def _spoken(line: str, vocabulary: Vocabulary) -> list[Record]:
    match = _SPOKEN.match(line.strip())
    if not match or not vocabulary.speaker(match[2]) or (match[1] and not vocabulary.type(match[1])):
        return []
    parts = [match[2], *(_NEXT_SPEAKER.split(match[3]) if match[1] else [match[3]])]
    return [
        {"speaker": speaker, "text": text.strip(), "type": match[1]}
        for speaker, text in zip(parts[::2], parts[1::2], strict=True)
    ]
