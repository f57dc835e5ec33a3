"""One self-contained page to browse, search and filter a corpus."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

import msgspec

from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.model import TYPES, Dialogue, ProfileEntry, Turn
from mgcrs_data.output import StrPath, whole_file


def write_page(corpus: Corpus, path: StrPath, opening: str | None = None) -> None:
    """Write the page. It opens at the dialogue with the id `opening`."""
    page, style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    fills = {
        "title": escape(Path(corpus.name).name.encode(errors="replace").decode()),
        "style": style,
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }
    before, after = (Template(half).substitute(fills).encode() for half in page.split("$data"))
    with whole_file(path) as file:
        file.write(before + b"[" + _json({"types": TYPES, "opening": opening}))
        for dialogue in corpus:
            file.write(b",\n" + _json(_dialogue(dialogue)))
        file.write(b"]" + after)


def _json(value: object) -> bytes:
    """Without a `<`, no text can end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


# Rows in place of objects make the page less than half as large. page.js names their parts again.
def _dialogue(d: Dialogue) -> tuple[object, ...]:
    turns = [_turn(turn) for turn in d.turns]
    return d.id, d.corpus, d.language, d.split, d.situation, _pairs(d.profile), _pairs(d.bot_profile), turns


def _turn(turn: Turn) -> tuple[object, ...]:
    return (
        turn.speaker,
        turn.text,
        [(TYPES.index(act.type), act.goal, act.topic, act.attributes) for act in turn.acts],
        [item.name for item in turn.items],
        [(triple.subject, triple.relation, triple.object) for triple in turn.knowledge],
        _pairs(turn.profile_updates),
    )


def _pairs(entries: tuple[ProfileEntry, ...]) -> list[tuple[str, str]]:
    return [(entry.key, entry.value) for entry in entries]
