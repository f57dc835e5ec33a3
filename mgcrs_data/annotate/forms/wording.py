"""The configs, words and guidelines of the `annotation` folder."""

import tomllib
from functools import cache

import jinja2
import msgspec

from mgcrs_data.annotate.ledger_schema import FormName, Language
from mgcrs_data.corpus import TYPES
from mgcrs_data.resources import resource

SLOTS = (1, 2, 3)
TOPIC_KEYS, ATTRIBUTE_KEYS = "qwertyui", "asdfghjklzxcvbm"
# Label Studio gives a free letter to any choice that has no key, so that a slip of the hand would tick it.
# In capitals, since the editor logs a costly warning for each repeat of a key in small letters.
NO_KEY = "F19"


class Scale(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A form of scores from 0 to `best`. `fields` gives each one's hotkeys."""

    best: int
    fields: dict[str, str]
    comment: bool = False


def _text(name: str) -> str:
    return resource("annotation", name).read_text(encoding="utf-8")


SCALES = msgspec.convert(tomllib.loads(_text("scales.toml")), dict[FormName, Scale])


@cache
def words(language: Language) -> dict[str, str]:
    return tomllib.loads(_text(f"{language}/words.toml"))


def config(form: FormName, language: Language, adjudication: bool = False) -> str:
    """The labelling config."""
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(_text),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("scales.xml" if form in SCALES else "acts.xml").render(
        words=words(language),
        scale=SCALES.get(form),
        types=TYPES,
        slots=SLOTS,
        adjudication=adjudication,
        no_key=NO_KEY,
    )


def guidelines(form: FormName, language: Language) -> str:
    return _text(f"{language}/{'ratings' if form == 'coherence' else form}.html")
