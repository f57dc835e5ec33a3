"""What the readers of this package yield."""

from msgspec import Struct


class Located[T](Struct, frozen=True, gc=False):
    """A value, and the line or row where it starts, counted from 1."""

    line: int
    value: T


class Broken(Struct, frozen=True):
    """A record that cannot be read. `text` is the record as the file has it."""

    line: int
    cause: str
    text: str = ""
