"""From a planned act to the `nlg` example that words it."""

from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item
from mgcrs_data.models.base import Context
from mgcrs_data.models.facts import Facts
from mgcrs_data.tasks import Example


def grounded(example: Example, acts: tuple[Act, ...], facts: Facts, context: Context) -> Example:
    """With the item that the main act newly offers, and for each attribute a fact, if possible a new one."""
    if not acts:
        return replace(example, task="nlg")
    act = acts[0]
    known = facts.about(act.topic, example, context) if act.topic else list(example.background)
    said = {triple for turn in example.history for triple in turn.knowledge}
    known.sort(key=lambda triple: triple in said)
    chosen = (next((triple for triple in known if triple.relation == name), None) for name in act.attributes)
    knowledge = tuple(filter(None, chosen))
    return replace(example, task="nlg", acts=acts, items=_offer(example, act, context), knowledge=knowledge)


def _offer(example: Example, act: Act, context: Context) -> tuple[Item, ...]:
    if act.type != "recommendation" or not act.topic:
        return ()
    named = (i for i in context.catalogue if i.name.startswith(act.topic) and act.topic in (i.name, i.title))
    item = next(named, None)
    return (item,) if item and not any(item in turn.items for turn in example.history) else ()
