"""Tables: long, with a triple a row, or wide, with an entity a row and a relation a column."""

import datetime
import logging
import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from mgcrs_data import files
from mgcrs_data.errors import DataError
from mgcrs_data.files.inputs import storable
from mgcrs_data.graph.codes import Coded, Mask, combined, mask
from mgcrs_data.graph.names import split_year
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.graph.sources.cells import split
from mgcrs_data.graph.sources.claims import Claim, Claims
from mgcrs_data.graph.sources.cleaning import cleaning, is_empty, trimmed
from mgcrs_data.graph.sources.languages import language_of
from mgcrs_data.graph.sources.layout import Reading, layout
from mgcrs_data.graph.sources.sheets import LIST_BREAK, Sheet
from mgcrs_data.graph.values import parse_date

_UNNAMED = re.compile(r"column \d+|Unnamed: \d+|__index_level_\d+__|\s*")
_PLAIN_YEAR = {"zh": "年份", "en": "Year"}
_ENDS_IN_A_YEAR = re.compile(r"\d\d?[-/]\d\d?[-/](\d{4})")
_DAY_NUMBER, _DAY_ZERO = re.compile(r"^[1-6][0-9]{4}$"), datetime.date(1899, 12, 30)
log = logging.getLogger(__name__)


def table_claims(sheet: Sheet, reading: Reading) -> Iterator[Claims]:
    """A claim for each row of a long table, or for each value in the cells of a wide one."""
    named, label = dict(sheet.columns), sheet.file.relative.name
    halves = [role for role in ("relation", "object") if role in named]
    if len(halves) == 1 or "subject" not in named or len(named) == 1:
        raise DataError(
            f"{sheet.name} needs the columns subject, relation and object, or subject and one column for "
            f"each relation; it has: {', '.join(named)}"
        )
    blank = Coded.constant("", len(sheet.lines))
    rows = Claims.of(
        sheet.lines,
        subject=trimmed(named["subject"]),
        source=named.get("source", blank),
        file=sheet.name,
        domain=_filled(named.get("domain", blank), reading.domain),
        hint=_hint(sheet, reading),
        id=trimmed(named.get("id", blank)),
    )
    for claims in [_long(rows, sheet, reading.ontology)] if halves else _wide(rows, sheet, reading):
        # A graph or its CSV export, read again, gives each triple all the sources that it had.
        places, sources = split(claims.source)
        claims = claims if len(places) == len(claims) else claims.take(places)
        claims.source = _filled(sources, label)
        _convert_day_numbers(claims, sheet, reading.ontology)
        yield claims
    if sheet.broken:
        unread = (Claim("", row.cause, storable(row.text), label, sheet.name) for row in sheet.broken)
        lines = [row.line for row in sheet.broken]
        yield Claims.from_rows((claim._replace(rule="unreadable") for claim in unread), lines)


def _hint(sheet: Sheet, reading: Reading) -> str:
    return reading.hint(sheet.name) or reading.hint(sheet.subject_header)


def _convert_day_numbers(claims: Claims, sheet: Sheet, ontology: Ontology) -> None:
    """A spreadsheet saves a date that has lost its format as 38344. A column of years holds no such days."""

    def is_date(name: str) -> bool:
        relation = ontology.relation(name)
        return relation is not None and relation.kind == "date" and not ontology.is_general(name)

    rows = np.flatnonzero(claims.relation.where(is_date))
    rows = rows[mask(pc.match_substring_regex(claims.object.take(rows).text(), _DAY_NUMBER.pattern))]
    if len(rows):
        days = Coded.of(claims.object.take(rows).text())
        claims.object = claims.object.replaced(rows, days.renamed(_day))
        first = days.words[0].as_py()
        log.warning(f"{sheet.name}: {len(rows):,} dates are day numbers; {first} is read as {_day(first)}")


def _day(text: str) -> str:
    return str(_DAY_ZERO + datetime.timedelta(int(text))) if _DAY_NUMBER.fullmatch(text) else text


def _filled(column: Coded, default: str) -> Coded:
    return column.renamed(lambda word: word.strip() or default)


def _long(rows: Claims, sheet: Sheet, ontology: Ontology) -> Claims:
    named = dict(sheet.columns)
    rows.relation, rows.object = named["relation"], named["object"]
    if len(rows.id.words) == len(rows):
        # An id that no two rows share numbers the rows, not their subjects.
        rows.id = Coded.constant("", len(rows))
    rows.year = _years(rows, sheet, ontology)
    if pc.match_substring(rows.object.words, LIST_BREAK).true_count:
        places, objects = split(rows.object)
        rows = rows.take(places)
        rows.object = objects
    return rows


def _wide(rows: Claims, sheet: Sheet, reading: Reading) -> Iterator[Claims]:
    ontology, columns = reading.ontology, list(_relation_columns(sheet))
    rows.year, in_title = _years(rows, sheet, ontology), Coded.constant("", len(rows))
    if dating := _year_column(sheet, rows, reading):
        in_title = rows.subject.renamed(lambda name: split_year(name)[1])
        rows.subject = rows.subject.renamed(lambda name: split_year(name)[0])
        columns.append((dating, _blanked(in_title, ~is_empty(rows.year))))
        rows.year = _or(rows.year, in_title)
    if len(rows) > 1 and rows.subject.take(slice(-1, None)).tolist()[0].lower() in cleaning().totals:
        rows.reject(np.array([len(rows) - 1]), "total-row")
    if len(rows) > 1 and _counts_rows(rows.id):
        columns = [(name, column) for name, column in columns if name != "id"]
        makers = [column for name, column in columns if ontology.relation_name(name) in layout().makers]
        rows.id = _blanked(rows.id, ~_need_numbers(rows, makers))
    # Who writes both Heat (1995) and Heat (1996) means two films.
    rows.id = _or(rows.id, in_title)
    for name, column in columns:
        places, objects = split(column, ontology.relation(name))
        filled = np.flatnonzero(~is_empty(objects))
        claims = rows.take(places[filled])
        claims.relation, claims.object = Coded.constant(name, len(claims)), objects.take(filled)
        yield claims


def _need_numbers(rows: Claims, makers: list[Coded]) -> Mask:
    """Row numbers mean nothing in another table. They only tell apart namesakes that a year would not."""
    titles = rows.subject.codes
    first = np.unique(combined(rows.subject, *makers), return_index=True)[1]
    undescribed = np.logical_and.reduce([is_empty(column) for column in (rows.year, *makers)])
    by_makers, by_rows = np.bincount(titles[first])[titles], np.bincount(titles)[titles]
    needed: Mask = (by_makers > 1) | (undescribed & (by_rows > 1))
    return needed


def _blanked(column: Coded, rows: Mask) -> Coded:
    return column.replaced(np.flatnonzero(rows), Coded.constant("", int(rows.sum())))


def _or(column: Coded, other: Coded) -> Coded:
    """The column, with the other's text in its empty rows."""
    rows = np.flatnonzero(is_empty(column))
    return column.replaced(rows, other.take(rows))


def _counts_rows(ids: Coded) -> bool:
    words = ids.tolist()
    return words[0] in ("0", "1") and all(word == str(n) for n, word in enumerate(words, int(words[0])))


def _relation_columns(sheet: Sheet) -> Iterator[tuple[str, Coded]]:
    skipped = {files.spelling(name) for name in ("subject", "domain", "source", *layout().row_numbers)}
    names = [name for name, _ in sheet.columns]
    for place, (name, column) in enumerate(sheet.columns, 1):
        # The second of two columns with one name arrives as `name N`.
        name = stem if (stem := name.removesuffix(f" {place}")) in names else name
        if _UNNAMED.fullmatch(name):
            if not is_empty(trimmed(column)).all():
                log.warning(f"{sheet.name}: column {place} has no name, and is passed over")
        elif name != "-" and files.spelling(name) not in skipped:
            yield name, column


def _year_column(sheet: Sheet, rows: Claims, reading: Reading) -> str | None:
    """The relation that a year in a title stands for: the table's own, the domain's, or a plain year."""
    ontology, language = reading.ontology, language_of(rows.subject.words)
    domain = ontology.domain(reading.domain or _hint(sheet, reading))
    relations = map(ontology.relation, domain.relations) if domain else ontology.relations
    names = [name for name, _ in sheet.columns] + ([] if domain else [_PLAIN_YEAR[language]])
    names += [relation.spelled(language) for relation in relations if relation]
    return next((name for name in names if (found := ontology.relation(name)) and found.tells_apart), None)


def _years(rows: Claims, sheet: Sheet, ontology: Ontology) -> Coded:
    years = rows.year
    for name, column in sheet.columns:
        if (relation := ontology.relation(name)) and relation.tells_apart:
            years = _or(years, column.renamed(_year))
    return years


def _year(text: str) -> str:
    """Even of 01/02/2004, whose day and month cannot be told."""
    if date := parse_date(_day(text)):
        return str(date[0])
    return match[1] if (match := _ENDS_IN_A_YEAR.fullmatch(text.strip())) else ""
