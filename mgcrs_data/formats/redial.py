"""ReDial, with its catalogue."""

import html
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from itertools import groupby

from msgspec import Struct

from mgcrs_data.corpus.model import Dialogue, Item, Speaker, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile, json_records
from mgcrs_data.formats.catalogues import film_rows
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.records import Record, checked, dialogues, extra, without

_MENTION = re.compile(r"@(\d+)")
_ENTITY = re.compile(r"&#?\w+;")
# A copy that went through pandas has 368.0 for 368.
_Id = int | float | str


class _Message(Struct, rename={"sender": "senderWorkerId"}):
    text: str
    sender: _Id


class _Conversation(Struct, rename="camel"):
    conversation_id: _Id
    initiator_worker_id: _Id
    respondent_worker_id: _Id
    messages: list[_Message]
    # The source writes an empty list for no films, and null for a title that it has lost.
    movie_mentions: dict[str, str | None] | tuple[()] = ()


def read(file: InputFile, job: Job) -> Results:
    beside = job.companion(file, "movies_with_mentions.csv")
    rows = film_rows(beside, "movieId", "movieName") if beside else ()
    catalogue = {row["movieId"]: _film(row["movieId"], row["movieName"]) for row in rows}
    job.catalogue += sorted(catalogue.values())

    def to_dialogue(record: Record) -> Dialogue:
        source = checked(record, _Conversation)
        mentions = dict(source.movie_mentions).items()
        own = {id_: _film(id_, name) for id_, name in mentions if name and id_ not in catalogue}
        messages = [without(message, "text") for message in record["messages"]]
        return Dialogue(
            id=_id(source.conversation_id),
            corpus="redial",
            language="en",
            user_id=_id(source.initiator_worker_id),
            turns=tuple(_turns(source, ChainMap(catalogue, own))),
            extra=extra(without(record, "conversationId", "messages"), "messages", messages),
        )

    return dialogues(json_records(file), to_dialogue, split_of(file))


def _id(value: _Id) -> str:
    return str(value).removesuffix(".0")


def _film(id_: str, name: str) -> Item:
    return Item(id_, _written(name))


def _written(text: str) -> str:
    """Without runs of spaces, and without the HTML escapes of the chat's web page."""
    unescaped = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
    return " ".join(unescaped.split())


def _spelled_out(text: str, films: Mapping[str, Item], named: set[str]) -> tuple[str, tuple[Item, ...]]:
    """The text with a name for each `@123456`, and the films that it adds to those `named` before."""
    new = []

    def name(mention: re.Match[str]) -> str:
        if not (film := films.get(mention[1])):
            return mention[0]
        # Some films have two ids.
        if film.name not in named:
            named.add(film.name)
            new.append(film)
        return film.name

    return _MENTION.sub(name, text), tuple(new)


def _turns(source: _Conversation, films: Mapping[str, Item]) -> Iterator[Turn]:
    seeker, recommender = _id(source.initiator_worker_id), _id(source.respondent_worker_id)
    if seeker == recommender:
        raise DataError(f"worker {source.initiator_worker_id} is both the seeker and the recommender")
    said, named = (message for message in source.messages if message.text.strip()), set[str]()
    for sender, messages in groupby(said, lambda message: _id(message.sender)):
        if sender not in (seeker, recommender):
            raise DataError(f"worker {sender} sends a message, and is neither the seeker nor the recommender")
        raw = "\n".join([message.text for message in messages])
        text, new = _spelled_out(_written(raw), films, named)
        speaker: Speaker = "user" if sender == seeker else "bot"
        yield Turn(speaker, text, None if raw == text else raw, items=new if speaker == "bot" else ())
