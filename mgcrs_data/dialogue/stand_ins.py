"""What a chat says where its model has no reply, or offers a refused item. No score credits it."""

from collections.abc import Collection

from msgspec.structs import replace

from mgcrs_data.corpus import Act, Turn
from mgcrs_data.corpus.identity import bare
from mgcrs_data.dialogue.bot import Bot
from mgcrs_data.dialogue.reactions import words
from mgcrs_data.graph.names import Matcher, title_of
from mgcrs_data.models.history import refused
from mgcrs_data.models.lookup import look_up
from mgcrs_data.tasks import Example, goals_of


def stand_in(bot: Bot, example: Example, own: Turn) -> Turn | None:
    """None if the model's own turn will do. It may answer a question about a refused item."""
    titles = [title_of(value) for value in refused(example.profile)]
    banned, names_refused = set(map(bare, titles)) - {""}, Matcher(titles).find
    answers = (own.knowledge and not own.items) or any(act.type == "qa" for act in own.acts)
    offers_refused = any(bare(title_of(item.name)) in banned for item in own.items)
    if bare(own.text) and (answers or not (offers_refused or names_refused(own.text))):
        return None
    acts = tuple(_allowed(bot, act, example, banned) for act in own.acts[:1])
    worded = look_up(replace(example, acts=acts), None, bot.model.context)
    (text,), title = bot.ask([worded], "nlg"), title_of(worded.items[0].name) if worded.items else ""
    # The user can judge an item only if the reply names it.
    if not (isinstance(text, str) and bare(text) and bare(title) in bare(text)) or names_refused(text):
        text = words(example.language)["offer" if title else "ask"].format(item=title)
    return bot.turn_of(worded, text)


def _allowed(bot: Bot, act: Act, example: Example, banned: Collection[str]) -> Act:
    """The plan, with the best other item where it names a refused one, or recommends but names none."""
    if act.topic and bare(title_of(act.topic)) not in banned:
        return act
    if act.type != "recommendation":
        return replace(act, topic=None, attributes=()) if act.topic else act
    (ids,), (topics,) = (bot.ask([example], task, goals=goals_of((act,))) for task in ("item", "topic"))
    by_id = {item.id: item for item in bot.model.context.catalogue}
    ranked = [*map(by_id.get, ids or ()), *map(bot.items.get, topics.ranked if topics else ())]
    offered = {item for turn in example.history for item in turn.items}
    names = (title_of(item.name) for item in ranked if item and item not in offered)
    return replace(act, topic=next((name for name in names if bare(name) not in banned), None))
