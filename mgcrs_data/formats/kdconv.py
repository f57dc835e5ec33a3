"""KdConv."""

from pathlib import Path

from msgspec import Struct

from mgcrs_data.corpus.identity import content_id
from mgcrs_data.corpus.model import Act, Dialogue, Speaker, Triple, Turn
from mgcrs_data.files import InputFile, json_records
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.records import Record, checked, dialogues, extra, tidy, without

_DOMAINS = ("film", "music", "travel")
_WITHOUT_TRIPLES = (Act("chitchat", provenance="derived"),)


class _Attribute(Struct):
    name: str
    attrname: str
    attrvalue: str | int | float


class _Message(Struct):
    message: str
    attrs: list[_Attribute] | None = None


class _Conversation(Struct):
    messages: list[_Message]


def read(file: InputFile, job: Job) -> Results:
    folder = Path(file.name).absolute().parent.name.lower()
    place = {"domain": folder} if folder in _DOMAINS else {}

    def to_dialogue(record: Record) -> Dialogue:
        source = checked(record, _Conversation)
        messages = [without(message, "message", "attrs") for message in record["messages"]]
        return Dialogue(
            id=job.numbered(content_id("kdconv", source)),
            corpus="kdconv",
            language="zh",
            turns=tuple(_turn(number, message) for number, message in enumerate(source.messages)),
            extra=extra(place | without(record, "messages"), "messages", messages),
        )

    return dialogues(json_records(file), to_dialogue, split_of(file))


def _turn(number: int, message: _Message) -> Turn:
    triples = dict.fromkeys(
        Triple(a.name.strip(), a.attrname.strip(), str(a.attrvalue)) for a in message.attrs or ()
    )
    relations: dict[str, dict[str, None]] = {}
    for triple in triples:
        relations.setdefault(triple.subject, {})[triple.relation] = None
    acts = tuple(Act("knowledge", subject, tuple(names)) for subject, names in relations.items())
    speaker: Speaker = "bot" if number % 2 else "user"
    return Turn(speaker, *tidy(message.message), acts=acts or _WITHOUT_TRIPLES, knowledge=tuple(triples))
