"""What the readers of this package yield."""

from typing import Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")


class Located(Struct, Generic[T], frozen=True, gc=False):
    """A value, and the line or row where it starts, counted from 1."""

    line: int
    value: T


class Broken(Struct, frozen=True):
    """A record that cannot be read. `text` is the record as the file has it."""

    line: int
    cause: str
    text: str = ""
