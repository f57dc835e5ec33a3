"""The layouts of messengers' logs, and which of them a text has."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

_FACTS = tomllib.loads(Path(__file__).with_name("messengers.toml").read_text("utf-8"))
_AROUND_A_NAME = "~ \u00a0\u202f\u200e\u200f\u202a\u202c\u2068\u2069"


@cache
def _compiled(source: str) -> re.Pattern[str]:
    while (filled := re.sub(r"\{([a-z]+)\}", lambda part: _FACTS["parts"][part[1]], source)) != source:
        source = filled
    return re.compile(source, re.MULTILINE)


def pattern(name: str) -> re.Pattern[str]:
    """One of the file's `patterns`. A list of them matches whole lines."""
    source = _FACTS["patterns"][name]
    return _compiled(source if isinstance(source, str) else f"^(?:{'|'.join(source)})$")


def date_in(stamp: str) -> str | None:
    found = _compiled("(?P<date>{date})(?:,? |T)|{time},? (?P<after>{date})").match(stamp)
    return found and (found["date"] or found["after"])


class Entry(NamedTuple):
    """A head, and the text from there to the next. `start` is its place in the log."""

    start: int
    stamp: str
    name: str
    body: str


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    head: str
    above: bool = False
    follow_ups: bool = False
    quoted: bool = False

    def entries(self, log: str) -> Iterator[Entry]:
        """The first has only the text above the first head."""
        # Phones put narrow and no-break spaces into their times.
        plain = log.replace("\u202f", " ").replace("\u00a0", " ")
        heads = list(_compiled(f"^[\u200e\ufeff]?{self.head}").finditer(plain))
        if self.above:
            heads = list(_true_heads(heads, plain))
        ends = [*(head.start() for head in heads), len(log)]
        yield Entry(0, "", "", log[: ends[0]])
        for head, end in zip(heads, ends[1:], strict=True):
            name = (head["name"] or "").strip(_AROUND_A_NAME)
            yield Entry(head.start(), head.groupdict().get("stamp", ""), name, log[head.end() : end])


def _true_heads(heads: list[re.Match[str]], log: str) -> Iterator[re.Match[str]]:
    """A line of a message, such as `dinner 18:30`, may look like a head, with a new name in an odd place."""
    after_a_blank = [head.start() < 2 or log[head.start() - 2] == "\n" for head in heads]
    spaced = 2 * sum(after_a_blank[1:]) >= len(heads) > 1
    names = Counter(
        head["name"] for head, blank in zip(heads, after_a_blank, strict=True) if blank or not spaced
    )
    end = -2
    for head, blank in zip(heads, after_a_blank, strict=True):
        name, is_first_line = head["name"], head.start() == end + 1
        if (name and names[name] > (not spaced)) or not (is_first_line or (name and spaced and not blank)):
            end = head.end()
            yield head


def layout_of(sample: str) -> tuple[Layout, int]:
    """The likeliest layout, and how many messages of its two chief speakers it finds."""

    def messages(layout: Layout) -> int:
        names = Counter(entry.name for entry in layout.entries(sample) if entry.name and entry.body.strip())
        people = (count for name, count in names.most_common() if not pattern("no_speaker").fullmatch(name))
        return sum(list(people)[:2])

    layouts = msgspec.convert(_FACTS["layouts"], list[Layout])
    return max(((layout, messages(layout)) for layout in layouts), key=lambda scored: scored[1])
