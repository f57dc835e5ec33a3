"""A graph as a conversation needs it: by entity, in both directions, and by the values that items share."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from mgcrs_data.corpus import Triple
from mgcrs_data.graph.codes import Ints, bounds, distinct, firsts, mask
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.mentions import NameFinder, has_number
from mgcrs_data.graph.names import Matcher, fold, stands_alone, title_of
from mgcrs_data.graph.ontology import UNKNOWN, Relation
from mgcrs_data.graph.referents import targets

PEOPLE = "star"
LONGEST_VALUE = 40
_SAMPLED = 200


class Column(NamedTuple):
    """One relation in one domain."""

    domain: str
    relation: str


class Entities:
    """An entity is a subject, or a value of a relation such as `Director`, which gives it a domain."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        codes, columns = distinct(graph.coded("domain"), graph.coded("relation"))
        groups = _grouped(codes)
        self.columns = {Column(*columns[code]): rows for code, rows in sorted(groups.items())}
        self.holders = lru_cache(4096)(self._holders)
        self.facts = lru_cache(4096)(self._facts)

    def subjects(self, column: Column) -> list[str]:
        return self._distinct("subject", self.columns[column])

    def values(self, column: Column) -> list[str]:
        return self._distinct("object", self.columns[column])

    def _distinct(self, field: str, rows: Ints) -> list[str]:
        coded = self.graph.coded(field)
        return sorted(coded.words.take(np.unique(coded.codes[rows])).to_pylist())

    @cached_property
    def domains(self) -> dict[str, list[str]]:
        """By entity. A film and its song may have one name."""
        found: dict[str, list[str]] = {}
        for domain, names in self.members.items():
            for name in names if domain != UNKNOWN else ():
                found.setdefault(name, []).append(domain)
        for column in self.columns:
            wanted = [target.name for target in targets(self.graph.ontology, *column)]
            for name in self.values(column) if wanted else ():
                if not name.isdigit() and not set(wanted).intersection(found.get(name, ())):
                    found.setdefault(name, []).append(wanted[0])
        return {name: [UNKNOWN] for name in self.members.get(UNKNOWN, ())} | found

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The subjects of each domain."""
        domains = self.graph.coded("domain")
        names = domains.words.to_pylist()
        return {
            names[code]: self._distinct("subject", rows) for code, rows in _grouped(domains.codes).items()
        }

    @cached_property
    def items(self) -> dict[str, list[str]]:
        """What can be recommended, by domain: no person, and nothing without a domain unless all are."""
        found: dict[str, list[str]] = {}
        for name, domains in self.domains.items():
            for domain in domains:
                found.setdefault(domain, []).append(name)
        found.pop(PEOPLE, None)
        return {domain: names for domain, names in sorted(found.items()) if domain != UNKNOWN} or found

    def domains_of(self, name: str) -> list[str]:
        """A title without its qualifier stands for every entity that has it."""
        subjects = () if name in self.domains else dict.fromkeys(t.subject for t in self.graph.facts(name))
        return self.domains.get(name) or list(dict.fromkeys(d for s in subjects for d in self.domains[s]))

    def is_person(self, name: str) -> bool:
        return PEOPLE in self.domains_of(name)

    def is_item(self, name: str) -> bool:
        return any(domain in self.items for domain in self.domains_of(name))

    def _facts(self, name: str) -> tuple[Triple, ...]:
        """An entity's own triples, then those that have it as their value."""
        inverse = self._rows_by_value.get(name) if name in self.domains and not name.isdigit() else None
        if inverse is None:
            return self.graph.facts(name)
        rows = inverse[self._references[inverse]][:_SAMPLED]
        subjects, relations = (
            self.graph.coded(field).take(rows).tolist() for field in ("subject", "relation")
        )
        return (
            *self.graph.facts(name),
            *(Triple(*pair, name) for pair in zip(subjects, relations, strict=True)),
        )

    def answers(self, name: str, relation: str) -> list[str]:
        """The other end of each of the entity's facts of that relation."""
        return list(
            dict.fromkeys(other_end(fact, name) for fact in self.facts(name) if fact.relation == relation)
        )

    def is_prose(self, column: Column) -> bool:
        """Whether its values are passages, such as reviews, which no one repeats letter for letter."""
        lengths = pc.utf8_length(self.graph.objects(self.columns[column][:_SAMPLED])).to_numpy()
        kind = self._kind(column)
        return (kind.kind == "text" and not kind.separators) or bool(np.median(lengths) > 2 * LONGEST_VALUE)

    @cached_property
    def categories(self) -> list[Column]:
        """The columns whose values a user can wish for, such as genres and people: no figures or passages."""

        def is_category(column: Column) -> bool:
            values = self.graph.objects(self.columns[column][:_SAMPLED]).to_pylist()
            plain = sum(len(value) <= LONGEST_VALUE and not has_number(value) for value in values)
            is_address = self._kind(column).kind == "address"
            return 2 * plain > len(values) and not is_address and not self.is_prose(column)

        return list(filter(is_category, self.columns))

    def names_in(self, text: str) -> list[str]:
        """The entities and the categories that a text states."""
        names, categories = self._finders
        return [*(name.text for name in names.mentions(text)[0]), *categories.find(text)]

    @cached_property
    def _finders(self) -> tuple[NameFinder, Matcher]:
        values = (value for column in self.categories for value in self.values(column))
        return NameFinder(self.domains, (), ()), Matcher(
            {value for value in values if value not in self.domains}
        )

    def _kind(self, column: Column) -> Relation:
        return self.graph.ontology.relation(column.relation) or Relation(column.relation)

    def _holders(self, value: str) -> frozenset[str]:
        """The entities that meet a wish: the value itself, those that have it, and a person's works."""
        objects, wanted = self.graph.coded("object"), fold(value)
        near = np.flatnonzero(mask(pc.match_substring(objects.words, value, ignore_case=True)))
        words = zip(near.tolist(), objects.words.take(near).to_pylist(), strict=True)
        codes = [code for code, word in words if find_spans(wanted, fold(word))]
        rows = self._category_rows[np.isin(objects.codes[self._category_rows], codes)]
        linked = (
            t.object for t in self.graph.facts(value) if self.is_person(value) and self.is_item(t.object)
        )
        return frozenset((value, *self._distinct("subject", rows), *linked))

    @cached_property
    def _category_rows(self) -> Ints:
        return np.concatenate([np.zeros(0, int), *(self.columns[column] for column in self.categories)])

    @cached_property
    def _references(self) -> np.ndarray:
        return self.graph.references()

    @cached_property
    def _rows_by_value(self) -> dict[str, Ints]:
        rows, objects = np.flatnonzero(self._references), self.graph.coded("object")
        groups = _grouped(objects.codes[rows])
        names = objects.words.take(np.fromiter(groups, int)).to_pylist()
        return {name: rows[own] for name, own in zip(names, groups.values(), strict=True)}


def other_end(fact: Triple, name: str) -> str:
    is_inverse = fact.object == name and title_of(name) != title_of(fact.subject)
    return fact.subject if is_inverse else fact.object


def find_spans(part: str, text: str) -> list[tuple[int, int]]:
    """Where a folded text has another, without cutting a word or a number in two."""
    spans: Iterable[tuple[int, int]] = (match.span() for match in re.finditer(re.escape(part), text))
    return [span for span in spans if part and stands_alone(text, *span)]


def _grouped(codes: Ints) -> dict[int, Ints]:
    """The rows of each code."""
    order = np.argsort(codes, kind="stable")
    starts = bounds(firsts(codes[order]))[:-1]
    return dict(zip(codes[order[starts]].tolist(), np.split(order, starts[1:]), strict=False))
