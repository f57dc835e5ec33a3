"""`encoder`: a BERT that classifies goals and ranks topics and items. The UniMIND paper's baselines."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Literal

import torch
from torch import Tensor, nn
from transformers import AutoModel

from mgcrs_data.models.base import by_key
from mgcrs_data.models.neural.backbones import Backbone
from mgcrs_data.models.neural.decoding import best, in_batches
from mgcrs_data.models.neural.networks import RowNetwork
from mgcrs_data.models.neural.rows import Batch, Row, as_ids
from mgcrs_data.models.neural.spelling import Token
from mgcrs_data.models.neural.vocabulary import Vocabulary
from mgcrs_data.models.papers.base import PaperModel, PaperSettings
from mgcrs_data.models.papers.passages import Passage, Segment, listed, profile_of, utterance_of
from mgcrs_data.tasks import Example, Output, Sample, TopicChoice, get_task, goals_of, outputs, topics_of

_TASKS: tuple[str, ...] = ("goal", "topic", "item")
_BETWEEN_GOALS, _NO_TOPIC = "\n", ""


class EncoderSettings(PaperSettings, frozen=True, kw_only=True):
    inputs: Literal["conversation", "topics", "profile", "all"] = "all"


class LabelScorer(RowNetwork):
    """Scores a label by its embedding times the source's, in a softmax over the labels of its task."""

    def __init__(self, backbone: Backbone) -> None:
        backbone.require_bert("encoder")
        super().__init__(backbone.load(AutoModel))
        self.backbone.pooler = None
        self.head = nn.Linear(backbone.config.hidden_size, backbone.config.hidden_size)
        self.first = 0

    def grow(self, vocabulary: Vocabulary) -> None:
        super().grow(vocabulary)
        self.first = vocabulary.first_added
        kinds = [_TASKS.index(token.kind) if token.kind in _TASKS else -1 for token in vocabulary.added]
        self.kinds = nn.Buffer(torch.tensor(kinds), persistent=False)

    def scores(self, batch: Batch) -> Tensor:
        """A column per added token."""
        states = self.backbone(input_ids=batch.source, attention_mask=batch.source_mask).last_hidden_state
        labels = self.backbone.get_input_embeddings().weight[self.first :]
        return nn.functional.linear(self.head(states[:, 0]), labels).float()

    def losses(self, batch: Batch) -> Tensor:
        right = torch.where(batch.target_mask, batch.target, batch.target[:, :1]) - self.first
        rivals = self.kinds == self.kinds[right[:, :1]]
        scores = self.scores(batch).masked_fill(~rivals, -torch.inf).log_softmax(-1)
        return -(scores.gather(1, right) * batch.target_mask).sum(1) / batch.target_mask.sum(1)


class Encoder(PaperModel[LabelScorer]):
    tasks = _TASKS
    settings_type = EncoderSettings
    settings: EncoderSettings

    def _network(self) -> LabelScorer:
        return LabelScorer(self.backbone)

    def _read(self, example: Example) -> Row:
        inputs, history = self.settings.inputs, []
        reads_goals = inputs == "all" and get_task(example.task).output is outputs.GOALS
        for turn in example.history:
            history += listed("goal", goals_of(turn.acts)) if reads_goals else []
            history += listed("topic", topics_of(turn.acts)) if inputs in ("topics", "all") else []
            history += [utterance_of(turn)] if inputs in ("conversation", "all") else []
        given = listed("goal", example.goals) + listed("topic", example.topics) if inputs == "all" else []
        profile = profile_of(example) if inputs in ("profile", "all") else []
        passage = Passage(profile, history, (), [*given, Segment(example.task)])
        return Row(as_ids([id_ for id_, _ in self._source(example, passage)]))

    def _row(self, sample: Sample) -> Row:
        """A turn's goals together are one class, and so is having no topic."""
        task, answer = sample.example.task, sample.answer
        labels = {
            "goal": [(goals := _BETWEEN_GOALS.join(goals_of(answer.acts)), goals)],
            "topic": [(topic, topic) for topic in topics_of(answer.acts) or [_NO_TOPIC]],
            "item": [(item.id, item.name) for item in answer.items],
        }.get(task, [])
        ids = (self.vocabulary.find(Token(task, key), name) for key, name in labels)
        return Row(self._read(sample.example).source, as_ids([id_ for id_ in ids if id_ is not None]))

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        return by_key(examples, attrgetter("task"), self._answer)

    def _answer(self, task: str, examples: list[Example]) -> list[Output]:
        labels = self.vocabulary.ids_of(task)
        columns = [id_ - self.vocabulary.first_added for id_ in labels]
        ranked = in_batches(
            self.network,
            [self._read(example) for example in examples],
            self.settings.predict_batch_size,
            "ranking",
            lambda batch: best(self.network.scores(batch)[:, columns], labels),
        )
        return [_output(task, tuple(self.vocabulary.token(id_).key for id_ in ids)) for ids in ranked]


def _output(task: str, ranked: tuple[str, ...]) -> Output:
    if get_task(task).output is outputs.GOALS:
        return tuple(ranked[0].split(_BETWEEN_GOALS)) if ranked else ()
    if get_task(task).output is outputs.TOPICS:
        return TopicChoice(tuple(filter(None, ranked[:1])), tuple(filter(None, ranked)))
    return ranked
