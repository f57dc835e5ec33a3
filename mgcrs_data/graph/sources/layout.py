"""What a build knows of its sources before it opens them."""

import re
from dataclasses import dataclass
from itertools import pairwise

from msgspec import Struct

from mgcrs_data.graph.ontology import Ontology, rules


class Database(Struct, frozen=True):
    domain: str
    keys: list[str]


class Layout(Struct, frozen=True):
    """The shape of `kg/sources.toml`."""

    row_numbers: list[str]
    dialogue_keys: list[str]
    foreign_relations: list[str]
    makers: list[str]
    columns: dict[str, list[str]]
    subject_domains: dict[str, str]
    edge_columns: dict[str, list[str]]
    risawoz: dict[str, Database]

    @property
    def long_columns(self) -> dict[str, list[str]]:
        """With the names that have a role only beside the other two parts of a triple."""
        return {role: [*names, *self.edge_columns.get(role, ())] for role, names in self.columns.items()}


def layout() -> Layout:
    return rules("sources.toml", Layout)


@dataclass(frozen=True)
class Reading:
    """The options of a build that its readers need."""

    ontology: Ontology
    domain: str = ""
    columns: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None

    def hint(self, name: str) -> str:
        """The domain that a name such as `kb_travel.json`, `data.xlsx, sheet 电影` or `片名` suggests."""
        words = re.findall(r"[^\W\d_]+", name.rpartition("/")[2])
        phrases = [*map("".join, pairwise(words)), *words[::-1]]
        domains = (self.ontology.domain(layout().subject_domains.get(text, text)) for text in phrases)
        return next((domain.name for domain in domains if domain), "")
