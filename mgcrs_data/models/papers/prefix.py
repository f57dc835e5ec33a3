"""A unified transformer: one BERT that reads its source both ways and writes from left to right."""

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM

from mgcrs_data.corpus import TYPES
from mgcrs_data.corpus.model import DialogueType
from mgcrs_data.models.neural.backbones import Backbone
from mgcrs_data.models.neural.networks import DecoderOnly
from mgcrs_data.models.neural.rows import Batch
from mgcrs_data.models.neural.vocabulary import Vocabulary

_SUBTASKS: tuple[str, ...] = ("nlu", "dap", "nlg", "response", "kbqa")
_TYPES = (None, *TYPES)


def prompt_of(task: str, type_: DialogueType | None) -> int:
    """A subtask and a dialogue type as one number. None is a type that is not known."""
    return _SUBTASKS.index(task) * len(_TYPES) + _TYPES.index(type_)


class PrefixTransformer(DecoderOnly):
    def __init__(self, backbone: Backbone, vocabulary: Vocabulary, prompted: bool) -> None:
        backbone.require_bert("plato-prompt")
        super().__init__(backbone.load(AutoModelForCausalLM, is_decoder=True), vocabulary.opening)
        config, sizes = backbone.config, (len(_SUBTASKS), len(_TYPES)) if prompted else ()
        self.prompts = nn.ParameterList(
            config.initializer_range * torch.randn(n, config.hidden_size) for n in sizes
        )

    def _inputs(self, batch: Batch, ids: Tensor, real: Tensor, new: slice) -> dict[str, Tensor]:
        places, prefix = torch.arange(ids.shape[1], device=ids.device), batch.source.shape[1]
        embedded = self.backbone.get_input_embeddings()(ids[:, new])
        if self.prompts:
            subtasks, types = self.prompts
            # The prompt after the source's last is that of the whole target.
            prompts = batch.prompts[:, places[new].clamp(max=prefix)]
            embedded = embedded + nn.functional.embedding(prompts // len(_TYPES), subtasks)
            embedded = embedded + nn.functional.embedding(prompts % len(_TYPES), types)
        visible = real[:, None, None] & ((places < prefix) | (places <= places[new, None]))
        roles = (places[new] >= prefix).long().clamp(max=self.backbone.config.type_vocab_size - 1)
        return {
            "inputs_embeds": embedded,
            "token_type_ids": roles.expand(len(ids), -1),
            "attention_mask": torch.where(visible, 0.0, -torch.inf),
        }
