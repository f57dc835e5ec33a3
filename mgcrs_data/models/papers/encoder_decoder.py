"""Any Hugging Face encoder-decoder, or a BERT as both of its halves."""

from typing import Any

from torch import Tensor
from transformers import (
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    EncoderDecoderModel,
)
from transformers.modeling_outputs import BaseModelOutput

from mgcrs_data.models.neural.backbones import Backbone
from mgcrs_data.models.neural.networks import Decoder, DecodingCache, resize
from mgcrs_data.models.neural.rows import Batch
from mgcrs_data.models.neural.vocabulary import Vocabulary


class EncoderDecoder(Decoder):
    def __init__(self, backbone: Backbone, vocabulary: Vocabulary, name: str) -> None:
        self._one_table = not backbone.config.is_encoder_decoder
        if self._one_table:
            backbone.require_bert(name, " or an encoder-decoder")
            model = EncoderDecoderModel(
                encoder=backbone.load(AutoModelForMaskedLM).bert,
                decoder=backbone.load(AutoModelForCausalLM, is_decoder=True, add_cross_attention=True),
            )
        else:
            model = backbone.load(AutoModelForSeq2SeqLM)
        # As in the backbone's own pre-training, which for BART is [EOS] [BOS].
        start = getattr(backbone.config, "decoder_start_token_id", None)
        lead = dict.fromkeys([*([] if start is None else [start]), *vocabulary.opening])
        super().__init__(model, list(lead) or [vocabulary.end])

    def _resize(self, vocabulary: Vocabulary, first: int) -> None:
        if not isinstance(self.backbone, EncoderDecoderModel):
            resize(self.backbone, vocabulary, first)
            return
        encoder, decoder = self.backbone.encoder, self.backbone.decoder
        resize(decoder, vocabulary, first)
        if self._one_table:
            encoder.set_input_embeddings(decoder.get_input_embeddings())
        else:
            resize(encoder, vocabulary, first)

    def _run(self, batch: Batch, decoder_input_ids: Tensor, memory: DecodingCache | None) -> Any:
        # Only ids and a mask go in: BART refuses the token types that its BERT tokenizer would add.
        if memory is None or memory.encoded is None:
            inputs: dict[str, Any] = {"input_ids": batch.source, "decoder_input_ids": decoder_input_ids}
        else:
            encoded: Any = memory.encoded
            inputs = {
                "encoder_outputs": BaseModelOutput(last_hidden_state=encoded),
                "decoder_input_ids": decoder_input_ids[:, -1:],
                "cache": memory.cache,
            }
        output = self.backbone(**inputs, attention_mask=batch.source_mask, use_cache=memory is not None)
        if memory is not None:
            memory.encoded = output.encoder_last_hidden_state
        return output
