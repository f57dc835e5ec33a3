"""The layouts of messengers' logs, and which of them a text has."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import compress
from pathlib import Path

import msgspec

_FACTS = tomllib.loads(Path(__file__).with_name("messengers.toml").read_text("utf-8"))
_AROUND_A_NAME = "~, \u00a0\u202f\u200e\u200f\u202a\u202c\u2068\u2069"


@cache
def _compiled(source: str) -> re.Pattern[str]:
    while (filled := re.sub(r"\{([a-z]+)\}", lambda part: _FACTS["parts"][part[1]], source)) != source:
        source = filled
    return re.compile(source, re.MULTILINE)


@cache
def pattern(name: str) -> re.Pattern[str]:
    """One of the file's `patterns`. A list of them matches whole lines."""
    source = _FACTS["patterns"][name]
    return _compiled(source if isinstance(source, str) else f"^(?:{'|'.join(source)})$")


@lru_cache(maxsize=64)
def date_in(stamp: str) -> str | None:
    found = _compiled("(?P<date>{date})(?:,? |T)|{time},? (?P<after>{date})").match(stamp)
    return found and (found["date"] or found["after"])


class Entry(msgspec.Struct, frozen=True, gc=False):
    """A head, and the text from there to the next. `start` is its place in the log."""

    start: int
    stamp: str
    name: str
    body: str


class _Head(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    stamp: str
    name: str


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    head: str
    above: bool = False
    follow_ups: bool = False
    quoted: bool = False

    @property
    def has_times(self) -> bool:
        return "<stamp>" in self.head

    def entries(self, log: str) -> Iterator[Entry]:
        """The first has only the text above the first head."""
        # Phones put narrow and no-break spaces into their times.
        plain = log.replace("\u202f", " ").replace("\u00a0", " ")
        regex = _compiled(f"^[\u200e\ufeff]?{self.head}")
        timed = self.has_times
        heads = [
            _Head(*match.span(), match["stamp"] if timed else "", (match["name"] or "").strip(_AROUND_A_NAME))
            for match in regex.finditer(plain)
        ]
        heads = [_Head(0, 0, "", ""), *(_true_heads(heads, log) if self.above else heads)]
        for head, end in zip(heads, [*(head.start for head in heads[1:]), len(log)], strict=True):
            yield Entry(head.start, head.stamp, head.name, log[head.end : end])


def _true_heads(heads: list[_Head], log: str) -> Iterator[_Head]:
    """A line of a message, such as `dinner 18:30`, may look like a head, with a new name in an odd place."""
    after_a_blank = [head.start < 2 or log[head.start - 2] == "\n" for head in heads]
    spaced = 2 * sum(after_a_blank[1:]) >= len(heads) > 1
    in_place = [blank or not spaced for blank in after_a_blank]
    names = Counter(head.name for head in compress(heads, in_place))
    end = -2
    for head, is_in_place in zip(heads, in_place, strict=True):
        is_odd = head.start == end + 1 or (head.name and not is_in_place)
        if not is_odd or (head.name and names[head.name] > is_in_place):
            end = head.end
            yield head


def layout_of(sample: str) -> tuple[Layout, int]:
    """The likeliest layout, and how many messages of its two chief speakers it finds."""

    def messages(layout: Layout) -> int:
        names = Counter(entry.name for entry in layout.entries(sample) if entry.name and entry.body.strip())
        people = (count for name, count in names.most_common() if not pattern("no_speaker").fullmatch(name))
        return sum(list(people)[:2])

    layouts = msgspec.convert(_FACTS["layouts"], list[Layout])
    return max(((layout, messages(layout)) for layout in layouts), key=lambda scored: scored[1])
