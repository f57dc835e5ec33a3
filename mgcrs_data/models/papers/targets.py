"""Each task's answer as tokens, and back."""

from collections.abc import Sequence

from mgcrs_data.corpus import Act
from mgcrs_data.models.neural.spelling import Token
from mgcrs_data.models.neural.vocabulary import Vocabulary
from mgcrs_data.models.papers.passages import Segment, act_segments, encoded, listed, phrases
from mgcrs_data.tasks import Example, Output, Sample, TopicChoice, get_task, goals_of, outputs, topics_of


def target_of(sample: Sample, vocabulary: Vocabulary) -> list[int]:
    answer, first = sample.answer, []
    match get_task(sample.example.task).output:
        case outputs.ACT:
            segments = list(act_segments(answer.acts[0], sample.example.language))
        case outputs.GOALS:
            segments = listed(None, goals_of(answer.acts))
        case outputs.TOPICS:
            segments = listed(None, topics_of(answer.acts))
        case outputs.RANKING:
            item = answer.items[0]
            first, segments = [vocabulary.find(Token("item", item.id), item.name)], [Segment(None, item.name)]
        case _:
            segments = [Segment(None, answer.text)]
    ids = [*first, *(id_ for id_, _ in encoded(segments, vocabulary)), vocabulary.end]
    return [id_ for id_ in ids if id_ is not None]


def output_of(example: Example, ids: Sequence[int], vocabulary: Vocabulary) -> Output:
    """None for an act whose type is none of the six."""
    segments = _segments(ids, vocabulary)
    values = tuple(dict.fromkeys(segment.text for segment in segments if segment.text))
    match get_task(example.task).output:
        case outputs.ACT:
            return _act(segments, example.language)
        case outputs.GOALS:
            return values
        case outputs.TOPICS:
            return TopicChoice(values, values)
        case _:
            return segments[0].text


def _segments(ids: Sequence[int], vocabulary: Vocabulary) -> list[Segment]:
    runs: list[tuple[str | None, list[int]]] = [(None, [])]
    for id_ in ids:
        if (token := vocabulary.token(id_)).kind == "mark":
            runs.append((token.key, []))
        else:
            runs[-1][1].append(id_)
    return [Segment(mark, vocabulary.decode(run)) for mark, run in runs]


def _act(segments: Sequence[Segment], language: str) -> Act | None:
    def after(mark: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(s.text for s in segments if s.mark == mark and s.text))

    types = {word: type_ for type_, word in phrases(language).types.items()}
    if segments[0].text not in types:
        return None
    topic, goal = (next(iter(after(mark)), None) for mark in ("topic", "goal"))
    return Act(types[segments[0].text], topic, after("attribute"), goal, "model")
