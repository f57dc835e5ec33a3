import pytest
import torch
from builders import dialogue
from msgspec.structs import replace
from transformers import AutoTokenizer

from mgcrs_data import bench
from mgcrs_data.corpus import Act, Corpus, Triple, Turn
from mgcrs_data.errors import WeightsUnavailableError
from mgcrs_data.models import Context, Training, resolve
from mgcrs_data.models.neural.onepass.batching import inputs_of
from mgcrs_data.models.neural.onepass.layout import lay_out, stretches
from mgcrs_data.models.neural.onepass.pieces import PieceTokenizer, joined
from mgcrs_data.tasks import TASKS, Material, samples

ALONE = {"network_weight": 1e6, "neighbours": 0, "samples": 1, "policy_odds": 1, "encoder": ""}


def fitted(dialogues, **settings):
    model = resolve("onepass", ALONE | settings).create(Context())
    model.fit(Training(Material(dialogues)))
    return model


def asked(name, relation, value, reply):
    act = (Act("qa", name, (relation,)),)
    told = Turn("bot", reply.format(name, value), acts=act, knowledge=(Triple(name, relation, value),))
    bye = (Act("chitchat"),)
    return dialogue(
        name,
        Turn("user", f"{name}的{relation}？", acts=act),
        told,
        Turn("user", "谢谢", acts=bye),
        Turn("bot", "OK，（再见）…", acts=bye),
    )


FILMS = [asked(name, "评分", f"7.{n}", "{}有{}分") for n, name in enumerate(["英雄", "归来", "无间道"])]
STARS = [asked(name, "身高", f"17{n}cm", "{}身高是{}哦") for n, name in enumerate(["成龙", "周迅", "葛优"])]


@pytest.fixture(scope="module")
def overfitted(tiny_bert):
    return fitted(FILMS + STARS, backbone=tiny_bert, epochs=60, learning_rate=1e-3)


def test_the_network_alone_learns_acts_and_words_them_with_new_values(overfitted):
    test = samples(
        [asked("Ｘ战警2", "评分", "9.31", "{}有{}分"), asked("𠮷田", "身高", "160cm", "{}身高是{}哦")],
        ["dap", "nlg"],
    )
    outputs = overfitted.predict([sample.example for sample in test])
    assert outputs[1::2] == ["Ｘ战警2有9.31分", "OK，（再见）…", "𠮷田身高是160cm哦", "OK，（再见）…"]
    assert [(act.type, act.attributes) for act in outputs[::2]] == [
        (s.gold.type, s.gold.attributes) for s in test[::2]
    ]


def test_likelihood_is_high_only_for_the_learned_reply(overfitted):
    right, wrong = (
        samples([asked("活着", "评分", "9", reply)], ["nlg"])[0] for reply in ("{}有{}分", "{}身高是{}哦")
    )
    (learned,), (other,) = overfitted.likelihood([right]), overfitted.likelihood([wrong])
    assert (learned.tokens, other.tokens) == (5, 7)
    assert learned.loss / learned.tokens < 0.5 * other.loss / other.tokens


def test_no_state_in_a_packed_dialogue_depends_on_a_later_turn(overfitted, sample):
    examples = [s.example for s in samples(sample[:1], ["nlu", "dap"])]
    with torch.no_grad():
        states = [
            overfitted.network.transformer.eval().read(inputs_of([lay_out(e, overfitted.network.tokenizer)]))
            for e in examples
        ]
    for earlier in states[:-1]:
        torch.testing.assert_close(earlier, states[-1][: len(earlier)], atol=1e-4, rtol=0)


def test_a_dialogue_is_read_once_and_a_long_one_in_bounded_stretches(overfitted, sample):
    assert len(list(stretches([s.example for s in samples(sample[:3], TASKS)]))) == 3
    examples = [s.example for s in samples([replace(FILMS[0], turns=FILMS[0].turns * 100)], TASKS)]
    lengths = [
        len(lay_out(examples[group[0]], overfitted.network.tokenizer)) for group in stretches(examples)
    ]
    assert len(lengths) == 10
    assert max(lengths) == lengths[1]


def test_dialogues_that_share_an_id_are_not_mixed_up():
    examples = [s.example for s in samples([FILMS[0], replace(STARS[0], id=FILMS[0].id)], ["dap"])]
    assert sorted(map(sorted, stretches(examples))) == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    ("language", "text"), [("zh", "听“Like That”吧…😀 3.9分"), ("en", "It's Jay Chou's, isn't it?")]
)
def test_pieces_keep_the_spelling_of_the_text(tiny_bert, language, text):
    tokenizer = AutoTokenizer.from_pretrained(tiny_bert)
    slots = {"topic": "Like That", "name": "Jay Chou"}
    pieces = PieceTokenizer(tokenizer, len(tokenizer), language).cut_reply(text, slots)
    assert sum(piece.special is not None for piece in pieces) == 1
    assert joined(pieces, slots) == text


def test_real_weights_learn_real_dialogues(durecdial):
    test = samples(durecdial[4:6], ["nlg"])
    before, after = (
        fitted(durecdial[:4], layers=1, **settings).likelihood(test)
        for settings in ({"epochs": 1, "learning_rate": 1e-9}, {"epochs": 3})
    )
    assert sum(loss for loss, _ in after) < 0.95 * sum(loss for loss, _ in before)


def test_a_backbone_that_cannot_be_loaded_says_what_to_do(tmp_path):
    with pytest.raises(WeightsUnavailableError, match="--set backbone=FOLDER"):
        fitted(FILMS, backbone=str(tmp_path))


def test_the_writer_and_the_trees_beat_retrieval_on_real_dialogues(durecdial, tiny_bert):
    test = samples(durecdial[100:130], ["nlg", "goal"])
    scores = []
    for name, settings in (("retrieval", {}), ("onepass", {"backbone": tiny_bert, "network_weight": 0})):
        model = resolve(name, settings).create(Context(tasks=("nlg", "goal")))
        model.fit(Training(Material(durecdial[:60])))
        scores.append(bench.score(test, model.predict([sample.example for sample in test])))
    theirs, ours = scores
    assert ours["nlg"].metrics["f1"].value > theirs["nlg"].metrics["f1"].value + 0.005
    assert ours["nlg"].metrics["knowledge_f1"].value > theirs["nlg"].metrics["knowledge_f1"].value
    assert ours["goal"].metrics["accuracy"].value > theirs["goal"].metrics["accuracy"].value - 0.01


def test_a_fact_that_no_training_reply_can_word_is_stated_plainly(tiny_bert):
    model = fitted(FILMS, backbone=tiny_bert, network_weight=0, neighbours=5)
    (sample, _) = samples([asked("周迅", "生日", "1974-10-18", "{}{}")], ["nlg"])
    assert model.predict([sample.example])[0].rstrip("。") == "周迅的生日是1974年10月18日"


def test_a_run_for_items_alone_trains_only_the_ranker(tiny_bert, sample, caplog):
    catalogue = Corpus.from_dialogues(sample).catalogue
    model = resolve("onepass", {"backbone": tiny_bert}).create(Context(tasks=("item",), catalogue=catalogue))
    with caplog.at_level("INFO", "mgcrs_data"):
        model.fit(Training(Material(sample[:6])))
    assert (list(model.parts), caplog.text) == (["ranker"], "")
    (ranking,) = model.predict([samples(sample[6:], ["item"])[0].example])
    assert set(ranking) <= {item.id for item in catalogue}


def test_under_text_history_a_gold_act_is_seen_by_its_own_reply_alone(overfitted):
    posed = samples(FILMS[:1], ["nlg"], history="text")
    answers = {one.example.turn: one.answer for one in posed}
    trained, tested = (
        lay_out(posed[-1].example, overfitted.network.tokenizer, given) for given in (answers, {})
    )
    with torch.no_grad():
        branched, plain = (
            overfitted.network.transformer.eval().read(inputs_of([one])) for one in (trained, tested)
        )
    assert set(trained.branches) == {0, 2, 4}
    torch.testing.assert_close(branched[torch.tensor(trained.branches) == 0], plain, atol=1e-4, rtol=0)
    assert "\0object 0" in [piece.text for piece in trained.targets[1].pieces]
