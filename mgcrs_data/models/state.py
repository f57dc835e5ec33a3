"""What a model has learned, as a MessagePack file: typed records and arrays, and no code."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np


def write_state(path: Path, state: object) -> None:
    path.write_bytes(msgspec.msgpack.encode(state, enc_hook=_encode_array))


def read_state[T](path: Path, shape: type[T]) -> T:
    return msgspec.msgpack.decode(path.read_bytes(), type=shape, dec_hook=_decode_array)


def _encode_array(array: np.ndarray) -> tuple[tuple[int, ...], bytes]:
    return array.shape, array.astype("<f4").tobytes()


def _decode_array(_: type, stored: Any) -> np.ndarray:
    shape, data = stored
    return np.frombuffer(data, "<f4").reshape(shape)
