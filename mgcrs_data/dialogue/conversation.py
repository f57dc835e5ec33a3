"""One conversation with a model, in which the user's profile grows turn by turn."""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.corpus import Dialogue, ProfileEntry, Turn
from mgcrs_data.dialogue.bot import Bot, quoted_titles
from mgcrs_data.dialogue.reactions import reactions
from mgcrs_data.errors import UsageError
from mgcrs_data.graph.names import Matcher, title_of
from mgcrs_data.models.base import Model
from mgcrs_data.tasks import example_at

CHAT_CORPUS = "chat"
LONGEST_UTTERANCE = 2000


class Exchange(NamedTuple):
    """The user's turn, with the understood act and the profile's updates; the bot's, with the planned act."""

    user: Turn
    bot: Turn


class Conversation:
    def __init__(self, model: Model, profile: Iterable[ProfileEntry] = ()) -> None:
        self._bot = Bot(model)
        self._items = Matcher(self._bot.items)
        self.dialogue = Dialogue(
            id=f"{CHAT_CORPUS}-{secrets.token_hex(6)}",
            corpus=CHAT_CORPUS,
            language=model.context.language,
            profile=tuple(profile),
            turns=(),
        )

    def say(self, text: str) -> Exchange:
        """Add the user's utterance and the bot's answer to `dialogue`."""
        text = text.strip()
        if not any(character.isprintable() for character in text) or len(text) > LONGEST_UTTERANCE:
            raise UsageError(f"an utterance has from 1 to {LONGEST_UTTERANCE:,} characters")
        before, number = self.dialogue, len(self.dialogue.turns)
        act = self._bot.ask(example_at(before, number, "nlu"), "nlu", utterance=text)
        known = before.profile_at(number)
        updates = reactions(text, self._offered(), self._items.find, before.language)
        user = Turn(
            "user",
            text,
            acts=(replace(act, provenance="model"),) if act else (),
            profile_updates=tuple(entry for entry in updates if entry not in known),
        )
        heard = replace(before, turns=(*before.turns, user))
        bot = self._bot.turn(example_at(heard, number + 1, "response"))
        self.dialogue = replace(heard, turns=(*heard.turns, bot))
        return Exchange(user, bot)

    def _offered(self) -> list[str]:
        """The items on the table: those that the bot has just offered, or is still talking about."""
        if not self.dialogue.turns:
            return []
        last = self.dialogue.turns[-1]
        topics = [act.topic for act in last.acts if act.topic and act.topic in self._bot.items]
        # A reply may recommend a title that the catalogue lacks.
        recommends = any(act.type == "recommendation" for act in last.acts)
        quoted = [title for title in quoted_titles(last.text) if recommends or title in self._bot.items]
        return list(dict.fromkeys([*(title_of(item.name) for item in last.items), *quoted])) or topics
