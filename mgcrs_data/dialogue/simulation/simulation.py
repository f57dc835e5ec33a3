"""Simulated users, talking with one model side by side."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from mgcrs_data.corpus import Dialogue
from mgcrs_data.dialogue.bot import Bot
from mgcrs_data.dialogue.conversation import Conversation
from mgcrs_data.dialogue.simulation.judge import Judge
from mgcrs_data.dialogue.simulation.lines import Lines
from mgcrs_data.dialogue.simulation.topics import Topics
from mgcrs_data.dialogue.simulation.user import SimulatedUser
from mgcrs_data.errors import DataError
from mgcrs_data.models import Model
from mgcrs_data.progress import track
from mgcrs_data.tasks.moves import SimulatedExchange

CONVERSATIONS = 100


class Simulation:
    """The users of one test set and graph. `seed` is the test set's, so all its runs meet the same users."""

    def __init__(self, judge: Judge, test: Sequence[Dialogue], language: str, seed: str) -> None:
        if language not in ("zh", "en"):
            raise DataError(
                f"the user of the task conversation speaks zh and en, and the test set is in {language}"
            )
        self.judge, self._seed = judge, seed
        self._topics, self._lines = Topics(judge.entities), Lines(test, judge.entities, language)

    def talk(self, model: Model, numbers: Sequence[int]) -> list[list[SimulatedExchange]]:
        """The conversations of these numbers. Nothing stands in for the model, so each reply is its own."""
        bot = Bot(model)
        chats = {number: Conversation(bot, id=conversation_id(number)) for number in numbers}
        scripts = {
            n: SimulatedUser(f"{self._seed} {n}", self._topics, self._lines, self.judge).script()
            for n in numbers
        }
        said = {number: next(script) for number, script in scripts.items()}
        held: dict[int, list[SimulatedExchange]] = {number: [] for number in numbers}
        understand = model.context.history == "gold"  # Otherwise it sees no acts of earlier turns.
        for _ in track(count(), "talking"):
            texts = [line.text for _, line in said.values()]
            exchanges = Conversation.say_to_each([chats[number] for number in said], texts, understand)
            for number, (_, reply) in zip(list(said), exchanges, strict=True):
                move, line = said.pop(number)
                held[number].append(SimulatedExchange(move, line.wording, line.text, reply.text))
                with suppress(StopIteration):
                    said[number] = scripts[number].send(reply.text)
            if not said:
                break
        return list(held.values())


def conversation_id(number: int) -> str:
    return f"conversation-{number + 1:03}"
