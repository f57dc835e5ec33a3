"""The generator `reranker`: retrieved and decoded candidates, chosen by their expected F1."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from msgspec import Struct
from safetensors.torch import load_model, save_model

from mgcrs_data.models.base import Count, Hardware, Training
from mgcrs_data.models.neural.hardware import current_hardware
from mgcrs_data.models.neural.settings import NeuralSettings, Rate
from mgcrs_data.models.neural.trainer import Stage, train
from mgcrs_data.models.nlg.fact_check import FactCheck, FactCheckSettings
from mgcrs_data.models.nlg.mbr import Bag, CountedToken, bag, best_expected_f1
from mgcrs_data.models.nlg.reply_features import ReplyFeatures
from mgcrs_data.models.nlg.reply_index import Match, ReplyIndex, reply_samples
from mgcrs_data.models.nlg.token_scorer import Case, TokenScorer, collate
from mgcrs_data.models.parts import Generator
from mgcrs_data.models.reply_templates import fill
from mgcrs_data.models.slots import spoken
from mgcrs_data.tasks import Example, Sample

_MOST_CASES, _MOST_EPOCHS, _BATCH = 4000, 20, 16
_WEIGHTS = "scorer.safetensors"
_BRACKETS = ("『』", "《》", "“”", "「」", "【】", "[]", "()", "（）")
_STUTTER = re.compile(r"([^\W\d]{3,})\s?\1|([^\W\d])\2\2|[，。！？,][，。,]")


class RerankerSettings(FactCheckSettings, frozen=True, kw_only=True):
    neighbours: Count = 48
    fewest_candidates: Count = 3  # With fewer, a plain statement of the fact competes too.
    scorer_steps: Count = 1000
    scorer_learning_rate: Rate = 1e-3


class _State(Struct):
    index: ReplyIndex
    features: ReplyFeatures
    fact_check: FactCheck


class Reranker(Generator):
    settings_type, state_type = RerankerSettings, _State
    settings: RerankerSettings
    state: _State
    scorer: TokenScorer

    def fit(self, training: Training) -> None:
        settings, seed = self.settings, self.context.seed
        samples = reply_samples(training, self.context)
        fact_check = FactCheck.fit(samples, settings.stated_share)
        self.state = _State(ReplyIndex.fit(samples), ReplyFeatures.fit(samples), fact_check)
        torch.manual_seed(seed)
        self.scorer, cases = TokenScorer(), self._cases(samples)
        epochs = min(_MOST_EPOCHS, settings.scorer_steps * _BATCH // max(len(cases), 1))
        steps = NeuralSettings(batch_size=_BATCH, learning_rate=settings.scorer_learning_rate)
        train(
            self.scorer,
            Stage("token scorer", cases * epochs, [], collate, 1),
            steps,
            seed,
            training.checkpoints,
        )
        self.scorer.cpu().eval()

    def _cases(self, samples: Sequence[Sample]) -> list[Case]:
        """Each training reply is predicted from the other dialogues, as a new one will be."""
        own: defaultdict[str, Counter[CountedToken]] = defaultdict(Counter)
        for sample in samples:
            own[sample.example.dialogue].update(bag(sample.answer.text))
        drawn = random.Random(self.context.seed).sample(samples, min(len(samples), _MOST_CASES))
        examples = [sample.example for sample in drawn]
        found = self.state.index.search(examples, self.settings.neighbours, exclude_same_dialogue=True)
        return [
            Case(self.state.features.extract(s.example, matches, own[s.example.dialogue]), bag(s.answer.text))
            for s, matches in zip(drawn, found, strict=True)
            if matches
        ]

    @torch.no_grad()
    def generate(self, examples: Sequence[Example]) -> list[str]:
        examples = list(map(spoken, examples))
        decoded, share = self.network.replies(examples)
        nearest = self.state.index.search(examples, self.settings.neighbours)
        return [self._choose(*turn, share) for turn in zip(examples, nearest, decoded, strict=True)]

    def _choose(
        self, example: Example, matches: list[Match], decoded: list[str], network_share: float
    ) -> str:
        expected: defaultdict[CountedToken, float] = defaultdict(float)
        share = network_share if matches and decoded else float(bool(decoded))
        if matches:
            features = self.state.features.extract(example, matches, Counter())
            probabilities = self.scorer.logits(collate([Case(features)]))[0].sigmoid() * (1 - share)
            expected.update(zip(features.tokens, probabilities.tolist(), strict=True))
        for token in (token for text in decoded for token in bag(text)):
            expected[token] += share / len(decoded)
        faithful = self.state.fact_check.judge(example, self.context.entities)
        offered = [*(match.text for match in matches if match.sound), *filter(well_formed, decoded)]
        candidates = list(filter(faithful, dict.fromkeys(offered)))
        if example.knowledge and len(candidates) < self.settings.fewest_candidates:
            candidates.append(fill("offer" if example.items else "answer", example, self.context.entities))
        return best_expected_f1(candidates, expected)

    def hardware(self) -> Hardware:
        return current_hardware()

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_model(self.scorer, str(folder / _WEIGHTS))

    def restore(self, folder: Path) -> None:
        super().restore(folder)
        self.scorer = TokenScorer().eval()
        load_model(self.scorer, folder / _WEIGHTS)


def well_formed(text: str) -> bool:
    """Of a decoded reply: its brackets are closed, and it says nothing twice."""
    if _STUTTER.search(text) or any(text.count(pair[0]) != text.count(pair[1]) for pair in _BRACKETS):
        return False
    clauses = [bag(clause) for clause in re.split(r"[，。！？~～；,!?;]|\.\s", text) if clause.strip()]
    return not any(_echoes(one, other) for index, one in enumerate(clauses) for other in clauses[:index])


def _echoes(one: Bag, other: Bag) -> bool:
    return len(one & other) > 0.6 * min(len(one), len(other))
