"""The published JSON Schemas, derived from the records. To write them: python -m mgcrs_data.bench.schemas"""

import inspect
from typing import Any

import msgspec

from mgcrs_data.bench.folder import write_json
from mgcrs_data.bench.predictions import Prediction
from mgcrs_data.bench.result import Result
from mgcrs_data.bench.suites import Suite
from mgcrs_data.corpus import Dialogue
from mgcrs_data.graph import GraphRow
from mgcrs_data.resources import resource
from mgcrs_data.tasks import OUTPUT_TYPES, TASKS

RECORDS: dict[str, type[msgspec.Struct]] = {
    "dialogue": Dialogue,
    "triple": GraphRow,
    "prediction": Prediction,
    "result": Result,
    "suite": Suite,
}


def schema(name: str) -> dict[str, Any]:
    record = RECORDS[name]
    outputs = {task: OUTPUT_TYPES[task] for task in TASKS} if record is Prediction else {}
    (_, *forms), definitions = msgspec.json.schema_components([record, *outputs.values()])
    for definition in definitions.values():
        if "description" in definition:  # Python versions differ in how they indent a docstring.
            definition["description"] = inspect.cleandoc(definition["description"])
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


if __name__ == "__main__":
    for stem in RECORDS:
        write_json(resource("schemas", f"{stem}.schema.json"), schema(stem))
