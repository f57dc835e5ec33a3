"""A BERT with two heads: one reads labels, the other generates or copies the next piece of a reply."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mgcrs_data.models.act_labels import EXCLUSIVE
from mgcrs_data.models.neural.onepass.attention import Cache, distance_bias
from mgcrs_data.models.neural.onepass.batching import (
    UNKNOWN,
    LayoutTensors,
    OutputVocabulary,
    Queries,
    SequenceBatch,
)
from mgcrs_data.models.neural.onepass.layout import Role
from mgcrs_data.models.neural.onepass.pieces import NEW_TOKENS

_POINTER_WIDTH, _CONTEXT = 128, 3
# Finite, so that a padded row gives no NaN in the gradient.
_NEVER = -1e4
# The share of tokens that training hides, or a few dialogues would be learned by heart.
TOKEN_DROPOUT = 0.1


class OnePassTransformer(nn.Module):
    def __init__(self, masked_lm: Any, outputs: OutputVocabulary) -> None:
        super().__init__()
        self.backbone = nn.ModuleDict(
            {"bert": masked_lm.bert, "transform": masked_lm.cls.predictions.transform}
        )
        self.config = masked_lm.config
        table = masked_lm.bert.get_input_embeddings().weight.requires_grad_(False)
        width = table.shape[1]
        self.specials = nn.Parameter(0.5 * table.std() * torch.randn(NEW_TOKENS, width))
        self.roles = nn.Parameter(torch.zeros(len(Role), width))

        self.label_head = nn.Parameter(torch.zeros(len(outputs.labels), 2 * width))
        exclusive = [[kind == label[0] for label in outputs.labels] for kind in EXCLUSIVE]
        self.exclusive = nn.Buffer(torch.tensor(exclusive, dtype=torch.bool), persistent=False)
        self.label_bias = nn.Parameter(-3.0 * ~self.exclusive.any(0))

        # Small weights start the output at the words' frequencies, not at BERT's echo of its input.
        words = torch.cat([table, self.specials.detach()])[[piece.id for piece in outputs.words]]
        self.word_head = nn.Parameter(0.25 * (words - words.mean(0)))
        counts = torch.tensor(outputs.counts, dtype=torch.float)
        self.word_bias = nn.Parameter((counts / counts.sum()).log())
        self.pointer = nn.Linear(width, 2 * _POINTER_WIDTH)
        # What a source gains if the 0, 1, 2 or 3 pieces before it are those just said.
        self.continuing = nn.Parameter(torch.tensor([-5.0, 3.0, 2.0, 1.0]))

    def embed(self, ids: Tensor) -> Tensor:
        table: Tensor = self.get_parameter("backbone.bert.embeddings.word_embeddings.weight")
        rows = ids.flatten(0, -2)
        weights = (rows >= 0) / (rows[:, 1:] >= 0).sum(1, keepdim=True).clamp(min=1) ** 0.75
        weights[:, 0] = 1
        if self.training:
            weights = weights * (torch.rand_like(weights) > TOKEN_DROPOUT)
        new = rows >= len(table)
        old_part = _summed(table, rows.clamp(0, len(table) - 1), weights * ~new)
        new_part = _summed(self.specials, (rows - len(table)).clamp(min=0), weights * new)
        return (old_part + new_part).view(*ids.shape[:-1], -1)

    def encode(
        self, ids: Tensor, roles: Tensor, positions: Tensor, bias: Tensor, store: Cache | None
    ) -> Tensor:
        """The state of each piece, with the rows of the batch laid end to end."""
        states: Tensor = self.backbone["bert"](
            inputs_embeds=self.embed(ids) + self.roles[roles],
            token_type_ids=(roles >= Role.PLAN).long().clamp(max=self.config.type_vocab_size - 1),
            position_ids=positions.clamp(max=self.config.max_position_embeddings - 1),
            bias=bias,
            store=store,
        ).last_hidden_state
        return states.flatten(0, 1)

    def read(self, inputs: LayoutTensors, store: Cache | None = None) -> Tensor:
        visible = torch.arange(inputs.ids.shape[1], device=inputs.ids.device) < inputs.reaches[..., None]
        branches = inputs.branches[:, None]
        visible &= (branches == 0) | (branches == branches.mT)
        bias = distance_bias(inputs.exchanges, inputs.exchanges, visible)
        return self.encode(inputs.ids, inputs.roles, inputs.positions, bias, store)

    def label_scores(self, states: Tensor, queries: Queries) -> Tensor:
        """Log-probabilities for the labels that exclude each other, and log-odds for the rest."""
        real = (queries.utterances >= 0)[..., None]
        pooled = (states[queries.utterances] * real).sum(1) / real.sum(1)
        features = functional.dropout(torch.cat([states[queries.marks], pooled], -1), 0.1, self.training)
        logits = (0.5 * functional.linear(features, self.label_head) + self.label_bias).float()
        totals = logits[:, None].masked_fill(~self.exclusive, _NEVER).logsumexp(-1, keepdim=True)
        return logits - (totals * self.exclusive).sum(1)

    def label_probabilities(self, states: Tensor, queries: Queries) -> Tensor:
        scores = self.label_scores(states, queries)
        return torch.where(self.exclusive.any(0), scores.exp(), scores.sigmoid())

    def word_logits(self, states: Tensor) -> Tensor:
        return functional.linear(self.backbone["transform"](states), self.word_head, self.word_bias).float()

    def pointer_keys(self, states: Tensor) -> Tensor:
        return self.pointer.forward(states)[..., _POINTER_WIDTH:]

    def copy_logits(self, states: Tensor, said: Tensor, keys: Tensor, source_words: Tensor) -> Tensor:
        """[replies, steps, sources]. `said` holds the latest words before each step, the last one first."""
        queries = self.pointer(states)[..., :_POINTER_WIDTH]
        logits: Tensor = (queries @ keys.mT).float() / _POINTER_WIDTH**0.5 + self.continuing[0]
        continues = torch.ones_like(logits, dtype=torch.bool)
        for back in range(1, _CONTEXT + 1):
            before = functional.pad(source_words, (back, 0), value=-2)[:, None, :-back]
            continues = continues & (before == said[..., back - 1, None])
            logits = logits + self.continuing[back] * continues
        return logits.masked_fill(source_words[:, None] < 0, _NEVER)

    def reply_losses(self, states: Tensor, batch: SequenceBatch) -> Tensor:
        """The negative log-likelihood of each piece of each reply; 0 for padding."""
        real, steps = batch.reply_places >= 0, states[batch.reply_places]
        keys = self.pointer_keys(states)[batch.source_places]
        said = latest_words(batch.reply_words)[:, :-1]
        copies = self.copy_logits(steps, said, keys, batch.source_words)[real]
        words, targets = self.word_logits(steps[real]), batch.reply_words[real]
        copyable = (batch.source_words[:, None] == batch.reply_words[..., None])[real]
        known = targets < words.shape[1]
        generated = words.gather(1, targets.masked_fill(~known, UNKNOWN)[:, None])
        right = [
            generated.masked_fill((~known & copyable.any(1))[:, None], _NEVER),
            copies.masked_fill(~copyable, _NEVER),
        ]
        losses = torch.cat([words, copies], 1).logsumexp(1) - torch.cat(right, 1).logsumexp(1)
        return losses.new_zeros(real.shape).masked_scatter(real, losses)

    def forward(self, batch: SequenceBatch) -> Tensor:
        states = self.read(batch.inputs)
        scores = self.label_scores(states, batch.queries)
        independent = functional.binary_cross_entropy_with_logits(scores, batch.labels, reduction="none")
        label_loss = torch.where(self.exclusive.any(0), -scores * batch.labels, independent).sum()
        reply_loss, pieces = self.reply_losses(states, batch).sum(), (batch.reply_places >= 0).sum()
        return 0.5 * (label_loss / max(len(scores), 1)) + reply_loss / pieces.clamp(min=1)


def _summed(table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    return functional.embedding_bag(rows, table, per_sample_weights=weights, mode="sum")


def latest_words(words: Tensor) -> Tensor:
    """[replies, steps + 1, context]: the words before each step, the last one first; -1 before the start."""
    return functional.pad(words, (_CONTEXT, 0), value=-1).unfold(1, _CONTEXT, 1).flip(-1)
