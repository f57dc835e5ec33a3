"""What one line of a transcript is: a turn, a title, a blank, or more of the turn above."""

import re
from collections import Counter
from collections.abc import Sequence

from mgcrs_data.formats.mixedfs.vocabulary import Vocabulary
from mgcrs_data.formats.records import Record

CONTINUATION = "|"
_NUMBER = r"(?:(?:turn |第)?[(\[（]?\d{1,4}(?:[.)\]、）轮]|\s)[-\s]*+)"
# A type and a tab may come first, as in the paper's figure. Marks around a name are no part of its spelling.
_SPOKEN = re.compile(
    rf"(?i){_NUMBER}?(?:(?P<type>[^\t:：]{{1,40}})\t)?(?P<marks>[-#>\s]*+(?P<bold>\*\*|__|\*)?){_NUMBER}?"
    r"(?P<name>[^\t:：]{1,24})[:：](?P<text>.*)"
)
_SET_OFF = re.compile(
    rf"{_NUMBER}?[\[【](?P<name>[^\]】]{{1,24}})[\]】](?P<text>.*)|(?P<alone>[#*].{{1,24}})"
)
INNER_SPEAKER = re.compile(r"(?:\s|(?<=[。！？；]))(\w{1,12})[:：]")
_LIKE_A_NAME = re.compile(r"[^\W\d][\w.'-]*(?: [\w.'-]+){0,2} ?")
BLANK = re.compile(r"\s*(?:[-=*_]{3,}\s*)?")
_ORDINAL = r"[\d一二三四五六七八九十]+"
# `Dialogue 2` with any marks around it, `#2`, or `=== Films ===`.
TITLE = re.compile(
    r"(?i)[#*\[【=\-\s]*"
    rf"(?:(?:dialog(?:ue)?|conversation|chat|session|对话|会话)[-_ #]*{_ORDINAL}|第{_ORDINAL}[段组个]对话)"
    r"(?:[*\]】=\-\s]*|\s*[-–—:：(（].*)|#+ ?\d+|([=-])\1\1+[^=-].*\1{3}"
)
HEADING = re.compile(r"#+ (?!\d+ )")
_TABLE_RULE = re.compile(r"(?:\| ?:?-+:? ?){2,}\| *")
_CAPTION = re.compile(r"(?i)(?:title|topic|scene|scenario|date|id|标题|主题|场景|日期) ?[:：].*")
# What is no title: an indented line, an item of a list, a sentence, or a long line.
PROSE = re.compile(r"[\s|].*|(?:[-*•>]|#\d|\d+[.)、]|```).*|.*[.!?。！？…]|.{61,}")


def spoken(line: str, vocabulary: Vocabulary) -> Record | None:
    """The turn that a line starts, if it begins with the user or the bot."""
    if line.startswith(CONTINUATION):
        return None
    if (match := _SPOKEN.match(line := line.strip())) and vocabulary.speaker(name := match["name"]):
        if match["type"] and not vocabulary.type(match["type"]):
            return None
        bold, text = match["bold"], match["text"]
        if bold and not name.endswith(bold):
            text = text.removeprefix(bold) if text.startswith(bold) else text.removesuffix(bold)
        turn = {"speaker": name.strip("*_ "), "text": text.strip()}
        return turn | {"type": match["type"]} if match["type"] else turn
    if (match := _SET_OFF.fullmatch(line)) and vocabulary.speaker(name := match["name"] or match["alone"]):
        return {"speaker": name.strip("#* "), "text": (match["text"] or "").strip()}
    return None


def has_strangers(lines: Sequence[str]) -> bool:
    """Whether most lines are the turns of two speakers, of whatever names."""
    names = Counter(filter(None, map(stranger, lines)))
    return len(names) >= 2 and 2 * sum(count for _, count in names.most_common(2)) > len(lines)


def stranger(line: str) -> str | None:
    """The name at the start of a line that looks like a turn."""
    match = _SPOKEN.match(line)
    if not match or match["marks"] != (match["bold"] or "") or TITLE.fullmatch(line) or _CAPTION.match(line):
        return None
    name, text = match["name"].strip("*"), match["text"].strip("* ")
    is_a_time = name[-1:].isdigit() and text[:1].isdigit()
    is_a_name = _LIKE_A_NAME.fullmatch(name) and not is_a_time and not text.startswith("//")
    return name.strip() if text and is_a_name else None


def continued(lines: list[str]) -> list[str]:
    """The lines of a turn without what marks them as such. The bars of a Markdown table are text."""
    if any(map(_TABLE_RULE.fullmatch, lines)):
        return [line.strip() for line in lines]
    return [line[1:].removeprefix(" ") if line.startswith(CONTINUATION) else line.strip() for line in lines]
