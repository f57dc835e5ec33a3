"""A dialogue that has been read once. Its cues are read off it, and all its replies decoded against it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from accelerate.utils import send_to_device
from torch import Tensor

from mgcrs_data.models.onepass.attention import Cache, distance_bias
from mgcrs_data.models.onepass.batching import END, UNKNOWN, Numbering, Outputs, inputs_of, padded, queries_of
from mgcrs_data.models.onepass.layout import REPLY, Layout, Role, bot_act, lay_out
from mgcrs_data.models.onepass.network import Network, latest_words
from mgcrs_data.models.onepass.pieces import Speller, joined
from mgcrs_data.models.planning.cues import Beliefs, to_beliefs
from mgcrs_data.models.planning.planner import speaker_of
from mgcrs_data.models.wording.slots import shortened
from mgcrs_data.tasks import Example

_TEMPERATURE, _SMALLEST_SHARE = 0.8, 0.1


class _Rows(NamedTuple):
    """The replies that are still being decoded."""

    number: Tensor
    goal: Tensor
    bias: Tensor
    position: Tensor
    keys: Tensor
    source_words: Tensor
    banned: Tensor
    luck: Tensor
    words: Tensor


class Reading:
    def __init__(self, network: Network, speller: Speller, outputs: Outputs, latest: Example) -> None:
        self._network, self._speller, self._outputs = network, speller, outputs
        self._device = network.roles.device
        self._layout, self._store = lay_out(latest, speller), Cache()
        self._states = network.read(send_to_device(inputs_of([self._layout]), self._device), self._store)

    def beliefs(self, examples: Sequence[Example]) -> list[Beliefs]:
        queries = queries_of([(0, self._layout.queries[e.turn, speaker_of(e)]) for e in examples])
        probabilities = self._network.cue_probabilities(self._states, send_to_device(queries, self._device))
        return to_beliefs(self._outputs.cues, probabilities.cpu().numpy())

    def replies(self, examples: Sequence[Example], count: int, seed: int) -> list[list[str]]:
        """For each `nlg` example, its likeliest reply and `count - 1` sampled ones. Call this once.

        A reply that repeats itself, or runs on past the usual length, is left out.
        """
        if not examples:
            return []
        number = Numbering(self._outputs)
        rows, values = self._branch(examples, number)
        rows = _Rows(*(field.repeat_interleave(count, 0) for field in rows))
        # Every turn draws on the same random numbers, so that a reply does not depend on the other turns.
        luck = torch.rand(count, REPLY, generator=torch.Generator().manual_seed(seed)).to(self._device)
        luck[0] = -1
        rows = rows._replace(
            number=torch.arange(len(rows.number)).to(self._device), luck=luck.repeat(len(examples), 1)
        )
        said = self._decode(rows, torch.tensor([piece.id for piece in number.pieces], device=self._device))
        texts: list[list[str]] = [[] for _ in examples]
        for row, words in sorted(said.items()):
            texts[row // count].append(joined([number.pieces[word] for word in words], values[row // count]))
        return texts

    def _branch(self, examples: Sequence[Example], number: Numbering) -> tuple[_Rows, list[dict[str, str]]]:
        """Read each example's act as a branch that sees the dialogue up to its turn, and itself."""
        trunk, acts = self._layout, Layout()
        openings = [trunk.openings[example.turn] for example in examples]
        visible, sources, positions, goals, values = [], [], [], [], []
        for example, opening in zip(examples, openings, strict=True):
            pieces, slots = bot_act(example, self._speller)
            acts.position, acts.exchange = opening.position, opening.exchange
            block = [len(trunk) + place for place in acts.add(pieces, Role.BOT_ACT)]
            visible.append((opening.reach, block[0], block[-1] + 1))
            sources.append([*opening.utterance, *block])
            positions.append(acts.position)
            goals.append(pieces[0].id)
            values.append(
                {
                    slot: shortened(value) if slot.startswith("object") else value
                    for slot, value in slots.items()
                }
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

    def _decode(self, rows: _Rows, ids: Tensor) -> dict[int, list[int]]:
        """All rows advance together, a piece a step, and leave as they end."""
        said: dict[int, list[int]] = {}
        latest = torch.full_like(rows.number, self._speller.special("reply").id)
        for step in range(self._outputs.longest):
            own = torch.eye(len(latest), device=self._device).log()
            rows = rows._replace(bias=torch.cat([rows.bias, own], 1))
            roles = torch.full_like(latest, Role.REPLY)[None]
            steered = torch.stack([latest, rows.goal], 1)[None]
            states = self._network.encode(
                steered, roles, rows.position[None] + step, rows.bias[None], self._store
            )
            words = _draw(self._next_word_weights(states, rows), rows.luck[:, step])
            ended = words == END
            said.update(zip(rows.number[ended].tolist(), rows.words[ended].tolist(), strict=True))
            rows = rows._replace(words=torch.cat([rows.words, words[:, None]], 1))
            recent = latest_words(rows.words)
            ended |= (recent[:, :-1] == recent[:, -1:]).all(-1).any(1)
            ended |= rows.banned.gather(1, words[:, None])[:, 0]  # There was nothing that it may say.
            if ended.any():
                rows = _Rows(*(field[~ended] for field in rows))
            if not len(rows.number):
                break
            latest = ids[rows.words[:, -1]]
        return said

    def _next_word_weights(self, states: Tensor, rows: _Rows) -> Tensor:
        recent = latest_words(rows.words)
        generated = self._network.word_logits(states)
        copied = self._network.copy_logits(states[:, None], recent[:, -1:], rows.keys, rows.source_words)[
            :, 0
        ]
        shares = torch.cat([generated, copied], 1).softmax(1)
        weights = torch.zeros(rows.banned.shape, device=self._device)
        weights[:, : generated.shape[1]] = shares[:, : generated.shape[1]]
        weights.scatter_add_(1, rows.source_words.clamp(min=UNKNOWN), shares[:, generated.shape[1] :])
        # Never an empty reply.
        weights[:, END] = weights[:, END].clamp(min=1e-30) * bool(rows.words.shape[1])
        return weights.masked_fill(rows.banned, 0)


def _draw(weights: Tensor, luck: Tensor) -> Tensor:
    """A word by its weight, unlikely ones left out. Negative luck gives the likeliest."""
    top, words = weights.topk(min(8, weights.shape[1]))
    top = top / top[:, :1]
    bounds = (top.masked_fill(top < _SMALLEST_SHARE, 0) ** (1 / _TEMPERATURE)).cumsum(1)
    return words.gather(1, (bounds < luck[:, None] * bounds[:, -1:]).sum(1, keepdim=True))[:, 0]
