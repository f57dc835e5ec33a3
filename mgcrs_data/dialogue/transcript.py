"""Conversations kept as a corpus."""

from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from mgcrs_data.corpus import Corpus, Dialogue
from mgcrs_data.dialogue.conversation import CHAT_CORPUS, Conversation
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.output import StrPath


class Transcript:
    """A file that gains a dialogue per conversation. Any other file is refused at once, and left as it is."""

    def __init__(self, path: StrPath, run: StrPath) -> None:
        self._path = Path(path)
        self._run = str(Path(run).resolve())
        self._earlier()

    def keep(self, conversation: Conversation) -> None:
        """Add the conversation, or replace its shorter form. Other chats that save here wait their turn."""
        # By these, people's ratings of the model's own turns reach the run's entry on the board.
        extra = msgspec.json.encode({"run": self._run, "stand_ins": conversation.stand_ins}).decode()
        dialogue, path = replace(conversation.dialogue, extra=extra), self._path.resolve()
        with FileLock(path.with_name(f".{path.name}.lock")):
            others = [earlier for earlier in self._earlier() if earlier.id != dialogue.id]
            Corpus.from_dialogues([*others, dialogue]).save(self._path)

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
