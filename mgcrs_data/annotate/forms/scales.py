"""The forms that ask for scores: ratings, coherence, quality and triples."""

from collections.abc import Iterator

from mgcrs_data.annotate.forms.results import Control, Results, chosen, typed
from mgcrs_data.annotate.forms.wording import SCALES
from mgcrs_data.annotate.ledger_schema import Answer, FormName


def write(answer: Answer) -> Iterator[Control]:
    yield from (chosen(name, [str(score)]) for name, score in answer.scores.items())
    if answer.comment:
        yield typed("comment", [answer.comment])


def read(form: FormName, results: Results) -> Answer:
    allowed = [str(score) for score in range(SCALES[form].best + 1)]
    scores = {name: int(results.required(name, allowed)) for name in SCALES[form].fields}
    return Answer(scores=scores, comment="\n".join(results.texts("comment")))
