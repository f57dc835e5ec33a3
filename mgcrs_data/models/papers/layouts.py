"""What each task's source holds. The caller adds its prompt."""

from collections.abc import Sequence

from mgcrs_data.corpus import Item, Triple
from mgcrs_data.models.papers.passages import (
    Passage,
    Segment,
    act_segments,
    facts_of,
    items_of,
    listed,
    profile_of,
    utterance_of,
)
from mgcrs_data.tasks import Example, get_task, goals_of, outputs, topics_of


def conversation(example: Example) -> list[Segment]:
    asked = [] if example.utterance is None else [Segment("user", example.utterance)]
    return [*map(utterance_of, example.history), *asked]


def act_passage(example: Example) -> Passage:
    """PLATO-prompt's section 3: the context and the previous act, or for `nlg` the act to be worded."""
    request, task = list[Segment](), get_task(example.task)
    type_ = example.acts[0].type if example.acts else None
    if task.output is outputs.ACT:
        # Whose act it is tells the two tasks apart, even with no prompt.
        request.append(Segment("bot" if task.speaker == "user" else "user"))
    for act in example.previous_acts[:1] if request else example.acts:
        request += act_segments(act, example.language, "plan" if task.is_given_acts else "act")
    situation = [Segment("situation", example.situation)] if example.situation else []
    return Passage(
        [*situation, *profile_of(example)],
        conversation(example),
        facts_of(example.knowledge, type_),
        request + items_of(example.items, type_),
    )


def planning_passage(example: Example) -> Passage:
    """UniMIND's section 4.2: X_G, X_T and X_R."""
    history, output = list[Segment](), get_task(example.task).output
    for turn in example.history:
        history += listed("goal", goals_of(turn.acts)) if output is outputs.GOALS else []
        history += listed("topic", topics_of(turn.acts)) if output is outputs.TOPICS else []
        history.append(utterance_of(turn))
    profile = [] if output is outputs.GOALS else profile_of(example)
    return Passage(profile, history, (), listed("goal", example.goals) + listed("topic", example.topics))


def reply_passage(example: Example, items: Sequence[Item] = (), facts: Sequence[Triple] = ()) -> Passage:
    """UniMIND's X_D, with the triples of section 5.4."""
    request = listed("goal", example.goals) + listed("topic", example.topics) + items_of(items)
    return Passage((), conversation(example), facts_of(facts), request)
