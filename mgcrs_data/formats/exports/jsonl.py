"""One dialogue a line, with the footer's content in a file beside it."""

from hashlib import sha256
from pathlib import Path

import msgspec

from mgcrs_data.corpus import Corpus
from mgcrs_data.corpus.columns import to_dialogues
from mgcrs_data.corpus.store import FORMAT_VERSION
from mgcrs_data.formats.jsonl import META_SUFFIX, Meta
from mgcrs_data.output import Kind, atomic_write

_LINES = Kind.json("an export in JSON Lines", "id", "corpus", "language")
_META = Kind.json("the sources and catalogue of an export", "format_version", "sha256")
# JSON allows these in a string, but Python's `splitlines` and some editors end a line at them.
_LINE_ENDS = {end.encode(): f"\\u{ord(end):04x}".encode() for end in "\x85\u2028\u2029"}


def json_lines(records: list[object]) -> bytes:
    lines = msgspec.json.Encoder().encode_lines(records)
    for end, escaped in _LINE_ENDS.items():
        lines = lines.replace(end, escaped)
    return lines


def write(corpus: Corpus, path: Path) -> None:
    digest = sha256()
    with atomic_write(path, _LINES, sources=corpus.sources) as file:
        for batch in corpus.batches():
            lines = json_lines([*to_dialogues(batch)])
            file.write(lines)
            digest.update(lines)
        # A full disk must show before the file beside is replaced.
        file.flush()
        meta = Meta(FORMAT_VERSION, digest.hexdigest(), corpus.sources, corpus.catalogue)
        with atomic_write(path.with_name(path.name + META_SUFFIX), _META) as beside:
            beside.write(msgspec.json.encode(meta))
