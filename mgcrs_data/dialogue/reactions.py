"""What an utterance says of the user's taste, found by the rules of `reactions.toml`."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mgcrs_data.corpus import ProfileEntry

_RULES = tomllib.loads(Path(__file__).with_name("reactions.toml").read_text(encoding="utf-8"))
# A title may hold a comma, so what is in quotes stays in one clause.
_CLAUSE = re.compile(r"(?:[《『「“][^》』」”]{0,80}[》』」”]|[^，。！？；,.!?;]|\.(?=\S))+")
_CONTRAST = re.compile(r"\bbut\b|但是|不过", re.IGNORECASE)
_QUOTES = "《》『』「」“”\"' "

Finder = Callable[[str], list[str]]


def words(language: str) -> dict[str, str]:
    """The profile keys and the stock replies of a language."""
    table: dict[str, str] = _RULES["zh" if language == "zh" else "en"]
    return table


def reactions(text: str, offered: Sequence[str], items_in: Finder, language: str) -> tuple[ProfileEntry, ...]:
    """A clause is about the items that it names, or else about those just `offered`. A no outweighs a yes."""
    clauses = _CLAUSE.findall(_CONTRAST.sub(",", text))
    found = dict.fromkeys(pair for clause in clauses for pair in _verdicts(clause, offered, items_in))
    return tuple(
        ProfileEntry(words(language)[verdict], value)
        for verdict, value in found
        if not (verdict in ("accepted", "liked") and ("rejected", value) in found)
    )


def _verdicts(clause: str, offered: Sequence[str], items_in: Finder) -> Iterator[tuple[str, str]]:
    named, rest = items_in(clause), clause
    for name in named:  # The words of a title, such as 不要说话, are not the user's.
        rest = re.sub(re.escape(name), "#", rest, flags=re.IGNORECASE)
    change = _search("change", rest)
    if _search("unknown", rest) or (_search("question", rest) and not change):
        return
    if change or (_search("refusing", rest) and not _search("agreeing", rest)):
        disliked = [] if named else _object("dislikes", clause)
        yield from (("disliked", value) for value in disliked)
        # Disliking the kind of thing that was just offered turns the offer down too.
        yield from (("rejected", name) for name in named or offered)
    elif liked := _object("likes", clause):
        yield from (("accepted" if value in offered else "liked", value) for value in named or liked)
    elif _search("agreeing", rest) or _search("accepting", rest):
        yield from (("accepted", name) for name in named or offered)


def _object(rule: str, clause: str) -> list[str]:
    match = _search(rule, clause)
    value = match[match.lastindex or 0] if match else ""
    value = re.sub(_RULES["trailing"], "", value, count=1).strip(_QUOTES)
    return [value] if value and not _search("pronoun", value) else []


def _search(rule: str, text: str) -> re.Match[str] | None:
    return re.search(_RULES[rule], text.replace("’", "'"), re.IGNORECASE)
