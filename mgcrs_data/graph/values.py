"""Dates and numbers by value, however they are spelled, and which values contradict each other."""

import datetime
import re
import unicodedata
from collections.abc import Collection

from mgcrs_data.graph.names import fold, stands_alone
from mgcrs_data.graph.ontology import Relation
from mgcrs_data.graph.places import lie_apart

Date = tuple[int, ...]
"""The year, then the month and the day as far as they are known."""

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# A remark or a time of day after the value: 2011-08-19(中国台湾), 2004-06-25T00:00:00.
_AFTERTHOUGHT = re.compile(r"\(.*|[t ]\d\d?:\d\d.*", re.DOTALL)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?)[日号]?|月)?|年|(\d\d)(\d\d)|\.0)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_MONTH_NAMED = re.compile(
    rf"(?:(\d\d?)(?:st|nd|rd|th)?-?)?({'|'.join(_MONTHS)})[a-z]*[.-]?(?:(\d\d?)(?:st|nd|rd|th)?)?,?(\d{{4}})"
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_AMOUNT = re.compile(r"([+-]?\d{1,18}(?:\.\d+)?(?:e[+-]?\d\d?)?)((?:/10(?!\d)|[^\d.+-])*)")


def _compact(text: str) -> str:
    return "".join(_AFTERTHOUGHT.sub("", unicodedata.normalize("NFKC", text).lower()).split())


def parse_date(text: str) -> Date | None:
    """None for what is no date, and for 01/02/2004, which is two."""
    text = _compact(text)
    if match := _YEAR_FIRST.fullmatch(text):
        date = tuple(int(part) for part in match.groups() if part)
    elif match := _MONTH_NAMED.fullmatch(text):
        day = match[1] or match[3]
        date = (int(match[4]), _MONTHS.index(match[2]) + 1, *([int(day)] if day else []))
    elif match := _YEAR_LAST.fullmatch(text):
        day, month = int(match[1]), int(match[2])
        # With dots, the day always comes first.
        if "." not in text and day != month and max(day, month) <= 12:
            return None
        date = (int(match[3]), *((month, day) if month <= 12 else (day, month)))
    else:
        return None
    try:
        datetime.date(*(*date, 1, 1)[:3])
    except ValueError:
        return None
    return date


def parse_number(text: str, relation: Relation) -> float | None:
    """The value in the relation's unit. Parts add up, as in 2小时10分钟."""
    text = _THOUSANDS.sub("", _compact(text)).replace(",", ".").lstrip("¥约").replace("−", "-")
    factors = {"": 1.0, relation.unit.lower(): 1.0} | {unit.lower(): f for unit, f in relation.units.items()}
    parts = _AMOUNT.findall(text)
    if not parts or "".join(map("".join, parts)) != text:
        return None
    if any(unit not in factors for _, unit in parts) or any(amount[0] in "+-" for amount, _ in parts[1:]):
        return None
    return round(sum(float(amount) * factors[unit] for amount, unit in parts), 6)


def value_of(text: str, relation: Relation) -> Date | float | str:
    """Equal for two spellings of one value."""
    if relation.kind == "date" and (date := parse_date(text)):
        return date
    if relation.kind == "number" and (number := parse_number(text, relation)) is not None:
        return number
    return fold(text).rstrip("。.")


def contradict(values: Collection[Date | float | str], relation: Relation) -> bool:
    """Whether these distinct values cannot all be true of one entity."""
    if relation.many or len(values) < 2:
        return False
    if relation.kind == "place":
        return lie_apart(map(str, values))
    if relation.kind == "address":
        longest = max(map(str, values), key=len)
        return not all(_holds(longest, str(value)) for value in values)
    return True


def _holds(text: str, part: str) -> bool:
    return (start := text.find(part)) >= 0 and stands_alone(text, start, start + len(part))
