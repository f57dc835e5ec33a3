"""Looking up what a planned act needs in order to be said: its facts and its item."""

from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item, Triple
from mgcrs_data.models.base import Context
from mgcrs_data.models.facts import MOST_PER_ENTITY, FactStore
from mgcrs_data.tasks import Example


def given_facts(entity: str, example: Example, context: Context) -> list[Triple]:
    """What the dialogue's background and the graph say of an entity."""
    background = [triple for triple in example.background if entity in (triple.subject, triple.object)]
    return [
        *background,
        *(context.graph.facts(entity)[:MOST_PER_ENTITY] if context.graph is not None else ()),
    ]


def look_up(planned: Example, learned: FactStore | None, context: Context) -> Example:
    """The `nlg` example of planned acts: the item that is newly offered, and a fact for each attribute.

    Given facts come before `learned` ones, and those that have not been said before all others.
    """
    if not planned.acts:
        return replace(planned, task="nlg")
    act, known = planned.acts[0], list(planned.background)
    if act.topic:
        known = [
            *given_facts(act.topic, planned, context),
            *(learned.stated.get(act.topic, ()) if learned else ()),
        ]
    said = {triple for turn in planned.history for triple in turn.knowledge}
    known.sort(key=lambda triple: triple in said)
    chosen = (next((triple for triple in known if triple.relation == name), None) for name in act.attributes)
    return replace(
        planned, task="nlg", items=_offer(planned, act, context), knowledge=tuple(filter(None, chosen))
    )


def guesses_facts(example: Example) -> bool:
    """Whether the turn is about an attribute whose value nothing gives, as in `response` with no graph."""
    return not example.knowledge and any(act.attributes for act in example.acts)


def _offer(example: Example, act: Act, context: Context) -> tuple[Item, ...]:
    if act.type != "recommendation" or not act.topic:
        return ()
    named = (i for i in context.catalogue if i.name.startswith(act.topic) and act.topic in (i.name, i.title))
    item = next(named, None)
    return (item,) if item and not any(item in turn.items for turn in example.history) else ()
