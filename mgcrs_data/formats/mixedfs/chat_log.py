"""The log that a messenger exports: people's names, a time for each message, and notices among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from msgspec import Struct

from mgcrs_data.corpus.model import Speaker, Turn
from mgcrs_data.files import Broken, InputFile, Located, limits, read_text
from mgcrs_data.formats.job import Results, split_of
from mgcrs_data.formats.mixedfs.builder import Builder, BuiltTurn
from mgcrs_data.formats.mixedfs.messengers import Layout, date_in, pattern
from mgcrs_data.formats.mixedfs.transcript_lines import TITLE
from mgcrs_data.formats.records import Record

_OTHER: dict[Speaker, Speaker] = {"user": "bot", "bot": "user"}
_LONG_CHAT = 200
_LAST_LINE_A_RULE = re.compile(r"\n[-=*_]{3,}\s*\Z")


class _Message(Struct, frozen=True, gc=False):
    """Without a name, it is a notice."""

    line: int
    day: str
    time: str
    name: str
    text: str


@dataclass
class _Chat:
    messages: list[_Message] = field(default_factory=list)
    names: dict[str, int] = field(default_factory=dict)
    """Each speaker's first line, in that order."""


def read_chat_log(file: InputFile, builder: Builder, layout: Layout) -> Results:
    for chat in _Log(read_text(file), layout, builder).chats():
        roles = _roles(list(chat.names), builder)
        if unknown := {name: line for name, line in chat.names.items() if name not in roles}:
            whole = "\n".join(f"{one.time} {one.name}: {one.text}" for one in chat.messages)
            causes = {
                one.name: builder.unknown_speaker(one.name) for one in chat.messages if one.name in unknown
            }
            for name, line in unknown.items():
                yield Broken(line, causes[name], whole)
                whole = ""  # The chat goes with its first fault.
        else:
            for part in _days(chat.messages) if builder.job.by_day else [chat.messages]:
                yield from _dialogue(part, roles, builder, file)


class _Log:
    def __init__(self, text: str, layout: Layout, builder: Builder) -> None:
        self._text, self._layout, self._entries = text, layout, list(layout.entries(text))
        names, vocabulary = {entry.name for entry in self._entries if entry.name}, builder.vocabulary
        self._no_speakers = set(filter(pattern("no_speaker").fullmatch, names))
        if len(names) > 2:
            self._no_speakers.update(filter(vocabulary.is_system, names))
        # A log of `User` and `Bot` is a transcript with times, and its dialogues are set apart as there.
        self._is_transcript = all(
            vocabulary.speaker(name) and not vocabulary.is_labelled(name)
            for name in names - self._no_speakers
        )
        blank = [entry.body.endswith("\n\n") for entry in self._entries[1:-1]]
        self._blank_ends = self._is_transcript and not layout.above and 4 * sum(blank) < 3 * len(blank)
        self._day = ""

    def chats(self) -> list[_Chat]:
        chats, line, at, speaker = [_Chat()], 1, 0, ""
        for entry in self._entries:
            line, at = line + self._text.count("\n", at, entry.start), entry.start
            speaker = entry.name or (speaker if self._layout.follow_ups else "")
            body, ends_the_chat, rest = self._parted(entry.body)
            if speaker in self._no_speakers:
                self._add(chats[-1], line, entry.stamp, "", f"{speaker}: {body.lstrip()}")
            else:
                self._add(chats[-1], line, entry.stamp, speaker, body)
            if ends_the_chat and chats[-1].names:
                chats.append(_Chat())
            if rest:
                self._add(chats[-1], line + body.count("\n") + 1, "", "", pattern("rule").sub("", rest))
        if len(chats) > 1 and not chats[-1].names:
            chats[-2].messages += chats[-1].messages
        return [chat for chat in chats if chat.names]

    def _parted(self, body: str) -> tuple[str, bool, str]:
        """A message's own text, whether the chat ends there, and the text from its end on."""
        for line in body.split("\n")[1:-1]:
            if line and (pattern("rule").fullmatch(line) or (self._is_transcript and TITLE.fullmatch(line))):
                end = body.index(f"\n{line}\n")
                return body[:end], True, body[end:]
        if self._is_transcript and (rule := _LAST_LINE_A_RULE.search(body)):
            return body[: rule.start()], True, ""
        return body, self._blank_ends and body.endswith("\n\n"), ""

    def _add(self, chat: _Chat, line: int, stamp: str, name: str, body: str) -> None:
        """Add a message, and the notices within it."""
        date = date_in(stamp)
        day = self._day = date or self._day
        time = stamp if date or not stamp else f"{day} {stamp}".strip()
        if "\n" in (body := body.strip()) or not name:
            body = self._unwrapped(body, date)
        if body.endswith((">", ")")):
            body = pattern("edited").sub("", body)
        notices = pattern("notices").findall(body) if name else [body] * bool(body)
        if name and (text := pattern("notices").sub("", body).strip() if notices else body):
            chat.messages.append(_Message(line, day, time, name, text))
            chat.names.setdefault(name, line)
        elif name and not notices:
            notices = ["(an empty message)"]
        for notice in notices:
            chat.messages.append(_Message(line, day, time, "", f"{name}: {notice}" if name else notice))

    def _unwrapped(self, body: str, date: str | None) -> str:
        """Without its quotes; and where times have no date, without a last line that gives the next day's."""
        *lines, last = map(str.rstrip, body.split("\n"))
        if not date and (found := pattern("day").fullmatch(last)):
            self._day, last = found["date"], ""
        body = "\n".join([*lines, last]).strip()
        is_quoted = self._layout.quoted and "\n" in body and body[0] == body[-1] == '"'
        return body[1:-1].replace('""', '"') if is_quoted else body


def _roles(names: Sequence[str], builder: Builder) -> dict[str, Speaker]:
    """If one role is known, all others have the other. Of two unknown people, the opener is the user."""
    job = builder.job
    roles = {name: role for name in names if (role := builder.vocabulary.speaker(name))}
    if guessed := not roles and len(names) <= 2:
        known = [(name, job.roles[name]) for name in names if name in job.roles]
        bots: list[tuple[str, Speaker]] = [(name, "bot") for name in names if pattern("bot").search(name)]
        roles = dict([*known, *bots, (names[0], "user")][:1])
    if len(taken := set(roles.values())) == 1:
        roles = dict.fromkeys(names, _OTHER[taken.pop()]) | roles
    job.roles = roles | job.roles
    if guessed:
        shown = " and ".join(f"{name}={role}" for name, role in roles.items())
        job.odd("roles that are guessed, which --label NAME=user or NAME=bot sets", shown)
    return roles


def _days(messages: Sequence[_Message]) -> list[list[_Message]]:
    """The messages by day. A day of notices alone goes with the next."""
    days: list[list[_Message]] = [[]]
    for _, day in groupby(messages, key=lambda message: message.day):
        days[-1] += day
        if any(message.name for message in days[-1]):
            days.append([])
    last_notices = days.pop()
    days[-1] += last_notices
    return days


def _dialogue(
    messages: Sequence[_Message], roles: dict[str, Speaker], builder: Builder, file: InputFile
) -> Results:
    said, notices = [one for one in messages if one.name], [one for one in messages if not one.name]
    if sum(len(message.text) for message in messages) > limits.RECORD_CHARACTERS:
        yield Broken(said[0].line, f"{limits.TOO_LONG}; --by-day makes a dialogue of each day")
        return
    turns = [BuiltTurn(Turn(roles[one.name], one.text), _details(one)) for one in said]
    rest = {"notices": [_details(one) for one in notices]} if notices else {}
    dialogue = builder.dialogue({"split": split_of(file)}, rest, turns)
    if notices:
        shown = ", ".join(f"line {one.line} {one.text[:50]!r}" for one in notices[:3])
        where = f"{len(notices):,} in {file.relative.name} ({shown}{', …' * (len(notices) > 3)})"
        builder.job.odd("notices or attachments, which are kept in `extra` and are no turns", where)
    if len(said) > _LONG_CHAT and said[0].day != said[-1].day:
        builder.job.odd(f"over {_LONG_CHAT} turns of several days, which --by-day would part", dialogue.id)
    yield Located(said[0].line, dialogue)


def _details(message: _Message) -> Record:
    """What `extra` keeps: who wrote a message, or what a notice says; and when."""
    details = {"name": message.name} if message.name else {"text": message.text}
    return details | {"time": message.time} if message.time else details
