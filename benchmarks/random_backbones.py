"""Backbones of random weights, with a tokenizer made from a corpus. Nothing is downloaded."""

import string
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
import transformers

from mgcrs_data.corpus import Dialogue


def make_backbones(folder: Path, dialogues: Iterable[Dialogue], tiny: bool) -> dict[str, Path]:
    """A BERT, a BART, a T5 and a Llama, each in a folder. Unless tiny, they are as wide as a base model.

    As with Chinese BART, the tokenizer is a BERT's that lacks capitals and curly quotes. Its special tokens
    come last, so that code which assumes their usual ids fails.
    """
    classes: Any = transformers
    classes.logging.disable_progress_bar()
    letters = string.ascii_lowercase + string.digits
    said = {c for dialogue in dialogues for turn in dialogue.turns for c in turn.text.lower()} - set("“”… ")
    pieces = sorted(said | set(letters + string.punctuation) | {f"##{letter}" for letter in letters})
    pieces += ["[UNK]", "[SEP]", "[MASK]", "[CLS]", "[PAD]"]
    tokenizer = classes.BertTokenizer({piece: id_ for id_, piece in enumerate(pieces)}, do_lower_case=False)
    width, heads, layers = (64, 2, 1) if tiny else (768, 12, 6)
    end, start = tokenizer.sep_token_id, tokenizer.cls_token_id
    ids = {"vocab_size": len(pieces), "pad_token_id": tokenizer.pad_token_id, "eos_token_id": end}
    stack = {"hidden_size": width, "num_attention_heads": heads, "intermediate_size": 4 * width, **ids}
    # The usual 0.02 suits a wide network. A narrow one that starts so faint is slow to heed its input.
    spread = 0.1 if tiny else 0.02
    stack["initializer_range"] = spread
    halves = {
        f"{half}_{key}": value
        for half in ("encoder", "decoder")
        for key, value in {"layers": layers, "attention_heads": heads, "ffn_dim": 4 * width}.items()
    }
    shapes = {
        "bert": (classes.AutoModelForMaskedLM, {"num_hidden_layers": 2 * layers, **stack}),
        "llama": (
            classes.AutoModelForCausalLM,
            {"num_hidden_layers": 2 * layers, "bos_token_id": start, **stack},
        ),
        "bart": (
            classes.AutoModelForSeq2SeqLM,
            {"d_model": width, "max_position_embeddings": 512, "bos_token_id": start, **halves, **ids}
            | {"decoder_start_token_id": end, "forced_eos_token_id": end, "init_std": spread},
        ),
        "t5": (
            classes.AutoModelForSeq2SeqLM,
            {"d_model": width, "d_kv": width // heads, "d_ff": 4 * width, "num_heads": heads, **ids}
            | {"num_layers": layers, "decoder_start_token_id": tokenizer.pad_token_id},
        ),
    }
    torch.manual_seed(0)
    for kind, (loader, shape) in shapes.items():
        loader.from_config(classes.AutoConfig.for_model(kind, **shape)).save_pretrained(folder / kind)
        tokenizer.save_pretrained(folder / kind)
    return {kind: folder / kind for kind in shapes}
