"""Words an act: the network and the training replies propose, and a learned expectation decides."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from mgcrs_data.models.neural.settings import NeuralSettings
from mgcrs_data.models.neural.trainer import Stage, train
from mgcrs_data.models.onepass.evidence import Witness
from mgcrs_data.models.onepass.expectation import Case, Expectation, collate
from mgcrs_data.models.wording.consensus import Token, bag
from mgcrs_data.models.wording.faithfulness import Faithfulness
from mgcrs_data.models.wording.fusion import fuse, well_formed
from mgcrs_data.models.wording.neighbours import Match, Neighbours
from mgcrs_data.models.wording.spoken import statement
from mgcrs_data.tasks import Example, Sample

_MOST_CASES, _STEPS, _MOST_ROUNDS = 4000, 1000, 20
_FEW = 3  # With fewer candidates, a plain statement of the fact competes too.
_TRAINING = NeuralSettings(batch_size=16, learning_rate=1e-3)


class Writer(Struct):
    """All that it has learned, but for the weights of its `Expectation`."""

    witness: Witness
    faithfulness: Faithfulness

    @classmethod
    def fit(cls, samples: Sequence[Sample]) -> Writer:
        return cls(Witness.fit(samples), Faithfulness.fit(samples))

    def teach(
        self,
        expectation: Expectation,
        samples: Sequence[Sample],
        neighbours: Neighbours,
        count: int,
        seed: int,
        checkpoints: Path | None,
    ) -> None:
        """Each training reply is foretold from the other dialogues, as a new one will be."""
        own: defaultdict[str, Counter[Token]] = defaultdict(Counter)
        for sample in samples:
            own[sample.example.dialogue].update(bag(sample.answer.text))
        drawn = random.Random(seed).sample(samples, min(len(samples), _MOST_CASES))
        found = neighbours.search([sample.example for sample in drawn], count, strangers=True)
        cases = [
            Case(self.witness.testify(s.example, matches, own[s.example.dialogue]), bag(s.answer.text))
            for s, matches in zip(drawn, found, strict=True)
            if matches
        ]
        rounds = min(_MOST_ROUNDS, _STEPS * _TRAINING.batch_size // max(len(cases), 1))
        stage = Stage("weighing replies", cases * rounds, [], collate, 1)
        train(expectation, stage, _TRAINING, seed, checkpoints)

    def write(
        self,
        expectation: Expectation,
        example: Example,
        matches: Sequence[Match],
        decoded: Sequence[str],
        network_share: float,
    ) -> str:
        expected: defaultdict[Token, float] = defaultdict(float)
        share = network_share if matches and decoded else float(bool(decoded))
        if matches:
            evidence = self.witness.testify(example, matches, Counter())
            probabilities = expectation.logits(collate([Case(evidence)]))[0].sigmoid() * (1 - share)
            expected.update(zip(evidence.tokens, probabilities.tolist(), strict=True))
        for token in (token for text in decoded for token in bag(text)):
            expected[token] += share / len(decoded)
        faithful = self.faithfulness.judge(example)
        offered = [*(match.text for match in matches if match.sound), *filter(well_formed, decoded)]
        candidates = list(filter(faithful, dict.fromkeys(offered)))
        if example.knowledge and len(candidates) < _FEW:
            candidates.append(statement(example))
        if not candidates:
            return next(iter([*decoded, *(match.text for match in matches)]), "")
        return fuse(candidates, expected, faithful, example)
