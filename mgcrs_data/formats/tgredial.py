"""TG-ReDial, with its profiles, catalogue and watch histories."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct

from mgcrs_data.corpus.model import Act, Dialogue, Item, ProfileEntry, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile, Located, is_pickle, json_records, read_pickle
from mgcrs_data.formats.catalogues import film_rows
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.labels import LABELS
from mgcrs_data.formats.records import PERSONA, WATCHED, Record, checked, dialogues, extra, tidy, without

_LABELS = LABELS["tgredial"]
_UNLISTED = "watched films that no movies_with_mentions.csv names, which are left out"
_Label = list[str | list[str] | None]


class _Message(Struct):
    local_id: int | str
    role: Literal["Recommender", "Seeker"]
    content: str


class _Conversation(Struct, rename={"movies": "mentionMovies"}):
    conv_id: int | str
    messages: list[_Message]
    goal_path: dict[str, _Label]
    movies: dict[str, tuple[str | int, str]] = {}
    user_id: int | str | None = None


def read(file: InputFile, job: Job) -> Results:
    records = _pickled(file) if is_pickle(file) else json_records(file)
    return dialogues(records, _Reader(file, job).to_dialogue, split_of(file))


def _pickled(file: InputFile) -> Iterator[Located[Any]]:
    if not isinstance(records := read_pickle(file), list):
        raise DataError(f"{file.name} does not hold a list of dialogues")
    return (Located(number, record) for number, record in enumerate(records, 1))


def _film(douban_id: str | int, title: str) -> Item:
    dated = Item(str(douban_id).strip(), title.strip())
    return Item(dated.id, dated.title)


def _lookup[T](file: InputFile | None, shape: type[dict[str, T]]) -> dict[str, T]:
    if file is None:
        return {}
    content = read_pickle(file)
    try:
        return checked(content, shape)
    except DataError as error:
        raise DataError(f"{file.name}: {error}") from error


class _Reader:
    def __init__(self, file: InputFile, job: Job) -> None:
        self._job = job
        self._personas = _lookup(job.companion(file, "user2TopicSent.pkl"), dict[str, list[str]])
        histories = job.companion(file, f"{file.relative.stem.partition('_')[0]}_identity2history.pkl")
        self._histories = _lookup(histories, dict[str, list[int | str]])
        catalogue = job.companion(file, "movies_with_mentions.csv")
        rows = film_rows(catalogue, "db_id", "movieName", "global_id") if catalogue else ()
        # Watch histories refer to a film by its `global_id`.
        films = [(row.get("global_id", ""), _film(row["db_id"], row["movieName"])) for row in rows]
        # The file lists the films in the order in which the dialogues first recommend them.
        job.catalogue += sorted(film for _, film in films)
        self._films = {film.id: film for _, film in films} | dict(films)
        self._unknown_film = str(len(films))

    def to_dialogue(self, record: Record) -> Dialogue:
        source = checked(record, _Conversation)
        turns = tuple(_turns(source))
        user = None if source.user_id is None else str(source.user_id)
        profile = [ProfileEntry(PERSONA, sentence) for sentence in self._personas.get(user or "", ())]
        profile += [ProfileEntry(WATCHED, title) for title in self._watched(source, turns)]
        messages = [without(message, "role", "content") for message in record["messages"]]
        return Dialogue(
            id=str(source.conv_id),
            corpus="tgredial",
            language="zh",
            user_id=user,
            profile=tuple(profile),
            turns=turns,
            extra=extra(without(record, "conv_id", "user_id", "messages"), "messages", messages),
        )

    def _watched(self, source: _Conversation, turns: Sequence[Turn]) -> list[str]:
        """The history at the first recommendation. A later one could hold this dialogue's own films."""
        keys = (f"{source.conv_id}/{message.local_id}" for message in source.messages)
        numbers = next((self._histories[key] for key in keys if key in self._histories), [])
        films = [self._films.get(number) for number in map(str, numbers) if number != self._unknown_film]
        if not all(films):
            self._job.odd(_UNLISTED, str(source.conv_id))
        to_come = {item.id for turn in turns for item in turn.items}
        return [film.name for film in films if film and film.id not in to_come]


def _turns(source: _Conversation) -> Iterator[Turn]:
    # Taking each label out gives it to the first of two turns that share a number.
    labels, films = dict(source.goal_path), dict(source.movies)
    for message in source.messages:
        film = films.pop(str(message.local_id), None)
        acts = dict.fromkeys(_acts(labels.pop(str(message.local_id), [])))
        yield Turn(
            "bot" if message.role == "Recommender" else "user",
            *tidy(message.content),
            acts=tuple(sorted(acts, key=lambda act: act.goal != _LABELS["recommends"])),
            items=(_film(*film),) if film else (),
        )


def _acts(label: _Label) -> Iterator[Act]:
    if label and len(label) % 2 == 0:
        raise DataError(f"the label {label} is not a role followed by pairs of action and topic")
    for action, topics in zip(label[1::2], label[2::2], strict=True):
        if not isinstance(action, str) or action not in _LABELS["types"]:
            raise DataError(f"{action!r} is not an action of TG-ReDial")
        named = [] if action == _LABELS["recommends"] else [topics] if isinstance(topics, str) else topics
        for topic in named or [""]:
            yield Act(_LABELS["types"][action], topic or None, goal=action)
