"""From the fields that all three forms share to turns and dialogues."""

from collections.abc import Sequence
from typing import NamedTuple

from mgcrs_data.corpus.identity import content_id
from mgcrs_data.corpus.model import TYPES, Act, Dialogue, DialogueType, Provenance, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.formats.job import Job, split_named
from mgcrs_data.formats.mixedfs import values
from mgcrs_data.formats.mixedfs.vocabulary import Vocabulary
from mgcrs_data.formats.records import Record, checked, extra, language_of

_ACT_FIELDS = ("topic", "attributes", "goal")


class BuiltTurn(NamedTuple):
    turn: Turn
    rest: Record
    """The fields that have no place in the turn."""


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
        turns = []
        for number, turn in enumerate(fields["turns"]):
            try:
                turns.append(
                    self.turn(*self.vocabulary.sort(checked(turn, dict), self.vocabulary.turn_fields))
                )
            except DataError as error:
                raise DataError(f"turn {number}: {error}") from error
        return self.dialogue(fields, rest, turns)

    def turn(self, fields: Record, rest: Record) -> BuiltTurn:
        for required in ("speaker", "text"):
            if fields.get(required) is None:
                raise DataError(
                    f"it has no {required}; if that has another name, use --field {required}=NAME"
                )
        name = values.text(fields["speaker"], "the speaker")
        if not (speaker := self.vocabulary.speaker(name)):
            advice = "; --label NAME=user or NAME=bot says which it is" if name.strip() else ""
            raise DataError(f"the speaker {name[:40]!r} is neither the user nor the bot{advice}")
        acts = self._acts(fields)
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
        text = values.text(fields["text"], "the text")
        return BuiltTurn(Turn(speaker, text, None, tuple(acts), items, knowledge or (), updates), rest)

    def _acts(self, fields: Record) -> list[Act]:
        types = self._types(fields.get("type"))
        if not types:
            return []
        given = fields.get("topic")
        topics = [
            values.text(t, "the topic").strip() for t in (given if isinstance(given, list) else [given])
        ]
        attributes = values.attributes(fields.get("attributes"))
        goal = values.text(fields.get("goal"), "the goal").strip() or None
        provenance: Provenance = "source"
        if stated := values.text(fields.get("provenance"), "the provenance").strip().lower():
            provenance = checked({"type": "qa", "provenance": stated}, Act).provenance
        return [
            Act(type_, t or None, attributes, goal, provenance) for type_ in types for t in topics or [""]
        ]

    def _types(self, value: object) -> list[DialogueType]:
        if isinstance(value, str) and (type_ := self.vocabulary.type(value)):
            return [type_]
        types = []
        for name in values.listed(value, values.LIST_SEPARATORS):
            if not (type_ := self.vocabulary.type(values.text(name, "the type"))):
                raise DataError(
                    f"the type {str(name)[:40]!r} is none of {', '.join(TYPES)}; "
                    "--label NAME=TYPE says which it is"
                )
            types.append(type_)
        return types

    def dialogue(self, fields: Record, rest: Record, built: Sequence[BuiltTurn]) -> Dialogue:
        def stated(field: str) -> str:
            return values.text(fields.get(field), field).strip()

        if (split := stated("split")) and not split_named(split):
            raise DataError(f"the split {split[:40]!r} is not train, dev or test")
        if "knowledge" in rest and (background := values.triples(rest["knowledge"])) is not None:
            del rest["knowledge"]
        else:
            background = ()
        turns, corpus = tuple(turn for turn, _ in built), stated("corpus") or "mixedfs"
        profile = tuple(values.profile(fields.get("profile")))
        id_ = stated("id") or self.job.numbered(content_id(corpus, (profile, turns)))
        if any(field in others for _, others in built for field in _ACT_FIELDS):
            self.job.odd(
                "a turn with a topic, attributes or a goal but no type, which is left unlabelled", id_
            )
        return Dialogue(
            id=id_,
            corpus=corpus,
            language=stated("language") or language_of(turn.text for turn in turns),
            split=split_named(split) if split else None,
            situation=stated("situation") or None,
            user_id=stated("user_id") or None,
            profile=profile,
            bot_profile=tuple(values.profile(fields.get("bot_profile"))),
            knowledge=background,
            turns=turns,
            extra=extra(rest, "turns", [others for _, others in built]),
        )
