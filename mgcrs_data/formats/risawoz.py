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
    source, focus, turns = checked(record, _Conversation), dict[str, str](), []
    for exchange in source.dialogue:
        turns.append(_turn("user", exchange.user_utterance, exchange.user_actions, focus))
        turns.append(_turn("bot", exchange.system_utterance, exchange.system_actions, focus))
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


def _turn(speaker: Speaker, utterance: str, actions: Sequence[_Action], focus: dict[str, str]) -> Turn:
    """`focus` has the entity that the earlier turns discuss in each domain, and gets this turn's."""
    by_domain: dict[str, list[_Action]] = {}
    social = []
    for action in actions:
        if action.domain in (_LABELS["no_domain"], "") or action.intent in _LABELS["social_intents"]:
            social.append(Act("chitchat", goal=action.intent, provenance="derived"))
        else:
            by_domain.setdefault(action.domain, []).append(action)
    acts, items, triples = list[Act](), dict[Item, None](), list[Triple]()
    for domain, own in by_domain.items():
        if names := [action for action in own if action.slot in _LABELS["name_slots"]]:
            # A name without a value is a request for a new entity, which ends the talk about the last one.
            focus[domain] = next(filter(None, map(_value, names)), domain)
        topic, slots = focus.get(domain, domain), tuple(dict.fromkeys(a.slot for a in own if a.slot))
        offers = [action for action in names if speaker == "bot" and action.intent == "Recommend"]
        if offered := list(filter(None, map(_value, offers))):
            acts.insert(0, Act("recommendation", topic, slots, "Recommend", "derived"))
        else:
            acts.append(Act("task", topic, slots, own[0].intent, "derived"))
        items |= dict.fromkeys(Item(name, name) for name in offered)
        if speaker == "bot":
            triples += [Triple(topic, a.slot, value) for a in own if a.slot and (value := _value(a))]
    return Turn(speaker, *tidy(utterance), tuple(acts or social[:1]), tuple(items), tuple(triples))
