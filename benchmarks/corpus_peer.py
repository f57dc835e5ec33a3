"""The peer of `convert` and `validate`: a plain script on json, jsonschema and pandas.

    python benchmarks/corpus_peer.py DURECDIAL_FILE OUTPUT

It makes the same rows and checks them against the same schema, for repeated ids and for empty turns. It does
less than the toolkit: for release 1.0 it derives goals only, and no topics, attributes or items.
"""

import hashlib
import json
import re
import sys
from pathlib import Path
from typing import Any

import pandas as pd
from jsonschema import Draft202012Validator

SCHEMA = Path(__file__).parents[1] / "schemas" / "dialogue.schema.json"
TYPES = {
    "寒暄": "chitchat",
    "再见": "chitchat",
    "User": "persona",
    "聊天": "knowledge",
    "推荐": "recommendation",
}
MARKER = re.compile(r"\[(\d)\]")


def triples(rows: list[list[str]]) -> list[dict[str, str]]:
    return [{"subject": s, "relation": r, "object": o.replace(" ", "")} for s, r, o in rows]


def convert(line: str) -> dict[str, Any]:
    record = json.loads(line)
    labelled = "goal_type_list" in record
    plan = [MARKER.sub("", step).split("(")[0].replace(" ", "") for step in record["goal"].split("-->")]
    goal, turns = plan[0], []
    for number, raw in enumerate(record["conversation"]):
        if marker := MARKER.match(raw):
            goal = plan[min(int(marker[1]), len(plan)) - 1]
        knowledge = triples(record["knowledge"][number]) if labelled else []
        act = {
            "type": next((type_ for word, type_ in TYPES.items() if word in goal), "task"),
            "topic": record["goal_topic_list"][number] if labelled else None,
            "attributes": [triple["relation"] for triple in knowledge],
            "goal": goal,
            "provenance": "source",
        }
        speaker = "bot" if (number % 2 == 0) == (plan[0] == "寒暄") else "user"
        said = {"speaker": speaker, "text": MARKER.sub("", raw).replace(" ", ""), "raw_text": raw}
        turns.append(said | {"acts": [act], "items": [], "knowledge": knowledge, "profile_updates": []})
    return {
        "id": hashlib.sha256(line.encode()).hexdigest()[:12],
        "corpus": "durecdial",
        "language": "zh",
        "split": None,
        "situation": record["situation"],
        "user_id": None,
        "profile": [
            {"key": key, "value": value}
            for key, values in record["user_profile"].items()
            for value in (values if isinstance(values, list) else [values])
        ],
        "bot_profile": [],
        "knowledge": [] if labelled else triples(record["knowledge"]),
        "turns": turns,
        "extra": json.dumps({"goal": record["goal"]}, ensure_ascii=False),
    }


def main(source: str, output: str) -> None:
    validator = Draft202012Validator(json.loads(SCHEMA.read_text("utf-8")))
    with Path(source).open(encoding="utf-8") as lines:
        rows = [convert(line) for line in lines]
    for row in rows:
        validator.validate(row)
    if len({row["id"] for row in rows}) < len(rows) or not all(t["text"] for r in rows for t in r["turns"]):
        sys.exit("a repeated id or an empty turn")
    pd.DataFrame(rows).to_parquet(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
