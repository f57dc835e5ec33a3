"""The papers' recipe in plain transformers: BART-base's shape, a sample per turn and task, float32.

Its weights are random, which changes no cost. Such a model would never stop, so each batch generates as
many tokens as its longest gold answer has, as a trained one would.
"""

import random
from collections.abc import Sequence
from typing import Any

import torch
import transformers

from mgcrs_data.corpus import Act
from mgcrs_data.tasks import Sample, goals_of, topics_of

_BATCH, _MAX_SOURCE, _MAX_TARGET = 8, 512, 100


def _spelled(acts: Sequence[Act]) -> str:
    return " ".join(" ".join([act.goal_or_type, act.topic or "", *act.attributes]) for act in acts)


def _source(sample: Sample) -> str:
    """The utterances so far, and what the task is given. Profiles and earlier acts would only add to it."""
    example = sample.example
    facts = [f"{triple.subject} {triple.relation} {triple.object}" for triple in example.knowledge]
    given = [example.utterance or "", *example.goals, *example.topics, _spelled(example.acts), *facts]
    return "[SEP]".join([*(turn.text for turn in example.history), *filter(None, given), example.task])


def _target(sample: Sample) -> str:
    turn = sample.answer
    targets = {
        "nlu": _spelled(turn.acts[:1]),
        "dap": _spelled(turn.acts[:1]),
        "goal": " ".join(goals_of(turn.acts)),
        "topic": " ".join(topics_of(turn.acts)),
        "item": "",  # One step ranks the items.
    }
    return targets.get(sample.example.task, turn.text)


class Peer:
    def __init__(self, tokenizer: str, device: torch.device) -> None:
        classes: Any = transformers
        self.tokenizer = classes.AutoTokenizer.from_pretrained(tokenizer, truncation_side="left")
        halves = {
            f"{half}_{key}": value
            for half in ("encoder", "decoder")
            for key, value in {"layers": 6, "attention_heads": 12, "ffn_dim": 3072}.items()
        }
        config = classes.BartConfig(vocab_size=len(self.tokenizer), d_model=768, **halves)
        self.network = classes.BartForConditionalGeneration(config).to(device)
        self.optimizer = torch.optim.AdamW(self.network.parameters(), 5e-5, fused=True)

    def _tokens(self, texts: list[str], most: int) -> Any:
        options = {"padding": True, "truncation": True, "return_token_type_ids": False}
        return self.tokenizer(texts, max_length=most, return_tensors="pt", **options).to(self.network.device)

    def _batches(self, samples: Sequence[Sample]) -> list[tuple[Any, Any]]:
        chunks = (samples[start : start + _BATCH] for start in range(0, len(samples), _BATCH))
        return [
            (
                self._tokens(list(map(_source, c)), _MAX_SOURCE),
                self._tokens(list(map(_target, c)), _MAX_TARGET),
            )
            for c in chunks
        ]

    def epoch(self, samples: Sequence[Sample]) -> None:
        self.network.train()
        for source, target in self._batches(random.Random(0).sample(samples, len(samples))):
            labels = target.input_ids.masked_fill(target.attention_mask == 0, -100)
            loss = self.network(**source, labels=labels).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
            loss.item()

    def predict(self, samples: Sequence[Sample]) -> None:
        """Greedily, one task after another."""
        self.network.eval()
        for source, target in self._batches(sorted(samples, key=lambda sample: sample.example.task)):
            steps = target.input_ids.shape[1] - 1
            self.network.generate(**source, min_new_tokens=steps, max_new_tokens=steps, num_beams=1).tolist()
