"""Which domains and relations a graph has, and what their values look like."""

import tomllib
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from mgcrs_data.corpus.identity import bare
from mgcrs_data.errors import DataError
from mgcrs_data.output import StrPath
from mgcrs_data.resources import resource

Language = Literal["zh", "en"]
Name = Annotated[str, Meta(pattern=r"\w")]
Template = Annotated[str, Meta(pattern=r"^[^{}]*\{subject\}[^{}]*$")]
UNKNOWN = "unknown"
"""The domain of an entity that fits several of the ontology's."""


class _Entry(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt field is an error, so that it cannot switch a check off."""


class Relation(_Entry, frozen=True):
    """A kind of fact. Its name is the Chinese one, or the English one if it has no other."""

    zh: str = ""
    en: str = ""
    aliases: tuple[Name, ...] = ()
    in_corpus: dict[str, Name] = {}
    kind: Literal["entity", "name", "place", "address", "date", "number", "text"] = "text"
    many: bool = True
    targets: tuple[str, ...] = ()
    unit: str = ""
    units: dict[str, float] = {}
    min: float | None = None
    max: float | None = None
    tells_apart: bool = False
    separators: str = "|、/;；,，"
    questions: dict[Language, tuple[Template, ...]] = {}

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError("a relation needs a name: zh, en or both")

    @property
    def name(self) -> str:
        return self.zh or self.en

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.zh, self.en, *self.aliases, *self.in_corpus.values())))

    def spelled(self, language: str, corpus: str = "") -> str:
        """The name that a dialogue of this language and corpus would use."""
        return self.en if language == "en" and self.en else self.in_corpus.get(corpus, self.name)


class Domain(_Entry, frozen=True):
    """A kind of entity. `titles` marks works, whose names are quoted and may be shared by remakes."""

    name: Name
    zh: str = ""
    en: str = ""
    aliases: tuple[Name, ...] = ()
    titles: bool = False
    relations: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.name, self.zh, self.en, *self.aliases)))


class Ontology(_Entry, frozen=True, dict=True):
    """Domains and relations. Look-ups take any spelling, whatever its case, spaces and punctuation."""

    domains: tuple[Domain, ...] = ()
    relations: tuple[Relation, ...] = ()
    general: tuple[Name, ...] = ()
    """Spellings of relations that things outside the domains have too, such as `year`.

    An ontology that lists any leaves room for a user's own domains. One that lists none holds everywhere.
    """

    def __post_init__(self) -> None:
        for domain in self._domains.values():
            if unknown := [name for name in domain.relations if self.relation(name) is None]:
                raise ValueError(f"the domain {domain.name} lists {unknown[0]}, which is not a relation")
        for relation in self._relations.values():
            if unknown := [name for name in relation.targets if self.domain(name) is None]:
                raise ValueError(f"the relation {relation.name} targets {unknown[0]}, which is not a domain")

    @classmethod
    def load(cls, path: StrPath | None = None) -> Ontology:
        """Read a TOML or JSON file; without one, KG-FS's ontology."""
        if path is None:
            return rules("ontology.toml", cls)
        decode = msgspec.json.decode if Path(path).suffix.lower() == ".json" else msgspec.toml.decode
        try:
            ontology = decode(Path(path).read_text("utf-8-sig"), type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise DataError(f"{path} is not an ontology in UTF-8 TOML or JSON: {error}") from error
        if not ontology.relations:
            raise DataError(f"{path} is not an ontology: it has no relations")
        return ontology

    def relation(self, spelling: str) -> Relation | None:
        return self._relations.get(bare(spelling))

    def domain(self, spelling: str) -> Domain | None:
        return self._domains.get(bare(spelling))

    def covers(self, domain: str) -> bool:
        """False for a domain of the user's own."""
        return not self.general or domain == UNKNOWN or self.domain(domain) is not None

    def relation_in(self, domain: str, spelling: str) -> Relation | None:
        """The relation, if its name, range and questions hold there. A book's year is no release date."""
        relation, known = self.relation(spelling), self.domain(domain)
        if relation is None or not self.covers(domain):
            return None
        borrowed = self.is_general(spelling) and spelling != relation.name
        return None if borrowed and known and not self.lists(known, relation) else relation

    def lists(self, domain: Domain, relation: Relation) -> bool:
        return relation.name in map(self.relation_name, domain.relations)

    def is_general(self, spelling: str) -> bool:
        return bare(spelling) in self._general

    def spelled(self, stored: str, language: str, corpus: str = "") -> str:
        """A graph's relation as a dialogue would name it. A spelling of the user's own stays."""
        relation = self.relation(stored)
        return relation.spelled(language, corpus) if relation and relation.name == stored else stored

    def relation_name(self, spelling: str) -> str:
        """Equal for all spellings of a relation. One outside the ontology keeps its own."""
        return relation.name if (relation := self.relation(spelling)) else spelling

    def domain_name(self, spelling: str) -> str:
        return domain.name if (domain := self.domain(spelling)) else spelling

    @cached_property
    def _general(self) -> frozenset[str]:
        return frozenset(map(bare, self.general))

    @cached_property
    def _relations(self) -> dict[str, Relation]:
        return _by_spelling(self.relations)

    @cached_property
    def _domains(self) -> dict[str, Domain]:
        return _by_spelling(self.domains)


def _by_spelling[Entry: (Domain, Relation)](entries: Iterable[Entry]) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for entry in entries:
        for spelling in entry.spellings:
            if (other := found.setdefault(bare(spelling), entry)) is not entry:
                raise ValueError(f"{spelling} names both {other.name} and {entry.name}")
    return found


def rules[T](name: str, shape: type[T]) -> T:
    """One of the data files in `kg/`."""
    parsed: T = _parsed(name, shape)  # type: ignore[assignment, arg-type]
    return parsed


@cache
def _parsed(name: str, shape: type) -> object:
    return msgspec.convert(tomllib.loads(resource("kg", name).read_text("utf-8")), shape)
