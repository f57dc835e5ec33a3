"""How much input is too much. docs/corpora.md states these."""

from mgcrs_data.errors import DataError

MIB = 2**20
RECORD_CHARACTERS = 8 * MIB
# Pickles, workbooks and single JSON documents cannot be read piece by piece.
WHOLE_FILE_BYTES = 1024 * MIB
UNPACKED_BYTES = 4096 * MIB
# Corpora pack about tenfold, and a run of one byte a thousandfold. Small files may pack as they like.
PACKING_RATIO = 400
ANY_RATIO_BYTES = 32 * MIB
ARCHIVE_MEMBERS = 20_000
ARCHIVE_DEPTH = 3
# A pickle can refer to one value many times, and so be far larger than its file.
PICKLE_GROWTH = 100

TOO_LONG = f"the record is longer than the limit of {RECORD_CHARACTERS:,} characters"
TOO_DEEP = "the record is nested more deeply than Python can follow"


def check_whole(name: str, size: int) -> None:
    """Refuse a file that is too large to be held in memory."""
    if size > WHOLE_FILE_BYTES:
        raise DataError(f"{name} is larger than the limit of {WHOLE_FILE_BYTES // MIB:,} MiB for its kind")


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Refuse an archive of `packed` bytes that holds `unpacked`."""
    if unpacked > UNPACKED_BYTES:
        raise DataError(f"{name} unpacks to more than the limit of {UNPACKED_BYTES // MIB:,} MiB")
    if unpacked > max(ANY_RATIO_BYTES, PACKING_RATIO * packed):
        raise DataError(f"{name} unpacks to more than the limit of {PACKING_RATIO} times its size")
