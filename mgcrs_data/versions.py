"""Stored JSON that carries a format version."""

import msgspec

from mgcrs_data.errors import DataError


class Versioned(msgspec.Struct):
    format_version: int


def decode_stored[T](text: bytes | str, shape: type[T], newest: int, name: object) -> T:
    """The version is read first, since a later format need not fit `shape`."""
    try:
        if (version := msgspec.json.decode(text, type=Versioned).format_version) > newest:
            raise DataError(
                f"{name} has format {version}, and this release reads up to {newest}; upgrade mgcrs-data"
            )
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise DataError(f"{name} is damaged: {error}") from error
