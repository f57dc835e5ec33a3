"""`Usr:` and `Bot:` lines, and a blank line between dialogues."""

import re
from pathlib import Path

from mgcrs_data.corpus import Corpus
from mgcrs_data.formats.mixedfs.transcript_lines import CONTINUATION
from mgcrs_data.output import Kind, atomic_write

_KIND = Kind("a transcript", r"\A(Usr|Bot): ")
_NAMES = {"user": "Usr", "bot": "Bot"}
_LINE_END = re.compile(r"\r\n?|\n")


def write(corpus: Corpus, path: Path) -> None:
    with atomic_write(path, _KIND, sources=corpus.sources) as file:
        for number, dialogue in enumerate(corpus):
            lines = (f"{_NAMES[turn.speaker]}: {turn.text}" for turn in dialogue.turns)
            # A line break within a turn must not pass for a new turn or a new dialogue.
            turns = (_LINE_END.sub(f"\n{CONTINUATION} ", line) for line in lines)
            file.write(("\n" * bool(number) + "\n".join(turns) + "\n").encode())
