from dataclasses import replace

import pytest
import torch

from mgcrs_data.models.neural.decoding import Rules, decode, likelihoods
from mgcrs_data.models.neural.rows import as_ids
from mgcrs_data.tasks import samples

pytestmark = pytest.mark.usefixtures("float32")
WRITERS = [
    ("seq2seq", "bert"),
    ("seq2seq", "bart"),
    ("seq2seq", "t5"),
    ("plato-prompt", "bert"),
    ("causal-lm", "llama"),
]


@pytest.fixture(scope="module", params=WRITERS, ids="-".join)
def written(request, fitted, few):
    """An untrained network, with weights large enough for its source to matter, and rows of many lengths."""
    model = fitted(*request.param, few, epochs=0, max_source=400)
    torch.manual_seed(0)
    for weights in model.network.parameters():
        weights.data += 0.1 * torch.randn_like(weights)
    return model.network.float(), [model._row(sample) for sample in samples(few, ["nlg", "dap"])]


def test_padding_counts_in_neither_loss_nor_perplexity(written):
    network, rows = written
    together, alone = likelihoods(network, rows, 8), likelihoods(network, rows, 1)
    assert [one.loss for one in together] == pytest.approx([one.loss for one in alone], rel=1e-4)
    assert [one.tokens for one in together] == [len(row.target) for row in rows]


def test_decoding_from_the_cache_agrees_with_reading_the_whole_text(written):
    network, rows = written
    decoded = decode(network, rows, 8, Rules((-1,), 6, top_k=5))
    scored = likelihoods(
        network, [replace(r, target=as_ids(d.ids)) for r, d in zip(rows, decoded, strict=True)], 8
    )
    assert [-one.log_probability for one in decoded] == pytest.approx([one.loss for one in scored], rel=1e-4)


def test_a_sampled_text_depends_on_its_seed_and_on_no_other_row(written):
    network, rows = written
    said = decode(network, rows, 8, Rules((-1,), 6, top_k=5))
    rules = Rules((said[0].ids[1], said[3].ids[3]), 6, top_k=5)  # Rows end at different steps.

    def texts(size, **changes):
        return [one.ids for one in decode(network, rows, size, replace(rules, **changes))]

    assert texts(8) == texts(1) != texts(8, seed=1)
    assert len({len(ids) for ids in texts(8)}) > 1


def test_sampling_keeps_to_the_k_likeliest_allowed_tokens(written):
    network, rows = written
    allowed = torch.ones(network.backbone.get_output_embeddings().out_features, dtype=torch.bool)
    likeliest = []
    for _ in range(3):
        likeliest += decode(network, rows[:1], 1, Rules((-1,), 1, allowed))[0].ids
        allowed[likeliest[-1]] = False
    drawn = {decode(network, rows[:1], 1, Rules((-1,), 1, None, 3, seed))[0].ids[0] for seed in range(12)}
    assert len(drawn) > 1
    assert drawn <= set(likeliest)
