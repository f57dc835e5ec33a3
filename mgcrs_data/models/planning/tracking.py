"""Dialogue state tracking: under `--history text`, the model labels the earlier turns itself."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item, Turn
from mgcrs_data.corpus.model import Speaker
from mgcrs_data.models.base import CPU, Context, Hardware, Model, Training
from mgcrs_data.models.planning.cues import Beliefs, CueReader
from mgcrs_data.models.planning.planner import (
    MOST_RANKED_TURNS,
    choose_topics,
    drawn_materials,
    held_out_habits,
    likeliest_steps,
    topicless_goals,
)
from mgcrs_data.models.planning.topics import NO_TOPIC, Habits, topic_candidates
from mgcrs_data.models.recommending.shelf import shelf_of
from mgcrs_data.models.sparse import Features, Ranker
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import Example, Material, Sample, goals_of, topics_of

_FILE = "tracker.msgpack"
_SPEAKERS: tuple[Speaker, ...] = ("user", "bot")


class ActTracker(Struct):
    """Gives each turn the acts and items that its own text and the turns before it show."""

    classifiers: dict[Speaker, CueReader]  # They read no labels, so no error carries over.
    topics: Ranker
    habits: Habits
    topicless_goals: list[str]

    @classmethod
    def fit(cls, training: Training, context: Context) -> tuple[ActTracker, dict[str, ActTracker]]:
        """The tracker, and for each training dialogue one that has not seen it."""
        groups = [
            [
                Sample(replace(s.example, history=s.labelled.history, utterance=s.answer.text), s.answer)
                for s in group
            ]
            for material in drawn_materials(training, context.seed)
            for group in material.by_dialogue("nlu", "dap")
        ]
        samples, habits = [sample for group in groups for sample in group], held_out_habits(groups)
        fits, candidates, right = {}, [], []
        for speaker in _SPEAKERS:
            own = [sample for sample in samples if sample.answer.speaker == speaker]
            fits[speaker] = fit = CueReader.fit(own, "text", folds=3)
            for sample, beliefs in list(zip(own, fit.beliefs, strict=True))[
                :: len(own) // MOST_RANKED_TURNS + 1
            ]:
                example, acts = sample.example, sample.answer.acts
                candidates.append(
                    _topic_candidates(example, acts, beliefs, habits[example.dialogue], context)
                )
                right.append(topics_of(acts) or (NO_TOPIC,))
        tracker = cls(
            {speaker: fit.reader for speaker, fit in fits.items()},
            Ranker.fit(candidates, right),
            Habits.fit(samples),
            topicless_goals(samples),
        )
        return tracker, {
            dialogue: replace(
                tracker,
                classifiers={
                    speaker: fit.held_out.get(dialogue, fit.reader) for speaker, fit in fits.items()
                },
                habits=unseen,
            )
            for dialogue, unseen in habits.items()
        }

    def label(self, example: Example, context: Context) -> tuple[Turn, ...]:
        """The example's history with predicted labels. No turn's depend on a later turn."""
        turns = example.history
        start = replace(example, utterance=None, goals=(), topics=(), acts=(), items=(), knowledge=())
        heard = [
            replace(start, turn=n, history=turns[:n], utterance=turn.text) for n, turn in enumerate(turns)
        ]
        read = {
            speaker: iter(classifier.read([e for e in heard if turns[e.turn].speaker == speaker]))
            for speaker, classifier in self.classifiers.items()
        }
        labelled: tuple[Turn, ...] = ()
        for turn, one in zip(turns, heard, strict=True):
            one, beliefs = replace(one, history=labelled), next(read[turn.speaker])
            acts = self._acts(one, beliefs, context)
            offers = turn.speaker == "bot" and beliefs.get(("offer", ()), 0) > 0.5
            labelled += (
                Turn(turn.speaker, turn.text, None, acts, _offer(one, acts, context) if offers else ()),
            )
        return labelled

    def _acts(self, example: Example, beliefs: Beliefs, context: Context) -> tuple[Act, ...]:
        steps, _ = likeliest_steps(beliefs)
        (scores,) = self.topics.rank([_topic_candidates(example, steps, beliefs, self.habits, context)])
        topic = next(iter(choose_topics(scores).chosen), None)
        names = tuple(labels[0] for (kind, labels), p in beliefs.items() if kind == "attribute" and p > 0.4)
        return tuple(
            Act(
                act.type,
                None if act.goal_or_type in self.topicless_goals else topic,
                names,
                act.goal,
                "model",
            )
            for act in steps
        )


def _topic_candidates(
    example: Example, acts: tuple[Act, ...], beliefs: Beliefs, habits: Habits, context: Context
) -> dict[str, Features]:
    titles = [item.title for item in shelf_of(context).named_in(example.utterance or "")]
    return topic_candidates(example, "+".join(goals_of(acts)), beliefs, habits, context, titles)


def _offer(example: Example, acts: tuple[Act, ...], context: Context) -> tuple[Item, ...]:
    """The item that an offer names: its topic, or else the longest new title of the catalogue."""
    earlier = {item for turn in example.history for item in turn.items}
    named = [item for item in shelf_of(context).named_in(example.utterance or "") if item not in earlier]
    return (max(named, key=lambda item: (item.title == acts[0].topic, len(item.title))),) if named else ()


class TrackingModel(Model):
    """A model whose parts want labelled histories. Under `--history text` they get the tracker's labels."""

    _tracker: ActTracker | None = None

    def tracked_training(self, training: Training) -> Training:
        """Fit the tracker. The samples that come back have its errors in them, as those at test will."""
        if self.context.history == "gold":
            return training
        tracker, held_out = ActTracker.fit(training, self.context)
        self._tracker = tracker

        def tracked(material: Material) -> Material:
            known: dict[str, tuple[Turn, ...]] = {}

            def edit(group: list[Sample]) -> list[Sample]:
                last = group[-1].example
                if len(known.get(last.dialogue, ())) < len(last.history):
                    known[last.dialogue] = held_out.get(last.dialogue, tracker).label(last, self.context)
                turns = known.get(last.dialogue, ())
                return [replace(s, example=_with_start_of(turns, s.example)) for s in group]

            return material.edited(edit)

        return training.mapped(tracked)

    def tracked(self, examples: Sequence[Example]) -> list[Example]:
        """The examples with labelled histories. Those of one dialogue share the work."""
        if self._tracker is None:
            return list(examples)
        labelled = list(examples)
        for indices in shared_histories(examples):
            turns = self._tracker.label(examples[indices[0]], self.context)
            for index in indices:
                labelled[index] = _with_start_of(turns, examples[index])
        return labelled

    def hardware(self) -> Hardware:
        return CPU

    def save(self, folder: Path) -> None:
        if self._tracker is not None:
            write_state(folder / _FILE, self._tracker)

    def restore(self, folder: Path) -> None:
        if (folder / _FILE).exists():
            self._tracker = read_state(folder / _FILE, ActTracker)


def shared_histories(examples: Sequence[Example]) -> Iterator[list[int]]:
    """The indices of examples whose histories start that of the first among them."""
    groups: dict[object, list[list[int]]] = {}
    for index in sorted(range(len(examples)), key=lambda index: -len(examples[index].history)):
        example = examples[index]
        alike = groups.setdefault((example.dialogue, example.situation, example.profile), [])
        starts = (g for g in alike if examples[g[0]].history[: len(example.history)] == example.history)
        if (group := next(starts, None)) is None:
            alike.append(group := [])
        group.append(index)
    return (group for alike in groups.values() for group in alike)


def _with_start_of(turns: tuple[Turn, ...], example: Example) -> Example:
    return replace(example, history=turns[: len(example.history)])
