import json
import math

import pytest
from msgspec.structs import replace

from mgcrs_data.corpus import Act
from mgcrs_data.errors import UsageError
from mgcrs_data.formats.durecdial import to_dialogue
from mgcrs_data.tasks import TopicChoice, samples

OVERFIT = {"epochs": 100, "learning_rate": 6e-3, "batch_size": 12}
# With larger steps, a random encoder-decoder learns to ignore its source.
GENTLY = {"epochs": 160, "learning_rate": 2e-3, "batch_size": 8}
CASES = [
    ("unimind-n", "bart", GENTLY | {"tuning_epochs": 10}),
    ("unimind-s", "bart", GENTLY | {"tuning_epochs": 10}),
    ("seq2seq", "bert", GENTLY),
    ("encoder", "bert", {"epochs": 60}),
    ("plato-prompt", "bert", {"top_k": 1}),
    ("pmt", "bert", {"top_k": 1}),
    ("plato-2", "bert", {"top_k": 1}),
    ("plato-prompt-e2e", "bert", {"top_k": 1}),
]


def essence(task, output):
    if isinstance(output, Act):
        return replace(output, provenance="source")
    if isinstance(output, TopicChoice):
        return output.chosen
    return output[:1] if task == "item" else output


@pytest.mark.parametrize(("name", "backbone", "settings"), CASES, ids=[case[0] for case in CASES])
def test_a_model_overfits_a_few_dialogues_to_the_letter(name, backbone, settings, fitted, few):
    model = fitted(name, backbone, few, **OVERFIT | settings)
    posed = samples(few, model.tasks)
    outputs = model.predict([sample.example for sample in posed])
    tasks = [sample.example.task for sample in posed]
    assert list(map(essence, tasks, outputs, strict=True)) == [essence(s.example.task, s.gold) for s in posed]
    if "dap" in model.tasks:
        assert all(0.3 < sure <= 1 for sure in model.confidence([s.example for s in samples(few, ["dap"])]))
    for sample in samples(few[:1], ["nlg"]) if "nlg" in model.tasks else ():
        right, wrong = model.likelihood(
            [sample, replace(sample, answer=replace(sample.answer, text="电影想听"))]
        )
        assert right.loss / right.tokens < 0.5 < 2 < wrong.loss / wrong.tokens


def perplexity(model, dialogues):
    found = model.likelihood(samples(dialogues, ["nlg"]))
    return math.exp(sum(one.loss for one in found) / sum(one.tokens for one in found))


@pytest.mark.parametrize(
    ("name", "backbone", "language"),
    [
        ("unimind-n", "google-bert/bert-base-chinese", "zh"),
        ("unimind-s", "google-t5/t5-small", "en"),
        ("plato-prompt", "google-bert/bert-base-chinese", "zh"),
    ],
)
def test_real_weights_learn_from_a_real_dialogue(name, backbone, language, fitted, shared):
    with (shared / "durecdial2" / f"{language}_dev.txt").open("rb") as file:
        source = to_dialogue(json.loads(next(file)))
    short = [replace(source, turns=source.turns[:4])]
    settings = {"tasks": ("nlg",), "layers": 1, "max_source": 32, "max_target": 12, "learning_rate": 1e-3}
    before, after = (fitted(name, backbone, short, epochs=epochs, **settings) for epochs in (0, 2))
    assert perplexity(after, short) < perplexity(before, short) / 2
    replies = after.predict([sample.example for sample in samples(short, ["nlg"])])
    assert not any(mark in reply for reply in replies for mark in ("[UNK]", "<unk>", "##", "▁", "<pad>"))


@pytest.mark.parametrize(
    ("name", "backbone"), [("seq2seq", "llama"), ("encoder", "t5"), ("pmt", "bart"), ("causal-lm", "t5")]
)
def test_a_backbone_of_the_wrong_kind_is_refused(name, backbone, fitted, few):
    with pytest.raises(UsageError, match=f"needs a .* is a {backbone}"):
        fitted(name, backbone, few)
