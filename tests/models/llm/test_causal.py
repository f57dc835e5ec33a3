import pytest
import torch
from builders import dialogue
from msgspec.structs import replace
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

from mgcrs_data.corpus import Act, Turn
from mgcrs_data.models import load_model, resolve, save_model
from mgcrs_data.models.llm.prompts import PromptBuilder
from mgcrs_data.models.neural.weights import live_weights
from mgcrs_data.tasks import samples

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def tiny_chat(tmp_path_factory, few):
    """The real model's chat template on a tokenizer of a few hundred tokens, and random weights."""
    folder, real = tmp_path_factory.mktemp("tiny-chat"), AutoTokenizer.from_pretrained(REAL)
    texts = [m["content"] for s in samples(few, ["nlg"]) for m in PromptBuilder().messages(s.example)]
    tokenizer = real.train_new_from_iterator(
        [*texts, *(t.text for d in few for t in d.turns), real.chat_template], 700
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 128}
    # LoRA leaves the output layer as it is, so that must be able to tell tokens apart from the start.
    config = LlamaConfig(
        vocab_size=len(tokenizer), initializer_range=0.2, eos_token_id=tokenizer.eos_token_id, **shape
    )
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


def test_lora_overfits_and_only_the_adapter_is_saved(fitted, tiny_chat, few, tmp_path):
    settings = {"epochs": 60, "learning_rate": 1e-2}
    model = fitted("causal-lm", tiny_chat, few, tasks=("nlg",), **settings)
    assert all("lora_" in name for name in live_weights(model.network))
    save_model(model, resolve("causal-lm"), tmp_path)
    posed = samples(few, ["nlg"])
    assert load_model(tmp_path).predict([s.example for s in posed]) == [s.gold for s in posed]


def test_a_long_dialogue_loses_its_oldest_turns_and_keeps_instruction_and_act(fitted, tiny_chat, few):
    model = fitted("causal-lm", tiny_chat, few, demonstrations=1, max_source=450)
    turns = [f"turn {number} <|im_end|>" for number in range(99)]
    source = dialogue("long", *turns, Turn("bot", "好", acts=(Act("qa", "the topic"),)))
    row = model._read(samples([source], ["nlg"])[-1].example)
    text = model.backbone.tokenizer.decode(row.source.tolist())
    assert 420 < len(row) <= 450
    assert all(part in text for part in ("Write the bot's next", "turn 98", "the topic"))
    assert "turn 0" not in text
    assert text.endswith("<|im_start|>assistant\n")
    assert text.count("<|im_end|>") == 4  # The template's system message, one solved example, the question.


def test_a_real_model_decodes_as_transformers_does(fitted):
    source = dialogue("d", "What is the capital of France?", "Paris.", language="en")
    model = fitted("causal-lm", REAL, [source], demonstrations=0, max_target=10)
    (sample,) = samples([source], ["response"])
    messages, tokenizer = model.prompts.messages(sample.example), model.backbone.tokenizer
    (reply,) = model.predict([sample.example])
    inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
    network = model.network.backbone
    ids = network.generate(**inputs.to(network.device), max_new_tokens=10, do_sample=False)
    assert tokenizer.decode(ids[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).endswith(reply)
    right, wrong = model.likelihood([sample, replace(sample, answer=Turn("bot", "Potato."))])
    assert right.loss < wrong.loss
