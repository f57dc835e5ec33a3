"""A user with an agenda, who reacts to what the bot offers."""

import random
from collections.abc import Callable, Generator

from msgspec.structs import replace

from mgcrs_data.dialogue.simulation.judge import Judge
from mgcrs_data.dialogue.simulation.lines import Line, Lines
from mgcrs_data.dialogue.simulation.topics import Topics
from mgcrs_data.graph.entities import PEOPLE, Column
from mgcrs_data.tasks.moves import PATIENCE, Move, MoveKind, SimulatedExchange

# It yields its move with the line that says it, and is sent the bot's reply.
Script = Generator[tuple[Move, Line], str]


class SimulatedUser:
    def __init__(self, seed: str, topics: Topics, lines: Lines, judge: Judge) -> None:
        self._seed, self._topics, self._lines, self._judge = seed, topics, lines, judge
        self._entities = topics.entities
        self._dislikes: tuple[str, ...] = ()
        self._refused: tuple[str, ...] = ()
        self._offered: set[str] = set()

    def script(self) -> Script:
        """Each episode has its own seed, so that the replies in one do not change what the next is about."""
        rng = random.Random(self._seed)
        episodes: list[Callable[[random.Random], Script]] = [
            self._chat,
            self._missing_fact,
            self._unknown_entity,
        ]
        episodes += [self._questions, self._questions, self._wish, self._wish]
        rng.shuffle(episodes)
        yield Move("greeting"), self._lines.say("greet", rng)
        for number, episode in enumerate(episodes):
            yield from episode(random.Random(f"{self._seed} {number}"))
        yield Move("leaving"), self._lines.say("leave", rng)

    def _chat(self, rng: random.Random) -> Script:
        yield Move("chat"), self._lines.say("chat", rng)

    def _ask(
        self, kind: MoveKind, subject: str, column: Column, rng: random.Random, named: bool = True
    ) -> Script:
        line = self._lines.ask(column, subject if named else None, rng)
        yield Move(kind, subject, column.relation), self._as_new_subject(line, rng) if named else line

    def _as_new_subject(self, line: Line, rng: random.Random) -> Line:
        if rng.random() < 0.2:
            return line._replace(text=self._lines.say("change", rng, line=line.text).text)
        return line

    def _questions(self, rng: random.Random) -> Script:
        subject, column = self._topics.fact(rng)
        yield from self._ask("by name", subject, column, rng)
        yield from self._follow_up(subject, rng, column)

    def _follow_up(self, subject: str, rng: random.Random, asked: Column | None = None) -> Script:
        columns = [
            c
            for c in self._topics.columns_of(subject, known=True)
            if c != asked and self._lines.has_pronoun(c)
        ]
        if columns:
            yield from self._ask("by pronoun", subject, rng.choice(columns), rng, named=False)

    def _missing_fact(self, rng: random.Random) -> Script:
        """One that others of its domain have, or else one that the graph has of nothing."""
        subject, _ = self._topics.fact(rng)
        relations = {column.relation.casefold() for column in self._entities.columns}
        absent = [Column("", noun) for noun in self._lines.listed("absent") if noun not in relations]
        if columns := self._topics.columns_of(subject, known=False) or absent:
            yield from self._ask("missing fact", subject, rng.choice(columns), rng)

    def _unknown_entity(self, rng: random.Random) -> Script:
        """Right after the same question about a known one, whose value is the likeliest wrong answer."""
        subject, column = self._topics.fact(rng)
        yield from self._ask("by name", subject, column, rng)
        names = self._lines.listed("unknown_people" if column.domain == PEOPLE else "unknown_titles")
        if unknown := [name for name in names if not self._entities.domains_of(name)]:
            yield (
                Move("unknown entity", subject, column.relation),
                self._lines.ask(column, rng.choice(unknown), rng),
            )

    def _wish(self, rng: random.Random) -> Script:
        if (wish := self._topics.wish(rng)) is None:
            return
        domain, value = wish
        move = Move("wish", domain=domain, likes=(value,), dislikes=self._dislikes, refused=self._refused)
        if not (left := self._left(move)):
            return
        dislikes = [
            v
            for v in self._topics.values_of(rng.choice(left))
            if self._left(replace(move, dislikes=(*move.dislikes, v)))
        ]
        if dislikes and rng.random() < 0.5:
            self._dislikes += (disliked := rng.choice(dislikes),)
            said = Move("dislike", dislikes=self._dislikes, refused=self._refused)
            yield said, self._lines.say("dislike", rng, value=disliked)
        key = "wish_person" if self._entities.is_person(value) else "wish"
        for attempt in range(1, PATIENCE + 1):
            move = replace(move, dislikes=self._dislikes, refused=self._refused, attempt=attempt)
            line = self._lines.say(key, rng, domain=self._lines.noun(domain), value=value)
            offer = yield from self._hear(move, self._as_new_subject(line, rng) if attempt == 1 else line)
            if offer and self._judge.meets(offer, move):
                yield from self._consider(offer, move, rng)
                return

    def _consider(self, offer: str, wish: Move, rng: random.Random) -> Script:
        """It may refuse an item that meets the wish, if another does too. It asks about what it takes."""
        refusal = replace(wish, kind="refusal", refused=(*self._refused, offer), attempt=0)
        if self._left(refusal) and rng.random() < 0.5:
            self._refused = refusal.refused
            offer = yield from self._hear(refusal, self._lines.say("refuse", rng))
            if not (offer and self._judge.meets(offer, refusal)):
                return
        yield from self._follow_up(offer, rng)
        yield Move("acceptance"), self._lines.say("accept", rng)

    def _hear(self, move: Move, line: Line) -> Generator[tuple[Move, Line], str, str]:
        """Say the line, and return the item that the bot offers, if any."""
        reply = yield move, line
        offers = self._judge.offers(SimulatedExchange(move, line.wording, line.text, reply))
        self._offered.update(offers[:1])
        return offers[0] if offers else ""

    def _left(self, move: Move) -> list[str]:
        """The items that meet the wish and are new to this conversation."""
        items = self._topics.meeting(move.domain, move.likes[0])
        return [item for item in items if item not in self._offered and self._judge.meets(item, move)]
