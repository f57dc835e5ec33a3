"""The forms that annotators fill in: what goes to Label Studio, and reading what comes back."""

from mgcrs_data.annotate.forms import acts, scales
from mgcrs_data.annotate.forms.results import InvalidError, Results
from mgcrs_data.annotate.forms.wording import SCALES, config, guidelines, words
from mgcrs_data.annotate.records import Answer, FormName, Item, Language

__all__ = ["SCALES", "InvalidError", "config", "guidelines", "read", "result_of", "task_data", "words"]


def task_data(form: FormName, item: Item, language: Language) -> dict[str, object]:
    """The variables of the form's config."""
    return {"key": item.key, "text": item.html} | (acts.choices(item, language) if form == "acts" else {})


def result_of(form: FormName, item: Item, answer: Answer) -> list[dict[str, object]]:
    """An answer as Label Studio holds it."""
    return list(acts.write(item, answer) if form == "acts" else scales.write(answer))


def read(form: FormName, item: Item, result: object) -> Answer:
    """The answer in Label Studio's result. The server checks nothing, so this may raise `InvalidError`."""
    return acts.read(item, Results(result)) if form == "acts" else scales.read(form, Results(result))
