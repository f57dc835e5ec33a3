"""DuRecDial's text as a person would write it: no spaces between words, no goal markers."""

import re

_LATIN = re.compile("[A-Za-z]")
# Three spaces or more, or any between two Latin words.
_REAL_SPACE = re.compile(r"\s(?:\s\s+|(?<=[A-Za-z]\s)\s?(?=[A-Za-z0-9])|(?<=[0-9]\s)\s?(?=[A-Za-z]))")
_SPLIT_DATE = re.compile(r"(\d\d) (\d\d) - (\d\d?) - (\d\d?)")
# `[4]`, and the malformed `[ 4` and `4 ]`. A bracket that closes later opens a title: `[ 3 个 傻瓜 ]`.
_MARKER = re.compile(r"\s*(?:\[(1\d)\]|\[\s*([1-9])(?:\s*\]|(?=\s)(?![^\[\]]*\]))|([1-9])\s*\])")
_INNER_MARKER = re.compile(r"(?<=\s)\[[1-9]\]")


def written(text: str, language: str) -> str:
    """Undo the source's spacing."""
    if language == "en":
        return " ".join(_SPLIT_DATE.sub(r"\1\2-\3-\4", text).split())
    if "  " not in text and text.isprintable() and not _LATIN.search(text):
        return text.replace(" ", "")
    return " ".join(["".join(part.split()) for part in _REAL_SPACE.split(text.strip())])


def name(text: str) -> str:
    """An entity or a profile value. The source does not split these into words, so their spaces are real."""
    return " ".join(text.split()).replace(" 的新闻", "的新闻")


def strip_markers(utterance: str) -> tuple[int | None, str]:
    """The number of the goal that the utterance starts, if any, and the utterance without markers."""
    number, start = None, 0
    if "[" not in utterance and "]" not in utterance:
        return number, utterance
    while marker := _MARKER.match(utterance, start):
        number, start = int(marker[marker.lastindex or 0]), marker.end()
    # Where several utterances were pasted into one, a marker stands inside it.
    return number, _INNER_MARKER.sub("", utterance[start:])
