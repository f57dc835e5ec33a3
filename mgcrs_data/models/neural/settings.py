"""The settings that every neural model takes."""

from typing import Annotated

from msgspec import Meta

from mgcrs_data.models.base import Count, Settings, Size

Rate = Annotated[float, Meta(gt=0, le=1)]


class NeuralSettings(Settings, frozen=True, kw_only=True):
    backbone: str = ""  # A Hugging Face name or a folder. Empty: the default for the language.
    epochs: Count = 4
    batch_size: Size = 8
    accumulation: Size = 1  # Batches that each process adds up for one step.
    learning_rate: Rate = 1e-4
    patience: Size = 2  # Epochs without a lower dev loss before training stops.
    pretrain_epochs: Count = 1
    pretrain_dialogues: Size = 2000  # The most that are drawn from each pre-training corpus.
    checkpoint_seconds: Count = 300  # The most training that a kill can cost.
