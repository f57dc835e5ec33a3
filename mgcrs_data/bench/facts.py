"""The facts that replies are checked against: those of the test dialogues, and what a graph adds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from mgcrs_data.corpus import Corpus, Dialogue, Triple, Turn
from mgcrs_data.corpus.columns import string_array
from mgcrs_data.graph import Graph
from mgcrs_data.graph.mentions import could_be_a_name
from mgcrs_data.graph.names import Matcher
from mgcrs_data.tasks import topics_of


class Facts(NamedTuple):
    """Triples, and the names of items, which need not have any: all of them, and those of the test set."""

    triples: frozenset[Triple]
    catalogue: frozenset[str]
    offered: frozenset[str]
    background: Mapping[str, Collection[str]]  # By dialogue, the subjects of its background knowledge.

    @classmethod
    def of_corpus(cls, test: Corpus, from_graph: Iterable[Triple] = ()) -> Facts:
        dialogues = list(test)
        stated = cls.of_turns([turn for dialogue in dialogues for turn in dialogue.turns])
        triples = stated.triples.union(from_graph, *(dialogue.knowledge for dialogue in dialogues))
        background = {
            dialogue.id: {triple.subject for triple in dialogue.knowledge} for dialogue in dialogues
        }
        return cls(triples, frozenset(item.name for item in test.catalogue), stated.offered, background)

    @classmethod
    def of_turns(cls, turns: Sequence[Turn]) -> Facts:
        offered = frozenset(item.name for turn in turns for item in turn.items)
        return cls(frozenset(triple for turn in turns for triple in turn.knowledge), offered, offered, {})


def relevant_triples(graph: Graph, test: Sequence[Dialogue], replies: Iterable[str]) -> list[Triple]:
    """The part of a graph that bears on these replies, which is small enough for a run to store.

    That is every fact of an entity that a reply or a dialogue names, and one fact for each named value.
    """
    subjects, objects = (graph.coded(column).words.to_pylist() for column in ("subject", "object"))
    matcher = Matcher({*subjects, *filter(could_be_a_name, objects)})
    turns = [turn for dialogue in test for turn in dialogue.turns]
    texts = {*replies, *(turn.text for turn in turns)}
    named = {name for text in texts for name in matcher.find(text)}.union(*map(entities_of, turns))
    valued = graph.table.filter(pc.is_in(graph.table["object"], string_array(sorted(named))))
    witnesses = valued.group_by(["relation", "object"]).aggregate([("subject", "min")])
    columns = (witnesses[name].to_pylist() for name in ("subject_min", "relation", "object"))
    return sorted(
        {*map(Triple, *columns, strict=True), *(triple for name in named for triple in graph.facts(name))}
    )


def entities_of(turn: Turn) -> list[str]:
    """What a turn is about, by its labels."""
    return [*topics_of(turn.acts), *(item.title for item in turn.items), *(t.subject for t in turn.knowledge)]
