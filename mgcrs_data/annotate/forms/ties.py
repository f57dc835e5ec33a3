"""The form of an adjudication. It states what is agreed, and offers the versions of what is not."""

from collections.abc import Iterator, Sequence

from mgcrs_data.annotate.fields import common_part, fields_of
from mgcrs_data.annotate.forms import acts, display
from mgcrs_data.annotate.forms.results import Control, Results
from mgcrs_data.annotate.forms.wording import words
from mgcrs_data.annotate.ledger_schema import Answer, Item, Language
from mgcrs_data.corpus import Act

RULING, OWN = "ruling", "own"


def notice(versions: Sequence[Answer], language: Language) -> str:
    """What stands between the item and the controls. It does not say who gave which answer."""
    said = words(language)
    if not versions[0].acts:
        scores = ([said[f"{name}_{n}"] for name, n in answer.scores.items()] for answer in versions)
        lines = [(", ".join(own), answer.comment) for own, answer in zip(scores, versions, strict=True)]
        return display.notice(said["disputed"], lines)
    common = common_part(versions)
    open_fields = {"type", "topic"}.intersection(_disputed(versions))
    settled = [field for field, value in fields_of(common).items() if value and field not in open_fields]
    agreed = _told(common, settled, said)
    return display.notice(said["disputed"], [(said["agreed"], agreed)] if agreed else [])


def task_data(item: Item, language: Language) -> dict[str, object]:
    said, disputed = words(language), _disputed(item.versions)
    offered = {id_: _told(answer, disputed, said) for id_, answer in _versions(item).items()}
    return {"rulings": [*acts.choices(offered, "123456789"), *acts.choices({OWN: said["own"]}, "0")]}


def write(item: Item) -> Iterator[Control]:
    """What is agreed, from which an adjudicator starts who takes none of the versions."""
    disputed = _disputed(item.versions)
    blank = {"type1": "type", "topic1": "topic", "other_topic1": "topic"}
    for control in acts.write(item, common_part(item.versions)):
        if blank.get(str(control["from_name"])) not in disputed:
            yield control


def read(item: Item, results: Results) -> Answer:
    versions = _versions(item)
    return versions.get(results.choice(RULING, [*versions, OWN]) or OWN) or acts.read(item, results)


def _versions(item: Item) -> dict[str, Answer]:
    return {f"v{number}": answer for number, answer in enumerate(item.versions)}


def _disputed(versions: Sequence[Answer]) -> list[str]:
    first, *others = map(fields_of, versions)
    return [field for field, value in first.items() if any(other[field] != value for other in others)]


def _told(answer: Answer, fields: Sequence[str], said: dict[str, str]) -> str:
    def act(one: Act) -> str:
        return " · ".join(filter(None, [said[one.type], one.topic, ", ".join(one.attributes)]))

    main, *further = answer.acts
    told = {
        "type": (said["type1"], said[main.type]),
        "topic": (said["topic"], main.topic),
        "attributes": (said["attributes"], ", ".join(main.attributes)),
        "further_acts": (said["further_acts"], "; ".join(map(act, further))),
        "profile": (said["profile"], "; ".join(f"{entry.key}: {entry.value}" for entry in answer.profile)),
    }
    return " | ".join(f"{told[field][0]}: {told[field][1] or said['none']}" for field in fields)
