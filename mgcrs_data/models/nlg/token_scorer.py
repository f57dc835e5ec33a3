"""A small network from a token's features to the probability that the reply has each token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from mgcrs_data.models.nlg.mbr import Bag
from mgcrs_data.models.nlg.reply_features import COMMON_TOKENS, PAIR_FEATURES, TOKEN_FEATURES, TokenFeatures

_HEADS, _WIDTH, _USUAL_LENGTH = 4, 48, 15
_DROPPED = 0.2  # The share of matches that training hides.


@dataclass(frozen=True)
class Case:
    found: TokenFeatures
    reply: Bag = frozenset()

    def __len__(self) -> int:
        return len(self.found.tokens)


class Cases(NamedTuple):
    pairs: Tensor
    real_pairs: Tensor
    has: Tensor
    features: Tensor
    common: Tensor
    truth: Tensor
    weights: Tensor


def collate(cases: Sequence[Case]) -> Cases:
    width = max(map(len, cases))
    rows = []
    for case in cases:
        found = case.found
        # A token adds more to the F1 of a short reply than to that of a long one.
        weights = torch.full([len(case)], 1 / (len(case.reply) + _USUAL_LENGTH))
        has = functional.pad(torch.from_numpy(found.has), (0, width - len(case)))
        truth = torch.tensor([token in case.reply for token in found.tokens], dtype=torch.float)
        pairs, features = torch.from_numpy(found.pairs), torch.from_numpy(found.features)
        common = torch.tensor(found.common, dtype=torch.long)
        rows.append((pairs, torch.ones(len(pairs), dtype=torch.bool), has, features, common, truth, weights))
    return Cases(*(pad_sequence(list(column), batch_first=True) for column in zip(*rows, strict=True)))


class TokenScorer(nn.Module):
    """Each head weighs the matches in its own way and takes their vote. Untrained, it gives the vote."""

    def __init__(self) -> None:
        super().__init__()
        likeness = 0.1 * torch.randn(PAIR_FEATURES, _HEADS)
        likeness[0] = torch.linspace(0.2, 1, _HEADS)
        self.likeness = nn.Parameter(likeness)
        self.common = nn.Parameter(torch.zeros(COMMON_TOKENS + 1, _WIDTH))
        self.first = nn.Linear(TOKEN_FEATURES + 2 * _HEADS + 2, _WIDTH)
        self.second = nn.Sequential(nn.SiLU(), nn.Linear(_WIDTH, _WIDTH), nn.SiLU())
        self.last = nn.Parameter(torch.zeros(_WIDTH))

    def logits(self, cases: Cases) -> Tensor:
        # Shares near 0 and 1 need float32.
        with torch.autocast(cases.pairs.device.type, enabled=False):
            real = functional.dropout(cases.real_pairs.float(), _DROPPED, self.training)
            weights = (3 * cases.pairs @ self.likeness).masked_fill(real[..., None] == 0, -1e4).softmax(1)
            votes = cases.has.mT @ weights
            odds = torch.logit(0.01 + 0.98 * votes.clamp(0, 1))
            length = votes.mean(2).sum(1).clamp(min=1).log() - 3
            focus = (weights.square().sum(1).mean(1) + 1e-3).log() + 2
            overall = torch.stack([length, focus], 1)[:, None].expand(-1, votes.shape[1], -1)
            hidden = self.first(torch.cat([cases.features, votes, odds / 3, overall], 2))
            hidden = self.second(hidden + 0.3 * functional.embedding(cases.common, self.common))
            logits: Tensor = hidden @ self.last + odds.mean(2)
            return logits

    def forward(self, cases: Cases) -> Tensor:
        losses = functional.binary_cross_entropy_with_logits(
            self.logits(cases), cases.truth, reduction="none"
        )
        return (losses * cases.weights).sum(1).mean()
