"""A dialogue as one sequence of blocks. How far each piece can see decides what each answer may use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.corpus import Act, ProfileEntry, Turn
from mgcrs_data.models.history import shared_histories, state_features
from mgcrs_data.models.neural.onepass.pieces import MOST_FACTS, PLACEHOLDERS, Piece, PieceTokenizer
from mgcrs_data.models.slots import slots_of
from mgcrs_data.tasks import Example, get_task, goals_of, topics_of

# Lengths, in pieces.
_SITUATION, _TRAITS, _UTTERANCE, _FACT, _ACT, LONGEST_REPLY = 24, 24, 96, 40, 192, 112
# A value of up to this many pieces is said through its placeholder, so its text need not be there to copy.
_SHORT_VALUE = 5
# Attention costs the square of the length, so a long dialogue is read in stretches that overlap.
_STRETCH, _OVERLAP = 40, 8


class Role(IntEnum):
    HEADER, UTTERANCE, USER_ACT, PLAN, BOT_ACT, REPLY = range(6)


class Query(NamedTuple):
    """Where a turn's labels are read: at a mark, and over the latest utterance."""

    mark: int
    utterance: range


class Opening(NamedTuple):
    """The state of a layout just before the bot's act: all that a reply to that turn builds on."""

    reach: int
    position: int
    exchange: int
    utterance: range


class Target(NamedTuple):
    """A reply in a layout: where it starts, and the pieces that it may copy."""

    start: int
    pieces: list[Piece]
    sources: list[int]


@dataclass
class DialogueLayout:
    """Parallel lists, an entry a piece. Piece `i` attends to the pieces before `reaches[i]`.

    A piece with a number in `branches` is off the dialogue's trunk, and only its own branch sees it.
    """

    pieces: list[Piece] = field(default_factory=list)
    roles: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    exchanges: list[int] = field(default_factory=list)
    reaches: list[int] = field(default_factory=list)
    branches: list[int] = field(default_factory=list)
    queries: dict[tuple[int, str], Query] = field(default_factory=dict)  # by turn and speaker
    openings: dict[int, Opening] = field(default_factory=dict)
    targets: dict[int, Target] = field(default_factory=dict)
    position: int = 0
    exchange: int = 0
    utterance: range = range(0)

    def __len__(self) -> int:
        return len(self.pieces)

    def add(self, pieces: Sequence[Piece], role: Role, branch: int = 0) -> range:
        """Append a block. A reply is read left to right, any other block both ways."""
        block = range(len(self), len(self) + len(pieces))
        self.pieces += pieces
        self.roles += [role] * len(block)
        self.positions += range(self.position, self.position + len(block))
        self.exchanges += [self.exchange] * len(block)
        self.reaches += [index + 1 if role == Role.REPLY else block.stop for index in block]
        self.branches += [branch] * len(block)
        self.position += len(block)
        return block

    def next_exchange(self) -> None:
        self.position, self.exchange = 0, self.exchange + 1


def stretches(examples: Sequence[Example]) -> Iterator[list[int]]:
    """The indices of examples that one layout can serve, the latest turn first."""
    return shared_histories(
        examples, lambda example: (example.dialogue, _first_turn(example)), _has_its_utterance
    )


def _first_turn(example: Example) -> int:
    return max(len(example.history) // _STRETCH * _STRETCH - _OVERLAP, 0)


def _has_its_utterance(example: Example, latest: Example) -> bool:
    turn = len(example.history)
    past = latest.history[turn] if turn < len(latest.history) else None
    said = latest.utterance if past is None else past.text if past.speaker == "user" else None
    return example.utterance == said


def lay_out(latest: Example, tokenizer: PieceTokenizer, answers: Mapping[int, Turn] = {}) -> DialogueLayout:
    """Everything that an example may see, and with it all that the earlier examples of its stretch may.

    `answers` has the replies to learn from, by turn.
    """
    layout, first = DialogueLayout(), _first_turn(latest)
    learned = sum(len(turn.profile_updates) for turn in latest.history[first:])
    known = len(latest.profile) - learned
    layout.add(_header(latest, latest.profile[:known], tokenizer), Role.HEADER)
    layout.next_exchange()
    for number, turn in enumerate(latest.history[first:], first):
        past = replace(latest, turn=number, history=latest.history[:number], profile=latest.profile[:known])
        if turn.speaker == "user":
            _add_utterance(layout, past, turn.text, tokenizer)
            understood = _act_pieces("understood", turn.acts, tokenizer)
            understood += [tokenizer.placeholder("topic", topic) for topic in topics_of(turn.acts)]
            layout.add([*understood, *_traits(turn.profile_updates, tokenizer)][:_ACT], Role.USER_ACT)
        else:
            _add_bot_turn(layout, past, turn, answers.get(number), tokenizer)
        known += len(turn.profile_updates)
    if latest.utterance is not None:
        _add_utterance(layout, latest, latest.utterance, tokenizer)
    if get_task(latest.task).speaker == "bot":
        _add_bot_turn(layout, latest, None, answers.get(latest.turn), tokenizer)
    return layout


def _add_utterance(layout: DialogueLayout, past: Example, text: str, tokenizer: PieceTokenizer) -> None:
    if layout.position:
        layout.next_exchange()
    mark = tokenizer.flagged("user", state_features(past))
    layout.utterance = layout.add([mark, *tokenizer.cut(text, _UTTERANCE)], Role.UTTERANCE)
    layout.queries[len(past.history), "user"] = Query(layout.utterance.start, layout.utterance)


def _add_bot_turn(
    layout: DialogueLayout, past: Example, turn: Turn | None, answer: Turn | None, tokenizer: PieceTokenizer
) -> None:
    """`turn` is as later turns see it. Where its labels are not the gold ones, `answer` makes a branch."""
    said = layout.utterance if layout.position else range(0)
    plan = layout.add([tokenizer.flagged("plan", state_features(past))], Role.PLAN)
    layout.queries[past.turn, "bot"] = Query(plan.start, layout.utterance or plan)
    layout.openings[past.turn] = opening = Opening(len(layout), layout.position, layout.exchange, said)
    if answer is not None and answer != turn:
        layout.targets[past.turn] = _add_reply(layout, past, answer, tokenizer, branch=past.turn + 1)
        layout.position = opening.position
    if turn is not None:
        target = _add_reply(layout, past, turn, tokenizer)
        layout.targets.setdefault(past.turn, target)
        layout.utterance = range(target.start, len(layout))
        layout.next_exchange()


def _add_reply(
    layout: DialogueLayout, past: Example, turn: Turn, tokenizer: PieceTokenizer, branch: int = 0
) -> Target:
    act, values = bot_act(
        replace(past, acts=turn.acts, items=turn.items, knowledge=turn.knowledge), tokenizer
    )
    block = layout.add(act, Role.BOT_ACT, branch)
    reply = tokenizer.cut_reply(turn.text[: 16 * LONGEST_REPLY], values)[:LONGEST_REPLY]
    # Each piece carries the goal. Attention alone does not learn to look for it in a few dialogues.
    steered = [piece._replace(gist=(act[0].id,)) for piece in (tokenizer.special("reply"), *reply)]
    layout.add(steered, Role.REPLY, branch)
    return Target(
        block.stop, [*reply, tokenizer.special("end")], [*layout.openings[past.turn].utterance, *block]
    )


def bot_act(example: Example, tokenizer: PieceTokenizer) -> tuple[list[Piece], dict[str, str]]:
    """The block of an `nlg` example's act, items and facts, and the value of each placeholder in it."""
    facts = example.knowledge[:MOST_FACTS]
    named = slots_of(replace(example, knowledge=facts))
    values = {slot: value for slot, value in named.items() if slot in PLACEHOLDERS}
    for number, triple in enumerate(facts):
        for end, value in (("object", triple.object), ("subject", triple.subject)):
            if value and value not in values.values():
                values[f"{end} {number}"] = value
    slot_of = {value: slot for slot, value in values.items()}

    pieces = _act_pieces("act", example.acts, tokenizer)
    pieces += [tokenizer.placeholder(slot, value) for slot, value in values.items() if slot in named]
    for triple in facts:
        pieces += [
            tokenizer.placeholder(slot_of[end], triple.relation)
            for end in (triple.subject, triple.object)
            if end
        ]
        spelled = tokenizer.cut(triple.object, _FACT)
        pieces += spelled if len(spelled) > _SHORT_VALUE and slot_of[triple.object] not in named else ()
    return pieces[:_ACT], values


def _act_pieces(mark: str, acts: tuple[Act, ...], tokenizer: PieceTokenizer) -> list[Piece]:
    attributes = dict.fromkeys(name for act in acts for name in act.attributes)
    goals = [tokenizer.label(mark, goal) for goal in goals_of(acts) or ("",)]
    return goals + [tokenizer.label("attribute", name) for name in attributes]


def _header(example: Example, profile: Sequence[ProfileEntry], tokenizer: PieceTokenizer) -> list[Piece]:
    situation = tokenizer.cut(example.situation or "", _SITUATION)
    return [
        tokenizer.special("start"),
        *situation,
        *_traits([*example.bot_profile, *profile], tokenizer)[:_TRAITS],
    ]


def _traits(entries: Iterable[ProfileEntry], tokenizer: PieceTokenizer) -> list[Piece]:
    """A piece per key. A long watch list says little about the course of a dialogue, so one value serves."""
    firsts: dict[str, str] = {}
    for entry in entries:
        firsts.setdefault(entry.key, entry.value)
    return [tokenizer.special("trait", f"{key} {value}") for key, value in firsts.items()]
