"""One conversation with a model, in which the user's profile grows turn by turn."""

import secrets
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.corpus import Dialogue, ProfileEntry, Turn
from mgcrs_data.dialogue.bot import Bot, quoted_titles
from mgcrs_data.dialogue.reactions import reactions
from mgcrs_data.dialogue.stand_ins import stand_in
from mgcrs_data.errors import UsageError
from mgcrs_data.graph.names import title_of
from mgcrs_data.models.base import Model
from mgcrs_data.tasks import example_at

CHAT_CORPUS = "chat"
LONGEST_UTTERANCE = 2000


class Exchange(NamedTuple):
    """The user's turn, with the understood act and the profile's updates; the bot's, with the planned act."""

    user: Turn
    bot: Turn


class Conversation:
    """`stand_ins` numbers the turns that the chat said in the model's place."""

    def __init__(self, model: Model | Bot, profile: Iterable[ProfileEntry] = (), id: str = "") -> None:
        self._bot = model if isinstance(model, Bot) else Bot(model)
        self.stand_ins: list[int] = []
        self.dialogue = Dialogue(
            id=id or f"{CHAT_CORPUS}-{secrets.token_hex(6)}",
            corpus=CHAT_CORPUS,
            language=self._bot.model.context.language,
            profile=tuple(profile),
            turns=(),
        )

    def say(self, text: str) -> Exchange:
        """Add the user's utterance and the bot's answer to `dialogue`."""
        text = text.strip()
        if not any(character.isprintable() for character in text) or len(text) > LONGEST_UTTERANCE:
            raise UsageError(f"an utterance has from 1 to {LONGEST_UTTERANCE:,} characters")
        ((user, own),) = self.say_to_each([self], [text])
        *before, _ = self.dialogue.turns
        if turn := stand_in(self._bot, example_at(self.dialogue, len(before), "response"), own):
            self.stand_ins.append(len(before))
            self.dialogue = replace(self.dialogue, turns=(*before, turn))
        return Exchange(user, turn or own)

    @staticmethod
    def say_to_each(
        chats: Sequence[Conversation], texts: Sequence[str], understand: bool = True
    ) -> list[Exchange]:
        """One exchange in several conversations with one `Bot`. Each reply is the model's own, or empty."""
        bot = chats[0]._bot
        heard = [chat._heard(text) for chat, text in zip(chats, texts, strict=True)]
        if understand:
            acts = bot.understand([example_at(one, len(one.turns) - 1, "nlu") for one in heard])
            heard = [
                replace(one, turns=(*one.turns[:-1], replace(one.turns[-1], acts=own)))
                for one, own in zip(heard, acts, strict=True)
            ]
        replies = bot.reply([example_at(one, len(one.turns), "response") for one in heard])
        for chat, one, reply in zip(chats, heard, replies, strict=True):
            chat.dialogue = replace(one, turns=(*one.turns, reply))
        return [Exchange(*chat.dialogue.turns[-2:]) for chat in chats]

    def _heard(self, text: str) -> Dialogue:
        before = self.dialogue
        known = before.profile_at(len(before.turns))
        updates = reactions(text, self._offered(), self._bot.item_finder.find, before.language)
        user = Turn("user", text, profile_updates=tuple(entry for entry in updates if entry not in known))
        return replace(before, turns=(*before.turns, user))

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
