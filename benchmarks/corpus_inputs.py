"""Large inputs in every format, made from the public samples.

Each copy of a dialogue gets a mark in its utterances, triples and goals, so that no cache has seen it before.
"""

import json
import pickle
from collections.abc import Callable, Iterator
from itertools import chain, cycle, groupby, islice
from pathlib import Path
from typing import Any

from mgcrs_data.files import InputFile, read_pickle

Record = dict[str, Any]
Marker = Callable[[Record, str], Record]


def _durecdial(record: Record, mark: str) -> Record:
    def marked(knowledge: list[Any]) -> list[Any]:
        is_triple = bool(knowledge) and isinstance(knowledge[0], str)
        return [*knowledge[:2], knowledge[2] + mark] if is_triple else [marked(part) for part in knowledge]

    return record | {
        "conversation": [f"{text} {mark}" for text in record["conversation"]],
        "knowledge": marked(record["knowledge"]),
        "goal": record["goal"].replace("-->", f"({mark}) -->"),
    }


def _turns(turns: str, text: str, id_: str | None = None) -> Marker:
    def marked(record: Record, mark: str) -> Record:
        own_id = {id_: f"{record[id_]}{mark}"} if id_ else {}
        return record | own_id | {turns: [turn | {text: turn[text] + mark} for turn in record[turns]]}

    return marked


def _dulemon(record: Record, mark: str) -> Record:
    return record | {"conversation": [f"{text[:4]} {mark}{text[4:]}" for text in record["conversation"]]}


def _duconv(record: Record, mark: str) -> Record:
    def marked(triples: list[list[str]]) -> list[list[str]]:
        return [[subject, relation, value + mark] for subject, relation, value in triples]

    said = [f"{text} {mark}" for text in record["conversation"]]
    return record | {"conversation": said, "knowledge": marked(record["knowledge"])}


def _inspired(record: Record, mark: str) -> Record:
    return {"rows": [[row[0] + mark, *row[1:4], row[4] + mark, *row[5:]] for row in record["rows"]]}


# Name → its format, its sample, and how to mark a copy.
SAMPLES: dict[str, tuple[str, str | Path, Marker]] = {
    "durecdial 1.0": ("durecdial", "durecdial1/dev.txt", _durecdial),
    "durecdial 2.0": ("durecdial", "durecdial2/zh_dev.txt", _durecdial),
    "tgredial": ("tgredial", "tgredial-original/valid_data.pkl", _turns("messages", "content", "conv_id")),
    "redial": ("redial", "redial/valid_data.jsonl", _turns("messages", "text", "conversationId")),
    "inspired": ("inspired", "inspired/dev.tsv", _inspired),
    "duconv": ("duconv", "duconv/dev.txt", _duconv),
    "kdconv": ("kdconv", "kdconv/film/dev.json", _turns("messages", "message")),
    "risawoz": ("risawoz", "risawoz/zh_fewshot.json", _turns("dialogue", "user_utterance", "dialogue_id")),
    "dulemon": ("dulemon", "dulemon/both/dev.json", _dulemon),
    "mixedfs JSON": (
        "mixedfs",
        Path(__file__).parents[1] / "mgcrs_data/sample/dialogues.jsonl",
        _turns("turns", "text", "id"),
    ),
}


def write_input(name: str, data: Path, dialogues: int, folder: Path) -> Path:
    """A file of this many distinct dialogues, in the form of the sample `name`."""
    _, relative, marker = SAMPLES[name]
    sample = data / relative
    path = folder / f"{name}-{dialogues}{sample.suffix}"
    if sample.suffix == ".pkl":
        path.write_bytes(pickle.dumps(list(_copies(read_pickle(InputFile.at(sample)), marker, dialogues))))
        return path
    text = sample.read_text("utf-8")
    if sample.suffix == ".tsv":
        header, *rows = (line.split("\t") for line in text.split("\n") if line)
        grouped = [{"rows": list(group)} for _, group in groupby(rows, lambda row: row[0])]
        copies = (row for record in _copies(grouped, marker, dialogues) for row in record["rows"])
        with path.open("w", encoding="utf-8") as file:
            file.writelines("\t".join(row) + "\n" for row in chain([header], copies))
        return path
    is_array = text.startswith("[")
    records = json.loads(text) if is_array else [json.loads(line) for line in text.split("\n") if line]
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(_copies(records, marker, dialogues)):
            file.write(("," if number else "[") * is_array + json.dumps(record, ensure_ascii=False) + "\n")
        file.write("]" * is_array)
    return path


def _copies(records: list[Record], marker: Marker, count: int) -> Iterator[Record]:
    for number, record in enumerate(islice(cycle(records), count)):
        yield marker(record, chr(ord("一") + number // len(records)))
