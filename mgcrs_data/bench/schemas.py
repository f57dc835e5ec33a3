"""The published JSON Schemas, derived from the records. To write them: python -m mgcrs_data.bench.schemas"""

from typing import Any

import msgspec

from mgcrs_data.bench.folder import write_json
from mgcrs_data.bench.predictions import Prediction
from mgcrs_data.bench.result import Result
from mgcrs_data.bench.suites import LISTS, Suite
from mgcrs_data.corpus import Dialogue
from mgcrs_data.graph import GraphRow
from mgcrs_data.resources import resource
from mgcrs_data.tasks import SCORED_TASKS, get_task

RECORDS: dict[str, type[msgspec.Struct]] = {
    "dialogue": Dialogue,
    "triple": GraphRow,
    "prediction": Prediction,
    "result": Result,
    "suite": Suite,
}


def schema(name: str) -> dict[str, Any]:
    record = RECORDS[name]
    outputs = {task: get_task(task).output.shape for task in SCORED_TASKS} if record is Prediction else {}
    (_, *forms), definitions = msgspec.json.schema_components([record, *outputs.values()])
    if record is Suite:
        for definition in definitions.values():
            _allow_single_values(definition["properties"])
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema", **definitions.pop(record.__name__)}
    if outputs:
        whole["allOf"] = [
            {
                "if": {"properties": {"task": {"const": task}}},
                "then": {"properties": {"output": {"anyOf": [form, {"type": "null"}]}}},
            }
            for task, form in zip(outputs, forms, strict=True)
        ]
    return whole | ({"$defs": definitions} if definitions else {})


def _allow_single_values(properties: dict[str, Any]) -> None:
    for key in properties.keys() & LISTS:
        properties[key] = {"anyOf": [properties[key], properties[key]["items"]]}
    if "tasks" in properties:
        properties["tasks"] = {"anyOf": [properties["tasks"], {"type": "string"}, {"const": ["all"]}]}


if __name__ == "__main__":
    for stem in RECORDS:
        write_json(resource("schemas", f"{stem}.schema.json"), schema(stem))
