"""The facts that a model remembers from training."""

from collections.abc import Iterable

from msgspec import Struct

from mgcrs_data.corpus import Triple
from mgcrs_data.tasks import Sample

MOST_PER_ENTITY = 200


class FactStore(Struct):
    """The triples that bots stated in training, by each entity that they name, commonest first."""

    stated: dict[str, list[Triple]]

    @classmethod
    def fit(cls, samples: Iterable[Sample]) -> FactStore:
        counts: dict[Triple, int] = {}
        topics: set[str | None] = set()
        for sample in samples:
            topics.update(act.topic for act in sample.answer.acts)
            for triple in sample.answer.knowledge:
                counts[triple] = counts.get(triple, 0) + 1
        stated: dict[str, list[Triple]] = {}
        for triple in sorted(counts, key=lambda triple: -counts[triple]):
            for entity in dict.fromkeys((triple.subject, triple.object)):
                if entity in topics and len(stated.setdefault(entity, [])) < MOST_PER_ENTITY:
                    stated[entity].append(triple)
        return cls(stated)
