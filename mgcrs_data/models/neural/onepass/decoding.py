"""A dialogue that is encoded once. Its labels are predicted, and all its replies decoded, from that cache."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from accelerate.utils import send_to_device
from torch import Tensor

from mgcrs_data.models.act_labels import LabelProbs, to_probs
from mgcrs_data.models.neural.onepass.attention import Cache, distance_bias
from mgcrs_data.models.neural.onepass.batching import (
    END,
    UNKNOWN,
    OutputVocabulary,
    PieceNumbering,
    inputs_of,
    padded,
    queries_of,
)
from mgcrs_data.models.neural.onepass.layout import LONGEST_REPLY, DialogueLayout, Role, bot_act, lay_out
from mgcrs_data.models.neural.onepass.pieces import PieceTokenizer, joined
from mgcrs_data.models.neural.onepass.transformer import OnePassTransformer, latest_words
from mgcrs_data.models.slots import shortened
from mgcrs_data.tasks import Example, get_task

_SMALLEST_SHARE = 0.1


class _Rows(NamedTuple):
    """The replies that are still being decoded."""

    number: Tensor
    goal: Tensor
    bias: Tensor
    position: Tensor
    keys: Tensor
    source_words: Tensor
    banned: Tensor
    uniform_draws: Tensor
    words: Tensor


class EncodedDialogue:
    def __init__(
        self,
        network: OnePassTransformer,
        tokenizer: PieceTokenizer,
        outputs: OutputVocabulary,
        latest: Example,
    ) -> None:
        self._network, self._tokenizer, self._outputs = network, tokenizer, outputs
        self._device = network.roles.device
        self._layout, self._store = lay_out(latest, tokenizer), Cache()
        self._states = network.read(send_to_device(inputs_of([self._layout]), self._device), self._store)

    def probs(self, examples: Sequence[Example]) -> list[LabelProbs]:
        queries = queries_of([(0, self._layout.queries[e.turn, get_task(e.task).speaker]) for e in examples])
        probabilities = self._network.label_probabilities(self._states, send_to_device(queries, self._device))
        return to_probs(self._outputs.labels, probabilities.cpu().numpy())

    def replies(
        self, examples: Sequence[Example], count: int, temperature: float, seed: int
    ) -> list[list[str]]:
        """For each `nlg` example, its likeliest reply and `count - 1` sampled ones. Call this once.

        A reply that repeats itself, or runs on past the usual length, is left out.
        """
        if not examples:
            return []
        number = PieceNumbering(self._outputs)
        rows, values = self._branch(examples, number)
        rows = _Rows(*(field.repeat_interleave(count, 0) for field in rows))
        # Every turn draws on the same random numbers, so that a reply does not depend on the other turns.
        draws = torch.rand(count, LONGEST_REPLY, generator=torch.Generator().manual_seed(seed))
        draws[0] = -1
        rows = rows._replace(
            number=torch.arange(len(rows.number)).to(self._device),
            uniform_draws=draws.repeat(len(examples), 1).to(self._device),
        )
        ids = torch.tensor([piece.id for piece in number.pieces], device=self._device)
        decoded = self._decode(rows, ids, temperature)
        texts: list[list[str]] = [[] for _ in examples]
        for row, words in sorted(decoded.items()):
            texts[row // count].append(joined([number.pieces[word] for word in words], values[row // count]))
        return texts

    def _branch(
        self, examples: Sequence[Example], number: PieceNumbering
    ) -> tuple[_Rows, list[dict[str, str]]]:
        """Read each example's act as a branch that sees the dialogue up to its turn, and itself."""
        trunk, acts = self._layout, DialogueLayout()
        openings = [trunk.openings[example.turn] for example in examples]
        visible, sources, positions, goals, values = [], [], [], [], []
        for example, opening in zip(examples, openings, strict=True):
            pieces, slots = bot_act(example, self._tokenizer)
            acts.position, acts.exchange = opening.position, opening.exchange
            block = [len(trunk) + place for place in acts.add(pieces, Role.BOT_ACT)]
            visible.append((opening.reach, block[0], block[-1] + 1))
            sources.append([*opening.utterance, *block])
            positions.append(acts.position)
            goals.append(pieces[0].id)
            values.append(
                {slot: shortened(v) if slot.startswith("object") else v for slot, v in slots.items()}
            )

        reach, start, stop = torch.tensor(visible).T[..., None]
        places = torch.arange(len(trunk) + len(acts))
        sees = (places < reach) | ((start <= places) & (places < stop))
        exchanges = torch.tensor([opening.exchange for opening in openings])
        bias = distance_bias(exchanges, torch.tensor(trunk.exchanges + acts.exchanges), sees).to(self._device)
        inputs = send_to_device(inputs_of([acts]), self._device)
        per_piece = bias.repeat_interleave((stop - start)[:, 0].to(self._device), 0)[None]
        states = self._network.encode(inputs.ids, inputs.roles, inputs.positions, per_piece, self._store)
        keys = self._network.pointer_keys(torch.cat([self._states, states]))[padded(sources)]

        pieces = trunk.pieces + acts.pieces
        source_words = padded(number(pieces[place] for place in row) for row in sources)
        specials = {word: name for word, piece in enumerate(number.pieces) if (name := piece.special)}
        banned = torch.zeros(len(examples), len(number.pieces), dtype=torch.bool)
        for row, slots in enumerate(values):
            banned[row, [word for word, name in specials.items() if name not in slots and word != END]] = True
        nothing = torch.zeros(len(examples), 0, dtype=torch.long)
        goal, position = torch.tensor([goals, positions])
        rows = _Rows(exchanges, goal, bias, position, keys, source_words, banned, nothing, nothing)
        return send_to_device(rows, self._device), values

    def _decode(self, rows: _Rows, ids: Tensor, temperature: float) -> dict[int, list[int]]:
        """All rows advance together, a piece a step, and leave as they end."""
        decoded: dict[int, list[int]] = {}
        latest = torch.full_like(rows.number, self._tokenizer.special("reply").id)
        for step in range(self._outputs.longest):
            own = torch.eye(len(latest), device=self._device).log()
            rows = rows._replace(bias=torch.cat([rows.bias, own], 1))
            roles = torch.full_like(latest, Role.REPLY)[None]
            steered = torch.stack([latest, rows.goal], 1)[None]
            states = self._network.encode(
                steered, roles, rows.position[None] + step, rows.bias[None], self._store
            )
            words = _draw(self._next_word_weights(states, rows), rows.uniform_draws[:, step], temperature)
            ended = words == END
            decoded.update(zip(rows.number[ended].tolist(), rows.words[ended].tolist(), strict=True))
            rows = rows._replace(words=torch.cat([rows.words, words[:, None]], 1))
            recent = latest_words(rows.words)
            ended |= (recent[:, :-1] == recent[:, -1:]).all(-1).any(1)
            ended |= rows.banned.gather(1, words[:, None])[:, 0]  # There was nothing that it may say.
            if ended.any():
                rows = _Rows(*(field[~ended] for field in rows))
            if not len(rows.number):
                break
            latest = ids[rows.words[:, -1]]
        return decoded

    def _next_word_weights(self, states: Tensor, rows: _Rows) -> Tensor:
        said = latest_words(rows.words)[:, -1:]
        generated = self._network.word_logits(states)
        copied = self._network.copy_logits(states[:, None], said, rows.keys, rows.source_words)[:, 0]
        shares = torch.cat([generated, copied], 1).softmax(1)
        weights = torch.zeros(rows.banned.shape, device=self._device)
        weights[:, : generated.shape[1]] = shares[:, : generated.shape[1]]
        weights.scatter_add_(1, rows.source_words.clamp(min=UNKNOWN), shares[:, generated.shape[1] :])
        # Never an empty reply.
        weights[:, END] = weights[:, END].clamp(min=1e-30) * bool(rows.words.shape[1])
        return weights.masked_fill(rows.banned, 0)


def _draw(weights: Tensor, uniform_draws: Tensor, temperature: float) -> Tensor:
    """Sample a word by its weight, unlikely ones left out. A negative draw selects the argmax."""
    top, words = weights.topk(min(8, weights.shape[1]))
    top = top / top[:, :1]
    bounds = (top.masked_fill(top < _SMALLEST_SHARE, 0) ** (1 / temperature)).cumsum(1)
    return words.gather(1, (bounds < uniform_draws[:, None] * bounds[:, -1:]).sum(1, keepdim=True))[:, 0]
