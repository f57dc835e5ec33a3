"""The form of acts. Choices have ids as values, since Label Studio takes a `$` in a value for a variable."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from html import escape
from itertools import chain, repeat
from typing import cast

from mgcrs_data.annotate.forms.results import Control, InvalidError, Results, chosen, typed
from mgcrs_data.annotate.forms.wording import ATTRIBUTE_KEYS, NO_KEY, SLOTS, TOPIC_KEYS, words
from mgcrs_data.annotate.ledger_schema import Answer, Item, Language
from mgcrs_data.corpus import TYPES, Act, ProfileEntry
from mgcrs_data.corpus.model import DialogueType

DATA_KEYS = ("main_topics", "topics", "attributes", "relations", "follows")  # Those of `task_data`.
_OTHER, _NONE = "other", "none"
# A key that has a colon of its own is written with a space after the colon that ends it.
_ENTRY = (re.compile(r"(.+?): (.+)", re.DOTALL), re.compile(r"(.+?)[:：=](.+)", re.DOTALL))


def task_data(item: Item, language: Language) -> dict[str, object]:
    """The dynamic choices, and what form.js reads: the relations that it completes, and the turn before."""
    said = words(language)
    # `(other)` gets its key from form.js. Label Studio's own would leave the cursor outside the box.
    other = {"value": _OTHER, "html": f'<span class="keyless other">{said["other"]}</span>', "hotkey": NO_KEY}
    topics = [*choices(_topics(item), TOPIC_KEYS), other, *choices({_NONE: said["none"]}, "n")]
    return {
        "main_topics": topics,
        "topics": [topic | {"hotkey": NO_KEY} for topic in topics],
        "attributes": choices(_attributes(item), ATTRIBUTE_KEYS),
        "relations": list(dict.fromkeys(chain(item.attributes, *item.candidates.values()))),
        "follows": "" if item.shows_own_labels else item.follows,
    }


def choices(names: dict[str, str], keys: Iterable[str]) -> list[dict[str, str]]:
    """Dynamic choices from their ids and names. Those past the last of `keys` are only clicked."""
    listed = []
    for (id_, name), key in zip(names.items(), chain(keys, repeat(NO_KEY)), strict=False):
        html = f'<span class="keyless">{escape(name)}</span>' if key == NO_KEY else escape(name)
        listed.append({"value": id_, "html": html, "hotkey": key})
    return listed


def write(item: Item, answer: Answer) -> Iterator[Control]:
    topics = {name: id_ for id_, name in _topics(item).items()}
    for slot, act in zip(SLOTS, answer.acts, strict=False):
        yield chosen(f"type{slot}", [act.type])
        yield chosen(f"topic{slot}", [topics.get(act.topic, _OTHER) if act.topic else _NONE])
        if act.topic and act.topic not in topics:
            yield typed(f"other_topic{slot}", [act.topic])
        yield from _write_attributes(item, slot, act.attributes)
    if answer.profile:
        yield typed("profile", [f"{entry.key}: {entry.value}" for entry in answer.profile])


def read(item: Item, results: Results) -> Answer:
    results.required(f"type{SLOTS[0]}", TYPES)
    acts = []
    # A control that is hidden may keep an earlier value, so only those that were in sight are read.
    for slot in SLOTS:
        if (type_ := results.choice(f"type{slot}", TYPES)) is None:
            break
        about = _read_topic(item, results, slot), _read_attributes(item, results, slot)
        acts.append(Act(cast("DialogueType", type_), *about, provenance="annotated"))
    profile = map(_profile_entry, results.texts("profile"))
    return Answer(tuple(dict.fromkeys(acts)), tuple(dict.fromkeys(profile)))


def filled_in(item: Item, results: Results) -> Iterator[Control]:
    """All of an invalid result that the form can show, so that its author corrects only what is wrong."""
    for slot in SLOTS:
        for name, allowed in ((f"type{slot}", TYPES), (f"topic{slot}", _topic_ids(item))):
            with suppress(InvalidError):
                yield chosen(name, [results.required(name, allowed)])
        with suppress(InvalidError):
            yield from _write_attributes(item, slot, _read_attributes(item, results, slot))
    for name in (*(f"other_topic{slot}" for slot in SLOTS), "profile"):
        if texts := results.texts(name):
            yield typed(name, texts)


def _numbered(prefix: str, names: Iterable[str]) -> dict[str, str]:
    return {f"{prefix}{number}": name for number, name in enumerate(names)}


def _topics(item: Item) -> dict[str, str]:
    return _numbered("t", item.candidates)


def _topic_ids(item: Item) -> list[str]:
    return [*_topics(item), _OTHER, _NONE]


def _attributes(item: Item) -> dict[str, str]:
    return _numbered("a", item.attributes)


def _write_attributes(item: Item, slot: int, names: Collection[str]) -> Iterator[Control]:
    boxes = {name: id_ for id_, name in _attributes(item).items()} if slot == SLOTS[0] else {}
    if ticked := [boxes[name] for name in names if name in boxes]:
        yield chosen(f"attributes{slot}", ticked)
    if others := [name for name in names if name not in boxes]:
        yield typed(f"other_attributes{slot}", others)


def _read_topic(item: Item, results: Results, slot: int) -> str | None:
    if (picked := results.required(f"topic{slot}", _topic_ids(item))) != _OTHER:
        return _topics(item).get(picked)
    if len(names := results.texts(f"other_topic{slot}")) != 1:
        raise InvalidError(f"topic{slot} is 'other', which needs exactly one name")
    return names[0]


def _read_attributes(item: Item, results: Results, slot: int) -> tuple[str, ...]:
    lists = {f"attributes{slot}": _attributes(item)}
    # The projects of format 1 have a list for each topic.
    picked = results.choice(f"topic{slot}", _topic_ids(item)) or ""
    if (topic := _topics(item).get(picked)) is not None:
        lists[f"relations{slot}_{picked[1:]}"] = _numbered("r", item.candidates[topic])
    ticked = (names[id_] for control, names in lists.items() for id_ in results.choices(control, names))
    return tuple(dict.fromkeys([*ticked, *results.texts(f"other_attributes{slot}")]))


def _profile_entry(text: str) -> ProfileEntry:
    for pattern in _ENTRY:
        if match := pattern.fullmatch(text):
            return ProfileEntry(match[1].strip(), match[2].strip())
    raise InvalidError(f"the profile entry {text[:40]!r} is not of the form 'key: value'")
