"""An answer as the values on which people can agree or differ."""

from collections.abc import Hashable, Mapping, Sequence

from msgspec.structs import replace

from mgcrs_data.annotate.ledger_schema import Answer


def fields_of(answer: Answer) -> dict[str, Hashable]:
    """Order does not count among attributes, further acts or profile entries, and a comment not at all."""
    if not answer.acts:
        return dict(answer.scores)
    main, *further = answer.acts
    return {
        "type": main.type,
        "topic": main.topic,
        "attributes": frozenset(main.attributes),
        "further_acts": frozenset((act.type, act.topic, frozenset(act.attributes)) for act in further),
        "profile": frozenset((entry.key, entry.value) for entry in answer.profile),
    }


def by_field(ballots: Sequence[Mapping[str, Answer]]) -> dict[str, list[dict[str, Hashable]]]:
    """For each field, the value that each person gave it in each item."""
    values = [{name: fields_of(answer) for name, answer in ballot.items()} for ballot in ballots]
    fields = next(iter(values[0].values()))
    return {field: [{name: own[field] for name, own in one.items()} for one in values] for field in fields}


def common_part(answers: Sequence[Answer]) -> Answer:
    """The first answer, with only the attributes, further acts and profile entries that all of them have."""
    (main, *further), others = answers[0].acts, answers[1:]
    attributes = tuple(n for n in main.attributes if all(n in other.acts[0].attributes for other in others))
    shared = (act for act in further if all(act in other.acts[1:] for other in others))
    profile = tuple(entry for entry in answers[0].profile if all(entry in other.profile for other in others))
    return Answer((replace(main, attributes=attributes), *shared), profile)


def spelled(value: object) -> str:
    """A field's value, for a report."""
    match value:
        case frozenset():
            return ", ".join(sorted(map(spelled, value))) or "(none)"
        case tuple():
            return " · ".join(spelled(part) for part in value if part)
    return "(none)" if value is None else str(value)
