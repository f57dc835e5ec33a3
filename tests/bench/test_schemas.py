import json
import tomllib

import msgspec
import pytest
from jsonschema import Draft202012Validator

from mgcrs_data.bench.schemas import RECORDS, schema
from mgcrs_data.bench.suites import suites
from mgcrs_data.formats.durecdial import to_dialogue
from mgcrs_data.graph import Graph, GraphRow
from mgcrs_data.resources import resource


def validator(name):
    return Draft202012Validator(json.loads(resource("schemas", f"{name}.schema.json").read_text("utf-8")))


@pytest.mark.parametrize("name", RECORDS)
def test_the_published_schemas_are_current(name):
    Draft202012Validator.check_schema(validator(name).schema)
    assert validator(name).schema == json.loads(json.dumps(schema(name))), "run: make schemas"


def test_a_runs_result_and_predictions_validate(run, spy, tmp_path):
    run(model="spies:Spy", tasks="all")
    validator("result").validate(json.loads((tmp_path / "run" / "result.json").read_text("utf-8")))
    lines = map(json.loads, (tmp_path / "run" / "predictions.jsonl").read_text("utf-8").splitlines())
    for line in {line["task"]: line for line in lines}.values():
        validator("prediction").validate(line)


@pytest.mark.parametrize(
    ("task", "output", "valid"),
    [
        ("dap", None, True),
        ("dap", {"type": "qa"}, True),
        ("dap", "qa", False),
        ("item", [1], False),
        ("topic", ["a"], False),
    ],
)
def test_the_prediction_schema_knows_each_tasks_output(task, output, valid):
    assert (
        validator("prediction").is_valid({"dialogue": "d", "turn": 0, "task": task, "output": output})
        == valid
    )


def test_a_real_dialogue_validates_and_a_wrong_speaker_does_not(shared):
    with (shared / "durecdial2" / "zh_dev.txt").open(encoding="utf-8") as file:
        record = json.loads(msgspec.json.encode(to_dialogue(json.loads(file.readline()))))
    validator("dialogue").validate(record)
    record["turns"][0]["speaker"] = "system"
    assert not validator("dialogue").is_valid(record)


def test_a_graphs_rows_validate():
    (row,) = Graph.from_rows([GraphRow("star", "周杰伦", "星座", "摩羯座", ("a.csv",))]).table.to_pylist()
    validator("triple").validate(row)
    assert not validator("triple").is_valid(row | {"object": None})


@pytest.mark.parametrize("name", suites())
def test_the_shipped_suites_validate(name):
    validator("suite").validate(tomllib.loads(suites()[name].read_text("utf-8")))
