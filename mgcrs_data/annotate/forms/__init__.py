"""The forms that annotators fill in: what goes to Label Studio, and reading what comes back."""

from mgcrs_data.annotate.forms import acts, scales
from mgcrs_data.annotate.forms.results import InvalidError, Results
from mgcrs_data.annotate.forms.wording import SCALES, config, guidelines, words
from mgcrs_data.annotate.records import Answer, FormName, Item, Round

__all__ = [
    "SCALES",
    "SUGGESTIONS",
    "InvalidError",
    "config",
    "guidelines",
    "read",
    "result_of",
    "task",
    "words",
]

# A project shows the predictions of one model version.
SUGGESTIONS = "suggestion"


def task(round: Round, item: Item, assignee: str) -> dict[str, object]:
    """All that a server gets of an item."""
    data = {"text": item.html, "key": item.key, "batch": round.batch(assignee)}
    sent: dict[str, object] = {
        "data": data | (acts.choices(item, round.language) if round.form == "acts" else {})
    }
    if item.suggestion:
        # No score and no model's name: neither should sway the annotator.
        result = result_of(round.form, item, item.suggestion)
        sent["predictions"] = [{"model_version": SUGGESTIONS, "result": result}]
    return sent


def result_of(form: FormName, item: Item, answer: Answer) -> list[dict[str, object]]:
    """An answer as Label Studio holds it."""
    return list(acts.write(item, answer) if form == "acts" else scales.write(answer))


def read(form: FormName, item: Item, result: object) -> Answer:
    """The answer in Label Studio's result. The server checks nothing, so this may raise `InvalidError`."""
    return acts.read(item, Results(result)) if form == "acts" else scales.read(form, Results(result))
