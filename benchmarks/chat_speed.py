"""A turn of `mgcrs chat`, in this release and in another.

    python -m benchmarks.chat_speed LINES RUN OTHER_MGCRS OTHER_RUN

LINES has an utterance a line, and OTHER_MGCRS is the other release's command. The two chats take turns.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path


def turn_seconds(command: list[str], lines: list[str]) -> Iterator[float]:
    """From each utterance to its reply. The first includes the start."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as chat:
        assert chat.stdout
        for line in lines:
            started = time.perf_counter()
            print(line, file=chat.stdin, flush=True)
            if not any(said.startswith("bot>") for said in chat.stdout):
                raise RuntimeError(f"{' '.join(command)} ended without a reply")
            yield time.perf_counter() - started


def main(path: str, run: str, other_mgcrs: str, other_run: str) -> None:
    lines = list(filter(str.strip, Path(path).read_text(encoding="utf-8").splitlines()))
    commands = [sys.executable, "-m", "mgcrs_data", "chat", run], [other_mgcrs, "chat", other_run]
    turns = list(zip(*(turn_seconds(command, lines) for command in commands), strict=True))
    print("| seconds | first reply | median turn | mean | longest |\n| --- | ---: | ---: | ---: | ---: |")
    for name, (first, *later) in zip(("this release", "the other"), zip(*turns, strict=True), strict=True):
        figures = first, statistics.median(later), statistics.mean(later), max(later)
        print("|", name, "|", " | ".join(f"{figure:.3f}" for figure in figures), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
