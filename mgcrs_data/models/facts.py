"""The facts that a model can look up."""

from collections.abc import Iterable

from msgspec import Struct

from mgcrs_data.corpus import Triple
from mgcrs_data.models.base import Context
from mgcrs_data.tasks import Example, Sample

_MOST_PER_ENTITY = 200


class Facts(Struct):
    """The triples that bots stated in training, by each entity that they name, commonest first."""

    stated: dict[str, list[Triple]]

    @classmethod
    def fit(cls, samples: Iterable[Sample]) -> Facts:
        counts: dict[Triple, int] = {}
        topics: set[str | None] = set()
        for sample in samples:
            topics.update(act.topic for act in sample.answer.acts)
            for triple in sample.answer.knowledge:
                counts[triple] = counts.get(triple, 0) + 1
        stated: dict[str, list[Triple]] = {}
        for triple in sorted(counts, key=lambda triple: -counts[triple]):
            for entity in dict.fromkeys((triple.subject, triple.object)):
                if entity in topics and len(stated.setdefault(entity, [])) < _MOST_PER_ENTITY:
                    stated[entity].append(triple)
        return cls(stated)

    def about(self, entity: str, example: Example, context: Context) -> list[Triple]:
        """What is given of an entity, then what training taught."""
        return list(dict.fromkeys([*given_facts(entity, example, context), *self.stated.get(entity, ())]))


def given_facts(entity: str, example: Example, context: Context) -> list[Triple]:
    """What the dialogue's background and the graph say of an entity."""
    background = [triple for triple in example.background if entity in (triple.subject, triple.object)]
    return [
        *background,
        *(context.graph.facts(entity)[:_MOST_PER_ENTITY] if context.graph is not None else ()),
    ]
