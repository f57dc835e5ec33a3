"""DuLeMon, both its BOTH and its SELF part."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from mgcrs_data.corpus.identity import content_id
from mgcrs_data.corpus.model import Act, Dialogue, ProfileEntry, Speaker, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile, json_records
from mgcrs_data.formats.durecdial.text import written
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.records import PERSONA, Record, checked, dialogues, extra, without

_SPEAKERS: dict[str, Speaker] = {"usr": "user", "p1": "user", "bot": "bot", "p2": "bot"}
_UTTERANCE = re.compile(r"(?is)\s*(usr|bot|p1|p2)\s*[:：](.*)")
_ID = r"[A-Za-z]*\d[\d_-]*"
_CITED = re.compile(rf"\t *({_ID}(?:[,， ]+{_ID})*)\Z")
_SENTENCE = re.compile(rf"(?s)\s*(?:({_ID})\s*[:：])?(.*)")
_PERSONA_ACT = (Act("persona", provenance="derived"),)
_CHITCHAT_ACT = (Act("chitchat", provenance="derived"),)


class _Conversation(Struct, omit_defaults=True):
    conversation: list[str]
    bot_persona: list[str] = []
    user_said_persona: list[str] = []
    user_no_said_persona: list[str] = []
    p1_persona: list[str] = []
    p2_persona: list[str] = []


def read(file: InputFile, job: Job) -> Results:
    def to_dialogue(record: Record) -> Dialogue:
        source = checked(record, _Conversation)
        turns = tuple(_turns(source))
        return Dialogue(
            id=job.numbered(content_id("dulemon", source)),
            corpus="dulemon",
            language="zh",
            profile=tuple(entry for _, entry in _personas(source.user_said_persona + source.p1_persona)),
            bot_profile=tuple(entry for _, entry in _personas(source.bot_persona + source.p2_persona)),
            turns=turns,
            extra=extra(without(record, "conversation")),
        )

    return dialogues(json_records(file), to_dialogue, split_of(file))


def _personas(sentences: Iterable[str]) -> Iterator[tuple[str, ProfileEntry]]:
    for match in filter(None, map(_SENTENCE.match, sentences)):
        yield match[1], ProfileEntry(PERSONA, written(match[2], "zh"))


def _turns(source: _Conversation) -> Iterator[Turn]:
    unsaid = dict(_personas(source.user_no_said_persona))
    for number, raw in enumerate(source.conversation):
        if not (utterance := _UTTERANCE.match(raw)):
            raise DataError(f"turn {number} does not begin with Usr: or Bot: ({raw[:20]!r})")
        text = utterance[2].rstrip()
        cited = _CITED.search(text)
        ids = re.findall(_ID, cited[1]) if cited else []
        yield Turn(
            _SPEAKERS[utterance[1].casefold()],
            written(text[: cited.start()] if cited else text, "zh"),
            raw,
            _PERSONA_ACT if ids else _CHITCHAT_ACT,
            profile_updates=tuple(unsaid.pop(id_) for id_ in ids if id_ in unsaid),
        )
