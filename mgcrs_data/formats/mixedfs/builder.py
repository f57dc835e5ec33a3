"""From the fields that all forms share to turns and dialogues."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from mgcrs_data.corpus.identity import content_id
from mgcrs_data.corpus.model import TYPES, Act, Dialogue, DialogueType, Provenance, Speaker, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.formats.job import Job, split_named
from mgcrs_data.formats.labels import language_of
from mgcrs_data.formats.mixedfs import values
from mgcrs_data.formats.mixedfs.vocabulary import MEDIA, Vocabulary
from mgcrs_data.formats.records import Record, checked, extra

_ACT_FIELDS = ("topic", "attributes", "goal")


class UnknownLabelError(DataError):
    """A speaker or a type has no known meaning. The job counts these, so that each is reported once."""


class BuiltTurn(NamedTuple):
    turn: Turn
    rest: Record
    """The fields that have no place in the turn."""
    name: str = ""
    """The speaker, as the source has it."""


class Builder:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.vocabulary = Vocabulary(job.fields, job.labels)

    def from_json(self, record: Record) -> Dialogue:
        fields, rest = self.vocabulary.sort(record, self.vocabulary.dialogue_fields)
        if not isinstance(fields.get("turns"), list):
            raise DataError(
                f"there is no list of turns among the fields {', '.join(record)[:100]}; "
                "if it has another name, use --field turns=NAME"
            )
        turns, unknown = [], []
        for number, turn in enumerate(fields["turns"]):
            try:
                known, others = self.vocabulary.sort(checked(turn, dict), self.vocabulary.turn_fields)
                turns.append(self.turn(values.stated(known), others))
            except UnknownLabelError as error:
                unknown.append(error)
            except DataError as error:
                raise DataError(f"turn {number}: {error}") from error
        if unknown:
            raise unknown[0]
        return self.dialogue(values.stated(fields), rest, turns)

    def unknown_speaker(self, name: str, otherwise: str = "") -> str:
        """Count a speaker of no known role, and return the fault."""
        advice = f"--label NAME=user or NAME=bot says which it is{otherwise}"
        return self._unknown(f"the speaker {name[:40]!r} is neither the user nor the bot; {advice}")

    def _unknown(self, fault: str) -> str:
        self.job.unknown_labels[fault] += 1
        return fault

    def turn(self, fields: Record, rest: Record) -> BuiltTurn:
        if fields.get("speaker") is None or fields.get("text") is None:
            lacking = "speaker" if fields.get("speaker") is None else "text"
            raise DataError(f"it has no {lacking}; if that has another name, use --field {lacking}=NAME")
        name = values.text(fields["speaker"], "the speaker").strip()
        speaker, types = self._labels(name, fields.get("type"))
        text = values.text(fields["text"], "the text")
        if len(fields) == 2:
            return BuiltTurn(Turn(speaker, text), rest, name)
        if not types and fields.get("type"):
            rest["type"] = fields["type"]
        acts = self._acts(types, fields)
        if not acts:
            rest |= {field: fields[field] for field in _ACT_FIELDS if fields.get(field)}
        if more := fields.get("more_acts"):
            acts += checked(values.listed(more, None), list[Act])
        items = tuple(values.items(fields.get("items")))
        if items and not more:
            acts.sort(key=lambda act: act.type != "recommendation")
        if (knowledge := values.triples(fields.get("knowledge"))) is None:
            rest["knowledge"] = fields["knowledge"]
        updates = tuple(values.profile(fields.get("profile_updates")))
        return BuiltTurn(Turn(speaker, text, None, tuple(acts), items, knowledge or (), updates), rest, name)

    def _acts(self, types: list[DialogueType], fields: Record) -> list[Act]:
        if not types:
            return []
        given = fields.get("topic")
        listed = given if isinstance(given, list) else [given]
        topics = [values.text(topic, "the topic").strip() or None for topic in listed] or [None]
        attributes = values.attributes(fields.get("attributes"))
        goal = values.text(fields.get("goal"), "the goal").strip() or None
        provenance: Provenance = "source"
        if stated := values.text(fields.get("provenance"), "the provenance").strip().lower():
            provenance = checked({"type": "qa", "provenance": stated}, Act).provenance
        return [Act(type_, topic, attributes, goal, provenance) for type_ in types for topic in topics]

    def _labels(self, name: str, given: object) -> tuple[Speaker, list[DialogueType]]:
        """What the name of a speaker means, and each type that is given."""
        if not name:
            raise DataError("the speaker is empty")
        speaker = self.vocabulary.speaker(name)
        types, unknown = [], [] if speaker else [self.unknown_speaker(name)]
        # The name of one type may hold a comma.
        is_one = isinstance(given, str) and self.vocabulary.type(given)
        for label in [given] if is_one else values.listed(given, values.LIST_SEPARATORS) if given else ():
            if type_ := self.vocabulary.type(label := values.text(label, "the type")):
                types.append(type_)
            elif label.lower() not in MEDIA:
                fault = f"the type {label[:40]!r} is none of {', '.join(TYPES)}"
                unknown.append(self._unknown(f"{fault}; --label NAME=TYPE says which it is"))
        if unknown or not speaker:
            raise UnknownLabelError(unknown[0])
        return speaker, types

    def _system_names(self, built: Sequence[BuiltTurn]) -> set[str]:
        """`system` is the bot, unless the bot has another name."""
        bots = {one.name for one in built if one.turn.speaker == "bot"}
        system = set(filter(self.vocabulary.is_system, bots))
        return system if system != bots else set()

    def dialogue(self, fields: Record, rest: Record, built: Sequence[BuiltTurn]) -> Dialogue:
        def stated(field: str) -> str:
            return values.text(fields.get(field), field).strip()

        if (split := stated("split")) and not split_named(split):
            raise DataError(f"the split {split[:40]!r} is not train, dev or test")
        if "knowledge" in rest and (background := values.triples(rest["knowledge"])) is not None:
            del rest["knowledge"]
        else:
            background = ()
        situation = stated("situation")
        if system := self._system_names(built):
            # What the system says later was unknown to the earlier turns, so it is no part of the situation.
            prompts = [one.turn.text for one in takewhile(lambda one: one.name in system, built)]
            situation = "\n\n".join(filter(None, [situation, *prompts]))
            if later := [one.turn.text for one in built[len(prompts) :] if one.name in system]:
                rest["system"] = later
            built = [one for one in built if one.name not in system]
        turns, corpus = tuple(one.turn for one in built), stated("corpus") or "mixedfs"
        profile = tuple(values.profile(fields.get("profile")))
        id_ = stated("id") or self.job.numbered(content_id(corpus, (profile, turns)))
        if system:
            self.job.odd("a system prompt or notice, which is kept outside the turns", id_)
        if any(field in one.rest for one in built for field in _ACT_FIELDS):
            self.job.odd(
                "a turn with a topic, attributes or a goal but no type, which is left unlabelled", id_
            )
        return Dialogue(
            id=id_,
            corpus=corpus,
            language=stated("language") or language_of(turn.text for turn in turns),
            split=split_named(split) if split else None,
            situation=situation or None,
            user_id=stated("user_id") or None,
            profile=profile,
            bot_profile=tuple(values.profile(fields.get("bot_profile"))),
            knowledge=background,
            turns=turns,
            extra=extra(rest, "turns", [one.rest for one in built]),
        )
