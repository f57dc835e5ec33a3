"""INSPIRED."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from mgcrs_data.corpus.model import Act, Dialogue, Item, Speaker, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located, Table, read_tables, spelling
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.labels import LABELS
from mgcrs_data.formats.records import dialogues, extra
from mgcrs_data.formats.registry import FORMATS

_LABELS = LABELS["inspired"]
_SPEAKERS: dict[str, Speaker] = {"seeker": "user", "recommender": "bot"}
_spelled = lru_cache(maxsize=256)(spelling)
_STRATEGIES = {spelling(strategy): strategy for strategy in _LABELS["types"]}
_OPTIONAL = ("text_with_placeholder", "movies", "genres", "people_names", "second_label")
_FIRST_CELL = re.compile(r'"?([^\t,;"]*)')
_NOT_WORDS = re.compile(r"[\W_]+")
# A row's cells by column.
_Sentence = dict[str, str]


def read(file: InputFile, job: Job) -> Results:
    required = FORMATS["inspired"].columns
    for table in read_tables(file, required | dict.fromkeys(_OPTIONAL, ()), required):
        yield from dialogues(_records(table), _to_dialogue, split_of(file))


def _records(table: Table) -> Iterator[Located[dict[str, list[_Sentence]]] | Broken]:
    """The rows of each dialogue. A broken row makes its whole dialogue broken."""
    place, seen = table.header.index("dialog_id"), set()

    def dialogue_id(row: Located[list[str]] | Broken) -> str:
        return (row.value[place] if isinstance(row, Located) else _FIRST_CELL.findall(row.text)[0]).strip()

    for id_, group in groupby(table.rows(), dialogue_id):
        rows = list(group)
        sound = [dict(zip(table.header, row.value, strict=True)) for row in rows if isinstance(row, Located)]
        if len(sound) < len(rows):
            yield from (row for row in rows if isinstance(row, Broken))
        elif not id_:
            yield Broken(rows[0].line, "the row has no dialog_id")
        elif id_ in seen:
            raise DataError(
                f"{table.name}, line {rows[0].line}: the rows of {id_} are apart; sort by dialog_id"
            )
        else:
            yield Located(rows[0].line, {"rows": sound})
        seen.add(id_)


def _to_dialogue(record: dict[str, list[_Sentence]]) -> Dialogue:
    rows = record["rows"]
    try:
        rows.sort(key=lambda row: float(row["utt_id"]))
    except ValueError as error:
        raise DataError("a row of this dialogue has an utt_id that is no number") from error
    named: set[str] = set()
    said = (row for row in rows if row["text"].strip())
    runs = groupby(said, lambda row: (row["turn_id"].strip(), _spelled(row["speaker"])))
    shared = {column: cell for column, cell in rows[0].items() if column in _LABELS["dialogue_columns"]}
    rest = [
        {c: cell for c, cell in row.items() if cell and c != "text" and cell != shared.get(c)} for row in rows
    ]
    return Dialogue(
        id=shared.pop("dialog_id").strip(),
        corpus="inspired",
        language="en",
        turns=tuple(_turn(speaker, list(sentences), named) for (_, speaker), sentences in runs),
        extra=extra(shared, "rows", rest),
    )


def _turn(speaker: str, sentences: Sequence[_Sentence], named: set[str]) -> Turn:
    """`named` holds the films of the earlier turns, and gets this turn's."""
    if speaker not in _SPEAKERS:
        raise DataError(f"utt_id {sentences[0]['utt_id']}: {speaker!r} is neither SEEKER nor RECOMMENDER")
    films = [_films(sentence) for sentence in sentences]
    new = [film for film in dict.fromkeys(film for own in films for film in own) if film not in named]
    known = ([film for film in own if film in named] for own in films)
    acts = [act for sentence, own in zip(sentences, known, strict=True) for act in _acts(sentence, own)]
    named.update(new)
    raw = " ".join([sentence["text"] for sentence in sentences])
    text = " ".join(raw.replace("QUOTATION_MARK", '"').split())
    items = tuple(map(Item, new, new, strict=True)) if _SPEAKERS[speaker] == "bot" else ()
    return Turn(_SPEAKERS[speaker], text, None if raw == text else raw, tuple(dict.fromkeys(acts)), items)


def _listed(sentence: _Sentence, column: str) -> list[str]:
    cell = sentence.get(column)
    return [name for part in cell.split(";") if (name := " ".join(part.split()))] if cell else []


def _films(sentence: _Sentence) -> list[str]:
    """The films that a sentence names. The source also links some that only a later turn does."""
    films = _listed(sentence, "movies")
    if not films or "[MOVIE_TITLE" in sentence.get("text_with_placeholder", ""):
        return films
    text = _words(sentence["text"].replace("QUOTATION_MARK", " "))
    return [film for film in films if _words(Item(film, film).title) in text]


def _words(text: str) -> str:
    return _NOT_WORDS.sub(" ", f" {text} ").casefold()


def _acts(sentence: _Sentence, known_films: Iterable[str]) -> Iterator[Act]:
    """A film that is new is no topic, or topic prediction would be item prediction."""
    for label in (sentence["expert_label"], sentence.get("second_label", "")):
        if not _spelled(label):
            continue
        if not (strategy := _STRATEGIES.get(_spelled(label))):
            raise DataError(f"utt_id {sentence['utt_id']}: {label!r} is not a strategy of INSPIRED")
        for topic in [*known_films, *_listed(sentence, "people_names"), *_listed(sentence, "genres")] or [""]:
            yield Act(_LABELS["types"][strategy], topic or None, goal=strategy)
