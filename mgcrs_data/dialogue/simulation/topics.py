"""What a graph lets a simulated user ask and wish for."""

import random
from collections import Counter
from functools import cached_property

from mgcrs_data.errors import DataError
from mgcrs_data.graph.entities import LONGEST_VALUE, Column, Entities, other_end
from mgcrs_data.graph.names import title_of
from mgcrs_data.graph.ontology import UNKNOWN

_TRIES, _LONGEST_WISH = 50, 8


class Topics:
    def __init__(self, entities: Entities) -> None:
        self.entities = entities
        columns = [column for column in entities.columns if not entities.is_prose(column)]
        self.askable = [column for column in columns if column.domain != UNKNOWN] or columns
        titles = Counter(map(title_of, entities.domains))
        self._subjects = {
            column: [
                n for n in entities.subjects(column) if titles[title_of(n)] == len(entities.domains[n]) == 1
            ]
            for column in self.askable
        }
        self.askable = [column for column in self.askable if self._subjects[column]]
        if not self.askable:
            raise DataError(
                f"{entities.graph.name} has no entity with a short value for `conversation` to ask for"
            )

    def fact(self, rng: random.Random) -> tuple[str, Column]:
        """Each relation is as likely as the next, however few facts it has."""
        column = rng.choice(self.askable)
        return rng.choice(self._subjects[column]), column

    def columns_of(self, name: str, known: bool) -> list[Column]:
        """The columns of the entity's domain for which the graph has a value, or has none."""
        domains = self.entities.domains_of(name)
        own = [column for column in self.askable if [column.domain] == domains]
        return [column for column in own if bool(self.entities.answers(name, column.relation)) == known]

    def wish(self, rng: random.Random) -> tuple[str, str] | None:
        """A domain and a value that one of its items has, and if possible several."""
        wish = None
        for _ in range(_TRIES if self._domains else 0):
            domain = rng.choice(self._domains)
            if values := self.values_of(rng.choice(self.entities.items[domain])):
                wish = domain, rng.choice(values)
                if len(self.meeting(*wish)) > 1:
                    break
        return wish

    def meeting(self, domain: str, value: str) -> list[str]:
        return sorted(
            n for n in self.entities.holders(value) - {value} if domain in self.entities.domains_of(n)
        )

    def values_of(self, item: str) -> list[str]:
        """What one could like or dislike it for."""
        values = (
            other_end(fact, item) for fact in self.entities.facts(item) if fact.relation in self._relations
        )
        return [
            value
            for value in dict.fromkeys(values)
            if len(value) <= (LONGEST_VALUE if value.isascii() else _LONGEST_WISH)
            and len(value.split()) <= 3
            and item in self.entities.holders(value) - {value}
        ]

    @cached_property
    def _relations(self) -> set[str]:
        return {column.relation for column in self.entities.categories}

    @cached_property
    def _domains(self) -> list[str]:
        return [domain for domain in self.entities.items if domain in self.entities.members]
