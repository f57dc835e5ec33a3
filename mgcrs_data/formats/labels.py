"""The labels that readers give: the tables of `labels.toml`, and a dialogue's language."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

LABELS = tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))
_HAN = re.compile("[\u3400-\u9fff]")
_LANGUAGES = {
    "zh": re.compile(r"(?i)(zh|zho|cmn|cn)([-_].*)?|.*(chinese|mandarin|中文|汉语|漢語).*"),
    "en": re.compile(r"(?i)(en|eng)([-_].*)?|english.*|英[文语語]"),
}


def language_named(name: str) -> str:
    """`zh` for `zh-CN`, `Chinese` or `中文`, and likewise `en`. Any other language keeps its name."""
    return next((code for code, names in _LANGUAGES.items() if names.fullmatch(name.strip())), name)


def language_of(texts: Iterable[str]) -> str:
    return "zh" if any(map(_HAN.search, texts)) else "en"
