"""The form of acts. Choices have ids as values, since Label Studio takes a `$` in a value for a variable."""

import re
from collections.abc import Iterator
from html import escape
from typing import cast

from mgcrs_data.annotate.forms.results import InvalidError, Results, chosen, typed
from mgcrs_data.annotate.forms.wording import CANDIDATES, NO_KEY, SLOTS, words
from mgcrs_data.annotate.records import Answer, Item, Language
from mgcrs_data.corpus import TYPES, Act, ProfileEntry
from mgcrs_data.corpus.model import DialogueType

_OTHER, _NONE = "other", "none"
_TOPIC_KEYS = dict(zip([*(f"t{n}" for n in range(CANDIDATES)), _OTHER, _NONE], "qwertyuion", strict=True))
# A key that has a colon of its own is written with a space after the colon that ends it.
_ENTRY = (re.compile(r"(.+?): (.+)", re.DOTALL), re.compile(r"(.+?)[:：=](.+)", re.DOTALL))


def choices(item: Item, language: Language) -> dict[str, object]:
    """The dynamic choices: the topics, with hotkeys for the main act, and each one's relations."""
    names = {f"t{number}": topic for number, topic in enumerate(item.candidates)}
    names |= {_OTHER: words(language)["other"], _NONE: words(language)["none"]}
    data: dict[str, object] = {
        "main_topics": [_choice(value, name, _TOPIC_KEYS[value]) for value, name in names.items()],
        "topics": [_choice(value, name) for value, name in names.items()],
    }
    relations = [*item.candidates.values(), *[()] * CANDIDATES]
    for number, own in enumerate(relations[:CANDIDATES]):
        data[f"relations{number}"] = [_choice(f"r{n}", name) for n, name in enumerate(own)]
    return data


def _choice(value: str, name: str, key: str = NO_KEY) -> dict[str, str]:
    return {"value": value, "html": escape(name), "hotkey": key}


def write(item: Item, answer: Answer) -> Iterator[dict[str, object]]:
    for slot, act in zip(SLOTS, answer.acts, strict=False):
        yield chosen(f"type{slot}", [act.type])
        offered = item.candidates.get(act.topic or "", ())
        if act.topic in item.candidates:
            number = list(item.candidates).index(act.topic)
            yield chosen(f"topic{slot}", [f"t{number}"])
            if ticked := [f"r{offered.index(name)}" for name in act.attributes if name in offered]:
                yield chosen(f"relations{slot}_{number}", ticked)
        else:
            yield chosen(f"topic{slot}", [_OTHER if act.topic else _NONE])
            if act.topic:
                yield typed(f"other_topic{slot}", [act.topic])
        if others := [name for name in act.attributes if name not in offered]:
            yield typed(f"other_attributes{slot}", others)
    if answer.profile:
        yield typed("profile", [f"{entry.key}: {entry.value}" for entry in answer.profile])


def read(item: Item, results: Results) -> Answer:
    results.required(f"type{SLOTS[0]}", TYPES)
    acts = []
    # A control that is hidden may keep an earlier value, so only those that were in sight are read.
    for slot in SLOTS:
        if (type_ := results.choice(f"type{slot}", TYPES)) is None:
            break
        acts.append(Act(cast("DialogueType", type_), *_about(item, results, slot), provenance="annotated"))
    profile = map(_profile_entry, results.texts("profile"))
    return Answer(tuple(dict.fromkeys(acts)), tuple(dict.fromkeys(profile)))


def _about(item: Item, results: Results, slot: int) -> tuple[str | None, tuple[str, ...]]:
    topics = {f"t{number}": topic for number, topic in enumerate(item.candidates)}
    picked = results.required(f"topic{slot}", [*topics, _OTHER, _NONE])
    topic, attributes = topics.get(picked), []
    if topic is not None:
        relations = {f"r{number}": name for number, name in enumerate(item.candidates[topic])}
        attributes = [relations[id_] for id_ in results.choices(f"relations{slot}_{picked[1:]}", relations)]
    elif picked == _OTHER:
        if len(names := results.texts(f"other_topic{slot}")) != 1:
            raise InvalidError(f"topic{slot} is 'other', which needs exactly one name")
        topic = names[0]
    return topic, tuple(dict.fromkeys([*attributes, *results.texts(f"other_attributes{slot}")]))


def _profile_entry(text: str) -> ProfileEntry:
    for pattern in _ENTRY:
        if match := pattern.fullmatch(text):
            return ProfileEntry(match[1].strip(), match[2].strip())
    raise InvalidError(f"the profile entry {text[:40]!r} is not of the form 'key: value'")
