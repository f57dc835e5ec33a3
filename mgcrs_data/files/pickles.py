"""Pickles, read as plain data and nothing else."""

import pickle
from typing import Any

from mgcrs_data.errors import DataError
from mgcrs_data.files import limits
from mgcrs_data.files.diagnosis import refuse_impostor
from mgcrs_data.files.inputs import InputFile


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module in ("builtins", "__builtin__") and name == "set":
            return set
        raise DataError(
            f"it asks for {module}.{name}, and loading that could run code; only plain data is read"
        )


def is_pickle(file: InputFile) -> bool:
    return file.suffix in (".pkl", ".pickle") or file.head(2) in (b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5")


def read_pickle(file: InputFile) -> Any:
    """The data as JSON would hold it: keys are strings, tuples are lists, and sets are sorted lists."""
    refuse_impostor(file.name, file.head())
    size = file.path.stat().st_size
    limits.check_whole(file.name, size)
    try:
        with file.path.open("rb") as stream:
            value = _PlainUnpickler(stream, encoding="utf-8").load()
        return _as_json(value, room=limits.PICKLE_GROWTH * size)
    except DataError as error:
        raise DataError(f"{file.name} is refused: {error}") from error
    except RecursionError as error:
        raise DataError(f"{file.name}: {limits.TOO_DEEP}") from error
    # The documentation of pickle leaves open what a damaged file raises.
    except Exception as error:
        raise DataError(f"{file.name} is cut off, damaged or no pickle ({error})") from error


def _as_json(whole: Any, room: int) -> Any:
    def copy(value: Any) -> Any:
        nonlocal room
        room -= len(value) + 1 if isinstance(value, str) else 1
        if room < 0:
            raise DataError(f"it unpacks to more than the limit of {limits.PICKLE_GROWTH} times its size")
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, dict):
            return {str(copy(key)): copy(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [copy(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(map(copy, value), key=str)
        raise DataError(f"it holds a value of the type {type(value).__name__}, which is not plain data")

    return copy(whole)
