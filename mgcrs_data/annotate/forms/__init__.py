"""The forms that annotators fill in: what goes to Label Studio, and reading what comes back."""

from contextlib import suppress

import msgspec

from mgcrs_data.annotate.forms import acts, display, scales, ties
from mgcrs_data.annotate.forms.results import Control, InvalidError, Results, chosen
from mgcrs_data.annotate.forms.wording import SCALES, config, guidelines, words
from mgcrs_data.annotate.ledger_schema import Answer, Entry, FormName, Item, Round

__all__ = [
    "EXCERPT",
    "INTERNAL",
    "SCALES",
    "SUGGESTIONS",
    "InvalidError",
    "config",
    "guidelines",
    "read",
    "result_of",
    "showed_agreement",
    "task",
    "ties",
    "words",
]

# A project shows the predictions of one model version.
SUGGESTIONS = "suggestion"
# Of a task's data, the project's table shows the first and none of the others.
EXCERPT = "item"
INTERNAL = ("text", "key", "batch", *acts.DATA_KEYS, "rulings", "returns")


def task(round: Round, item: Item, assignee: str, invalid: Entry | None = None) -> dict[str, object]:
    """All that a server gets of an item. With `invalid`, the task returns that annotation to its author."""
    data: dict[str, object] = {
        EXCERPT: display.excerpt(item.html),
        "text": item.html,
        "key": item.key,
        "batch": round.batch(assignee),
    }
    result = result_of(round.form, item, item.suggestion) if item.suggestion else []
    if round.form == "acts":
        data |= acts.task_data(item, round.language)
        if round.adjudication:
            data |= ties.task_data(item, round.language)
            result = list(ties.write(item))
    if invalid:
        notice = display.notice(words(round.language)["returned"], [("", invalid.problem)])
        data |= {"text": item.html + notice, "returns": invalid.id, "follows": ""}
        result = _filled_in(round, item, invalid) or result
    # No score and no model's name: neither should sway the annotator.
    predictions = [{"model_version": SUGGESTIONS, "result": result}]
    return {"data": data, "predictions": predictions} if result else {"data": data}


def result_of(form: FormName, item: Item, answer: Answer) -> list[Control]:
    """An answer as Label Studio holds it."""
    return list(acts.write(item, answer) if form == "acts" else scales.write(answer))


def read(form: FormName, item: Item, result: object) -> Answer:
    """The answer in Label Studio's result. The server checks nothing, so this may raise `InvalidError`."""
    if form != "acts":
        return scales.read(form, Results(result))
    return ties.read(item, Results(result)) if item.versions else acts.read(item, Results(result))


def showed_agreement(ruling: Entry) -> bool:
    """Whether an adjudicator's form held what was agreed. Those of format 1 open empty."""
    return ties.RULING in Results(msgspec.json.decode(ruling.result))


def _filled_in(round: Round, item: Item, invalid: Entry) -> list[Control]:
    with suppress(InvalidError):
        if round.form == "acts":
            unfolded = [chosen(ties.RULING, [ties.OWN])] if round.adjudication else []
            return [*unfolded, *acts.filled_in(item, Results(msgspec.json.decode(invalid.result)))]
    return []
