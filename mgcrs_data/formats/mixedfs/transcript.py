"""A transcript: `Usr:` and `Bot:` lines, and a blank line or a title between dialogues."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located, limits
from mgcrs_data.files.text import NOT_TEXT, UNDECODED, numbered_lines
from mgcrs_data.formats.job import Results, split_of
from mgcrs_data.formats.mixedfs import transcript_lines as grammar
from mgcrs_data.formats.mixedfs.builder import Builder
from mgcrs_data.formats.mixedfs.vocabulary import Vocabulary
from mgcrs_data.formats.records import Record

_SAMPLE_TURNS = 2000


class _Line(NamedTuple):
    number: int
    text: str


class _Passage(NamedTuple):
    """A line that names a speaker, as a turn; and the lines below it, up to the next such line."""

    line: _Line
    turn: Record
    below: list[_Line]


@dataclass
class _Draft:
    titles: list[_Line]
    passages: list[_Passage] = field(default_factory=list)


def read_transcript(file: InputFile, builder: Builder) -> Results:
    passages = _passages(file, builder.vocabulary)
    top, sample = next(passages), list(islice(passages, _SAMPLE_TURNS))
    transcript = _Transcript(builder, top.below, sample)
    for draft in transcript.drafts(chain(sample, passages), file.name):
        yield from transcript.dialogue(draft, {"split": split_of(file)})


def _passages(file: InputFile, vocabulary: Vocabulary) -> Iterator[_Passage]:
    """The first has no turn, only the lines above the first speaker."""
    passage = _Passage(_Line(0, ""), {}, [])
    for numbered in numbered_lines(file):
        if isinstance(numbered, Broken):
            raise DataError(f"{file.name}, line {numbered.line}: {numbered.cause}")
        line = _Line(numbered[0], numbered[1].rstrip("\n"))
        if turn := grammar.spoken(line.text, vocabulary):
            yield passage
            passage = _Passage(line, turn, [])
        else:
            passage.below.append(line)
    yield passage


def _is_blank(line: _Line) -> bool:
    return bool(grammar.BLANK.fullmatch(line.text))


def _blanks(lines: Iterator[_Line]) -> int:
    return len(list(takewhile(_is_blank, lines)))


class _Transcript:
    """The habits of one file, which its first turns show."""

    def __init__(self, builder: Builder, top: list[_Line], sample: Sequence[_Passage]) -> None:
        self._builder, self._vocabulary, self._top = builder, builder.vocabulary, top
        self._titled = not all(map(_is_blank, top))
        self._numbered = all(passage.line.text[0].isdigit() for passage in sample)
        self._names = {passage.turn["speaker"] for passage in sample}
        self._roles = set(map(self._vocabulary.speaker, self._names))
        gaps = [_blanks(reversed(passage.below)) for passage in sample[:-1]]
        # Where a blank line follows nearly every turn, it takes more than that to end a dialogue.
        spaced = len(self._roles) == 2 and 4 * gaps.count(0) < len(gaps)
        self._gap = min(filter(None, gaps)) if spaced else 0

    def drafts(self, passages: Iterator[_Passage], name: str) -> Iterator[_Draft]:
        """The passages, by dialogue. The last draft has none, only any lines that are left over."""
        draft, size = _Draft(self._top), 0
        for passage in passages:
            if (following := self._cut(draft, passage.turn["speaker"])) is not None:
                yield draft
                draft, size = _Draft(following), 0
            draft.passages.append(passage)
            size += len(passage.line.text) + sum(len(line.text) for line in passage.below)
            if size > limits.RECORD_CHARACTERS:
                raise DataError(f"{name}, line {passage.line.number}: {limits.TOO_LONG}")
        left_over = self._cut(draft, "")
        yield from (draft, _Draft(left_over or []))

    def _cut(self, draft: _Draft, next_speaker: str) -> list[_Line] | None:
        """If the dialogue ends below its last turn, take off the lines that follow its end."""
        if not draft.passages or not (last := draft.passages[-1]).below:
            return None
        speakers = (passage.turn["speaker"] for passage in draft.passages[:2])
        if not (openers := [name for name in speakers if not self._is_prompt(name)]):
            return None
        role_of = self._vocabulary.speaker
        reopens = self._is_prompt(next_speaker) or role_of(next_speaker) == role_of(openers[0])
        # In a file with titles, even a sentence is one if it stands right above a new opening.
        may_be_titled = self._titled and reopens
        end, blanks = None, 0
        for at, line in reversed(list(enumerate(last.below))):
            blanks = blanks + 1 if _is_blank(line) else 0
            is_title = grammar.TITLE.fullmatch(line.text) or (reopens and grammar.HEADING.match(line.text))
            if blanks > self._gap or is_title:
                end = at if at or last.turn["text"] else end
            elif not blanks and grammar.PROSE.fullmatch(line.text) and (end is not None or not may_be_titled):
                break
        if end is None:
            return None
        following, last.below[end:] = last.below[end:], []
        return following

    def _is_prompt(self, name: str) -> bool:
        return len(self._names) > 2 and self._vocabulary.is_system(name)

    def dialogue(self, draft: _Draft, fields: Record) -> Results:
        lines = [*draft.titles, *(line for one in draft.passages for line in (one.line, *one.below))]
        if faults := list(self._faults(draft, lines)):
            yield from (replace(faults[0], text="\n".join(line.text for line in lines).strip()), *faults[1:])
        elif draft.passages:
            built = [self._builder.turn(turn, {}) for turn in self._turns(draft.passages)]
            title = "\n".join(line.text.strip() for line in draft.titles if not _is_blank(line))
            dialogue = self._builder.dialogue(fields, {"title": title} if title else {}, built)
            loose = (line for one in draft.passages if one.turn["text"] for line in one.below)
            if line := next((o for o in loose if o.text[:1] not in "| \t" and not _is_blank(o)), None):
                where = f"{dialogue.id} (line {line.number})"
                self._builder.job.odd("lines with no speaker, which continue the turn above", where)
            if len(built) > len(draft.passages):
                self._builder.job.odd("a line with both speakers, which is read as their turns", dialogue.id)
            if len(dialogue.turns) == 1:
                self._builder.job.odd("one turn only, between blank lines or titles", dialogue.id)
            yield Located(draft.passages[0].line.number, dialogue)

    def _faults(self, draft: _Draft, lines: Sequence[_Line]) -> Iterator[Broken]:
        starts = {passage.line.number for passage in draft.passages}
        for number, text in lines:
            if UNDECODED.search(text):
                yield Broken(number, NOT_TEXT)
            elif number in starts:
                continue
            elif (self._numbered or not text[:1].isdigit()) and (name := grammar.stranger(text)):
                yield Broken(number, self._builder.unknown_speaker(name, ". Indent a line that is no turn"))
            elif (word := re.match(r"\w+", text)) and word[0] in self._names:
                yield Broken(number, f"{text[:20]!r} has no colon after its speaker")
            elif not starts and self._names and not grammar.BLANK.fullmatch(text):
                if text.startswith("#"):
                    self._builder.job.passed_over[f"the comment {text[:40]!r} below the last dialogue"] = None
                else:
                    yield Broken(number, "the line stands alone, with no speaker")

    def _turns(self, passages: Sequence[_Passage]) -> Iterator[Record]:
        for passage, following in zip(passages, [*passages[1:], None], strict=True):
            *turns, last = self._of_line(passage.turn, following and following.turn["speaker"])
            if not passage.below:
                yield from (*turns, last)
                continue
            below = passage.below[: len(passage.below) - _blanks(reversed(passage.below))]
            text = "\n".join([last["text"], *grammar.continued([line.text for line in below])])
            is_exact = last["text"] or (below and below[0].text.startswith(grammar.CONTINUATION))
            yield from (*turns, last | {"text": text if is_exact else text.lstrip("\n")})

    def _of_line(self, turn: Record, following: str | None) -> list[Record]:
        """A line may hold a whole exchange. It does not if the next line is its answer."""
        text, role_of = turn["text"], self._vocabulary.speaker
        if ":" not in text and "：" not in text:
            return [turn]
        names, starts, ends = [turn["speaker"]], [0], []
        for match in grammar.INNER_SPEAKER.finditer(text):
            role = role_of(name := match[1])
            if (name in self._names or role not in (None, *self._roles)) and role != role_of(names[-1]):
                names.append(name)
                ends.append(match.start())
                starts.append(match.end())
        if following and role_of(following) == role_of(names[-1]) and not turn.get("type"):
            return [turn]
        spans = zip(names, starts, [*ends, len(text)], strict=True)
        return [turn | {"speaker": name, "text": text[start:end].strip()} for name, start, end in spans]
