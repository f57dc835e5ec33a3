"""A run as a folder."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from mgcrs_data.bench.predictions import Prediction, PredictionFile, encode_predictions
from mgcrs_data.bench.result import FORMAT_VERSION, Result
from mgcrs_data.bench.scoring import Answer, Evidence
from mgcrs_data.bench.signature import Signature
from mgcrs_data.corpus import Corpus, Triple
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.files import InputFile
from mgcrs_data.output import StrPath, atomic_folder
from mgcrs_data.versions import decode_stored

RESULT, PREDICTIONS, TEST = "result.json", "predictions.jsonl", "test.parquet"
SETTINGS, LOG, FACTS, GRAPH = "settings.json", "run.log", "facts.jsonl", "graph.parquet"


@contextmanager
def new_run(
    run: StrPath, result: Result, answers: Sequence[Answer], test: Corpus, evidence: Evidence
) -> Iterator[Path]:
    """Write all that a board needs, and yield the folder for whatever else belongs in it."""
    with atomic_folder(run) as folder:
        write_json(folder / RESULT, result)
        (folder / PREDICTIONS).write_bytes(encode_predictions(answers))
        test.save(folder / TEST)
        if evidence.triples is not None:
            (folder / FACTS).write_bytes(msgspec.json.Encoder().encode_lines(evidence.triples))
        if evidence.graph is not None:
            evidence.graph.save(folder / GRAPH)
        yield folder


def write_json(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def read_result(run: StrPath) -> Result:
    """The stored result of a run."""
    path = Path(run) / RESULT
    if not path.is_file():
        raise UsageError(
            f"{run} is not a run: " + (f"it has no {RESULT}" if Path(run).exists() else "no such folder")
        )
    try:
        result = decode_stored(path.read_bytes().removeprefix(BOM_UTF8), Result, FORMAT_VERSION, "it")
        Signature.parse(result.signature)
    except DataError as error:
        raise DataError(f"cannot read {path}: {error}") from error
    return result


def read_test(run: StrPath) -> Corpus:
    """The dialogues that a run was tested on."""
    return Corpus.load(part_of(run, TEST))


def read_answers(run: StrPath) -> list[Answer]:
    """Every test sample of a run, with the output that the system gave."""
    result = read_result(run)
    posed = Signature.parse(result.signature).samples(read_test(run), list(result.tasks))
    return prediction_file(run).answers(posed, list(result.tasks))


def read_facts(run: StrPath) -> list[Triple]:
    """The triples of a graph that a run's replies were checked against."""
    try:
        return msgspec.json.Decoder(Triple).decode_lines(part_of(run, FACTS).read_bytes())
    except msgspec.DecodeError as error:
        raise DataError(f"cannot read the {FACTS} of {run}: {error}") from error


def read_predictions(run: StrPath) -> list[Prediction]:
    """The lines of a run's predictions, each output in its task's type."""
    file = prediction_file(run)
    file.answers(())
    return list(file.predictions.values())


def prediction_file(run: StrPath) -> PredictionFile:
    return PredictionFile(InputFile.at(part_of(run, PREDICTIONS)))


def part_of(run: StrPath, name: str) -> Path:
    if not (Path(run) / name).is_file():
        raise DataError(f"{run} lacks its {name}")
    return Path(run) / name
