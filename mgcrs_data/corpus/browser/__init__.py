"""One self-contained page to browse, search and filter a corpus."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

import msgspec

from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.model import TYPES, Act, Dialogue, ProfileEntry, Turn
from mgcrs_data.output import Kind, StrPath, atomic_write

_PAGE = Kind("a corpus's page", r'\A<!doctype html>.*aria-label="Type-to-type transitions"')


def write_page(corpus: Corpus, path: StrPath, opening: str | None = None) -> None:
    """Write the page. It opens at the dialogue with the id `opening`."""
    own = files(__package__)
    scripts = files("mgcrs_data") / "pages.js", own / "search.js", own / "filters.js", own / "page.js"
    script = "\n".join(file.read_text("utf-8") for file in scripts)
    fills = {
        "title": escape(Path(corpus.name).name.encode(errors="replace").decode()),
        "style": (own / "page.css").read_text("utf-8"),
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }
    halves = (own / "page.html").read_text("utf-8").split("$data")
    before, after = (Template(half).substitute(fills).encode() for half in halves)
    with atomic_write(path, _PAGE, inputs=[corpus.name]) as file:
        file.write(before + b"[" + _json({"types": TYPES, "opening": opening}))
        for dialogue in corpus:
            file.write(b",\n" + _json(_dialogue(dialogue)))
        file.write(b"]" + after)


def _json(value: object) -> bytes:
    """Without a `<`, no text can end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


# Rows in place of objects make the page less than half as large. filters.js names their parts again.
def _dialogue(d: Dialogue) -> tuple[object, ...]:
    turns = [_turn(turn) for turn in d.turns]
    return d.id, d.corpus, d.language, d.split, d.situation, _pairs(d.profile), _pairs(d.bot_profile), turns


def _turn(turn: Turn) -> tuple[object, ...]:
    return (
        turn.speaker,
        turn.text,
        [_act(act) for act in turn.acts],
        [(item.name,) if item.id == item.name else (item.name, item.id) for item in turn.items],
        [(triple.subject, triple.relation, triple.object) for triple in turn.knowledge],
        _pairs(turn.profile_updates),
    )


def _act(act: Act) -> tuple[object, ...]:
    row = TYPES.index(act.type), act.goal, act.topic, act.attributes
    return row if act.provenance == "source" else (*row, act.provenance)


def _pairs(entries: tuple[ProfileEntry, ...]) -> list[tuple[str, str]]:
    return [(entry.key, entry.value) for entry in entries]
