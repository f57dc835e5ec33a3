"""Looking up what a planned act needs in order to be said: its facts and its item."""

from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item, Triple
from mgcrs_data.models.base import Context
from mgcrs_data.models.facts import MOST_PER_ENTITY, FactStore
from mgcrs_data.models.history import RECENT
from mgcrs_data.tasks import Example

_VALUE_START = 12


def given_facts(entity: str, example: Example, context: Context) -> list[Triple]:
    """What the dialogue's background and the graph say of an entity."""
    background = [triple for triple in example.background if entity in (triple.subject, triple.object)]
    return [
        *background,
        *(context.graph.facts(entity)[:MOST_PER_ENTITY] if context.graph is not None else ()),
    ]


def look_up(planned: Example, learned: FactStore | None, context: Context) -> Example:
    """The `nlg` example of planned acts: the item that is newly offered, and a fact for each attribute.

    What has not been said comes first, then what training stated most often.
    """
    if not planned.acts:
        return replace(planned, task="nlg")
    act, known = planned.acts[0], list(planned.background)
    if act.topic:
        known = given_facts(act.topic, planned, context)
        stated = learned.stated.get(act.topic, []) if learned else []
        given = set(known)
        known = [*(fact for fact in stated if fact in given), *known, *stated]
    said = {triple for turn in planned.history[-RECENT:] for triple in turn.knowledge}
    text = "\n".join(turn.text for turn in planned.history[-RECENT:] if turn.speaker == "bot")
    known.sort(
        key=lambda triple: (
            triple in said or (triple.object != act.topic and triple.object[:_VALUE_START] in text)
        )
    )
    chosen = (next((triple for triple in known if triple.relation == name), None) for name in act.attributes)
    return replace(
        planned, task="nlg", items=_offer(planned, act, context), knowledge=tuple(filter(None, chosen))
    )


def _offer(example: Example, act: Act, context: Context) -> tuple[Item, ...]:
    if act.type != "recommendation" or not act.topic:
        return ()
    named = (i for i in context.catalogue if i.name.startswith(act.topic) and act.topic in (i.name, i.title))
    item = next(named, None)
    return (item,) if item and not any(item in turn.items for turn in example.history) else ()
