"""Conversations kept as a corpus."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from mgcrs_data.corpus import Corpus, Dialogue
from mgcrs_data.dialogue.conversation import CHAT_CORPUS
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.output import StrPath


class Transcript:
    """A file that gains a dialogue per conversation. Any other file is refused at once, and left as it is."""

    def __init__(self, path: StrPath, run: StrPath) -> None:
        self._path = Path(path)
        # By this, people's ratings of a conversation reach the run's entry on the board.
        self._extra = msgspec.json.encode({"run": str(Path(run).resolve())}).decode()
        self._earlier()

    def keep(self, dialogue: Dialogue) -> None:
        """Add the dialogue, or replace the shorter form of it that is there."""
        others = [earlier for earlier in self._earlier() if earlier.id != dialogue.id]
        Corpus.from_dialogues([*others, replace(dialogue, extra=self._extra)]).save(self._path)

    def _earlier(self) -> list[Dialogue]:
        if not self._path.exists():
            return []
        try:
            corpus = Corpus.load(self._path)
            if set(corpus.column("corpus")) == {CHAT_CORPUS}:
                return list(corpus)
        except DataError, UsageError:
            pass
        raise UsageError(f"{self._path} exists, and holds something other than chats; name another file")
