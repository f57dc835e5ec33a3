"""RiSAWOZ."""

from collections.abc import Sequence

from msgspec import Struct

from mgcrs_data.corpus.model import Act, Dialogue, Item, Speaker, Triple, Turn
from mgcrs_data.files import InputFile, json_records
from mgcrs_data.formats.durecdial.text import written
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.labels import LABELS
from mgcrs_data.formats.records import Record, checked, dialogues, extra, tidy, without

_LABELS = LABELS["risawoz"]


class _Action(Struct, array_like=True):
    intent: str
    domain: str
    slot: str = ""
    value: str | int | float | bool | None = None


class _Exchange(Struct):
    user_utterance: str
    system_utterance: str
    user_actions: list[_Action] = []
    system_actions: list[_Action] = []


class _Conversation(Struct):
    dialogue_id: str | int
    dialogue: list[_Exchange]


def read(file: InputFile, job: Job) -> Results:
    return dialogues(json_records(file), to_dialogue, split_of(file))


def to_dialogue(record: Record) -> Dialogue:
    source, focus, turns = checked(record, _Conversation), _Focus(), []
    for exchange in source.dialogue:
        turns.append(focus.turn("user", exchange.user_utterance, exchange.user_actions))
        turns.append(focus.turn("bot", exchange.system_utterance, exchange.system_actions))
    exchanges = [without(exchange, "user_utterance", "system_utterance") for exchange in record["dialogue"]]
    return Dialogue(
        id=str(source.dialogue_id),
        corpus="risawoz",
        language="zh",
        turns=tuple(turns),
        extra=extra(without(record, "dialogue_id", "dialogue"), "dialogue", exchanges),
    )


def _value(action: _Action) -> str:
    """The source splits values into words."""
    return "" if action.value is None else written(str(action.value), "zh")


class _Focus:
    """The entity under discussion in each domain. It takes turns in order, so it sees no later one."""

    def __init__(self) -> None:
        self._entities: dict[str, str] = {}

    def turn(self, speaker: Speaker, utterance: str, actions: Sequence[_Action]) -> Turn:
        by_domain: dict[str, list[_Action]] = {}
        social = []
        for action in actions:
            if action.domain in (_LABELS["no_domain"], "") or action.intent in _LABELS["social_intents"]:
                social.append(Act("chitchat", goal=action.intent, provenance="derived"))
            else:
                by_domain.setdefault(action.domain, []).append(action)
        acts, items, triples = list[Act](), list[Item](), list[Triple]()
        for domain, own in by_domain.items():
            names = [action for action in own if action.slot in _LABELS["name_slots"]]
            topic = self._topic(domain, names)
            offered = [
                name for a in names if speaker == "bot" and a.intent == "Recommend" and (name := _value(a))
            ]
            slots = tuple(dict.fromkeys(action.slot for action in own if action.slot))
            if offered:
                acts.insert(0, Act("recommendation", topic, slots, "Recommend", "derived"))
            else:
                acts.append(Act("task", topic, slots, own[0].intent, "derived"))
            items += map(Item, offered, offered, strict=True)
            if speaker == "bot":
                triples += [Triple(topic, a.slot, value) for a in own if a.slot and (value := _value(a))]
        return Turn(
            speaker,
            *tidy(utterance),
            acts=tuple(acts or social[:1]),
            items=tuple(dict.fromkeys(items)),
            knowledge=tuple(triples),
        )

    def _topic(self, domain: str, names: Sequence[_Action]) -> str:
        if names:
            # A name without a value is a request for a new entity, which ends the talk about the last one.
            self._entities[domain] = next(filter(None, map(_value, names)), domain)
        return self._entities.get(domain, domain)
