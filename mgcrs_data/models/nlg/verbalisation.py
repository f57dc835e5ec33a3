"""Facts as a person would say them."""

import re
import tomllib
from pathlib import Path

from msgspec.structs import replace

from mgcrs_data.formats.registry import FORMATS
from mgcrs_data.models.slots import shortened
from mgcrs_data.tasks import Example

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def spoken(example: Example) -> Example:
    """An `nlg` example with the values of its facts respelled, as 1961-7-10 is in 1961年7月10日."""

    def said(value: str) -> str:
        for pattern, spelling in (
            r for corpus in FORMATS.values() for r in corpus.respellings.get(example.language, ())
        ):
            if match := re.fullmatch(pattern, value):
                return match.expand(spelling)
        return value

    return replace(example, knowledge=tuple(replace(t, object=said(t.object)) for t in example.knowledge))


def statement(example: Example) -> str:
    """The first fact of an `nlg` example in plain words."""
    fact = example.knowledge[0]
    form: str = WORDS["statements"].get(example.language, "{object}")
    return form.format(subject=fact.subject, relation=fact.relation, object=shortened(fact.object))
