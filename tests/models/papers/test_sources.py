"""What each model reads."""

import pytest
from builders import dialogue
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mgcrs_data.corpus import TYPES, Act, ProfileEntry, Triple, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.models.papers.passages import Passage, Segment
from mgcrs_data.models.papers.prefix import prompt_of
from mgcrs_data.models.papers.targets import output_of
from mgcrs_data.tasks import TopicChoice, samples


@pytest.fixture(scope="module")
def untrained(fitted, few):
    return lambda name, backbone="bert", **settings: fitted(name, backbone, few, **{"epochs": 0} | settings)


@pytest.fixture(scope="module")
def plato(untrained):
    return untrained("plato-prompt", max_source=40)


def spelled(model, row):
    tokens = map(model.vocabulary.token, row.source[1:-1].tolist())
    return "".join({"mark": f"[{key}]", "spelling": ""}.get(kind, key) for kind, key in tokens)


def sample_of(source, task, turn):
    source = replace(source, profile=(ProfileEntry("名", "小明"),), knowledge=(Triple("活着", "年", "1"),))
    return next(s for s in samples([source], [task], background=True) if s.example.turn == turn)


@pytest.mark.parametrize(
    ("task", "turn", "text"),
    [
        ("goal", 1, "[goal]爱好[user]看电影去[goal]"),
        (
            "topic",
            3,
            "[profile]名小明[user]看电影去[topic]活着[bot]《活着》有9.3分[user]再见[goal]再见[topic]",
        ),
        ("item", 1, "[profile]名小明[user]看电影去[goal]电影推荐[item]"),
        ("response", 1, "[user]看电影去[knowledge]活着年1[goal]电影推荐[topic]活着[item]活着[bot]"),
        ("nlg", 1, "[user]看电影去[knowledge]活着评论很好[goal]电影推荐[topic]活着[item]活着[bot]"),
    ],
)
def test_unimind_reads_the_sequences_of_its_paper(untrained, few, task, turn, text):
    model = untrained("unimind-s")
    assert spelled(model, model._row(sample_of(few[1], task, turn))) == text


def test_a_natural_prompt_is_a_sentence_and_an_item_is_a_token_before_its_name(untrained, few):
    model = untrained("unimind-n")
    row = model._row(sample_of(few[1], "item", 1))
    assert spelled(model, row).endswith("[goal]电影推荐推荐一个物品：")
    assert [model.vocabulary.token(id_).key for id_ in row.target.tolist()] == ["b1", "活", "着", "[SEP]"]


@pytest.mark.parametrize(
    ("preset", "task", "given"),
    [
        ("unimind-s", "response", "[goal]电影推荐[topic]再见[item]bemydj"),
        ("unimind-oracle-gen", "nlg", "[knowledge]活着年1[goal]电影推荐[topic]活着[item]活着"),
        ("unimind-direct-gen", "response", ""),
        ("unimind-gold-topic", "nlg", "[knowledge]活着年1[goal]电影推荐[topic]活着[item]bemydj"),
        ("unimind-gold-item", "nlg", "[knowledge]活着年1[goal]电影推荐[topic]再见[item]活着"),
        ("unimind-no-goal", "response", "[topic]再见[item]bemydj"),
        ("unimind-no-topic", "response", "[goal]电影推荐[item]bemydj"),
        ("unimind-no-item", "response", "[goal]电影推荐[topic]再见"),
    ],
)
def test_an_ablation_gives_a_reply_gold_predicted_or_no_input(untrained, few, preset, task, given):
    model = untrained(preset, tuning_epochs=0)
    own = {"goal": ("电影推荐",), "topic": TopicChoice(("再见",), ()), "item": ("a1", "b1")}
    model.predict = lambda examples: [own[example.task] for example in examples]
    (row,) = model._sources(task, [sample_of(few[1], task, 1).example])
    assert spelled(model, row).replace("##", "") == f"[user]看电影去{given}[bot]"


def test_unimind_tunes_a_copy_for_each_task_that_the_run_needs(untrained, tmp_path):
    def stages(name, **settings):
        untrained(name, checkpoints=tmp_path / name, **settings)
        return sorted(path.name.split(".")[0].rpartition("-")[2] for path in (tmp_path / name).iterdir())

    assert stages("unimind-n", epochs=3, tasks=("goal",)) == ["goal", "training"]
    assert stages("unimind-no-tuning", epochs=1) == ["training"]
    assert stages("unimind-no-mtl", tuning_epochs=1, tasks=("response",)) == [
        "goal",
        "item",
        "response",
        "topic",
    ]


@pytest.mark.parametrize(
    ("inputs", "text"),
    [
        ("conversation", "[user]看电影去[bot]《活着》有9.3分[user]再见[topic]"),
        ("topics", "[topic]活着[topic]"),
        ("profile", "[profile]名小明[topic]"),
        ("all", "[profile]名小明[user]看电影去[topic]活着[bot]《活着》有9.3分[user]再见[goal]再见[topic]"),
    ],
)
def test_an_encoder_sees_only_its_inputs(untrained, few, inputs, text):
    model = untrained(f"encoder-{inputs}")
    assert spelled(model, model._row(sample_of(few[1], "topic", 3))) == text


@pytest.mark.parametrize("name", ["plato-prompt", "pmt"])
@pytest.mark.parametrize(("task", "turn"), [("nlu", 2), ("dap", 3), ("nlg", 3)])
def test_no_prompt_carries_the_type_that_is_being_predicted(untrained, few, name, task, turn):
    model, inputs = untrained(name), set()
    for type_ in TYPES:
        turns = (*few[0].turns[:turn], replace(few[0].turns[turn], acts=(Act(type_),)))
        row = model._row(sample_of(replace(few[0], turns=turns), task, turn))
        inputs.add((row.source.tobytes(), row.prompts.tobytes()))
        assert row.prompts[-1] == prompt_of(task, type_ if task == "nlg" else None)
    assert len(inputs) == (len(TYPES) if task == "nlg" else 1)


def test_the_prefix_is_read_both_ways_and_prompt_embeddings_count(plato, few):
    seen = []
    layer = plato.network.backbone.bert.encoder
    sample = sample_of(few[1], "nlg", 1)
    with layer.register_forward_hook(lambda _, __, out: seen.append(out.last_hidden_state[0, 0].tolist())):
        other_reply = replace(sample, answer=replace(sample.answer, text="《好的》有1.2分"))
        other_end = replace(sample, example=replace(sample.example, items=()))
        other_task = replace(sample, example=replace(sample.example, task="kbqa"))
        for one in (sample, other_reply, other_end, other_task):
            plato.likelihood([one])
    assert [state == pytest.approx(seen[0], abs=1e-6) for state in seen] == [True, True, False, False]


@given(most=st.integers(0, 80), sizes=st.tuples(*[st.integers(0, 60)] * 4))
def test_truncation_drops_the_oldest_history_and_never_the_request(plato, most, sizes):
    profile, facts, request = (
        [Segment(None, word * size)] for word, size in zip("我你他", sizes[:3], strict=True)
    )
    history = [Segment(None, "一"), *[Segment(None, "好")] * sizes[3], Segment(None, "了")]
    tokens = Passage(profile, history, facts, request).tokens(plato.vocabulary, most)
    text = plato.vocabulary.decode([id_ for id_, _ in tokens])
    assert text.endswith("他" * sizes[2])
    assert len(text) == max(min(most, sum(sizes) + 2), sizes[2])
    assert "了" in text or most <= sizes[2]
    assert "一" not in text or text.count("好") == sizes[3]


def test_an_act_that_no_backbone_can_hold_is_an_error_and_not_cut(plato):
    source = dialogue("long", "好", Turn("bot", "好", acts=(Act("qa", "好" * 600),)))
    with pytest.raises(DataError, match="dialogue long, turn 1"):
        plato.predict([samples([source], ["nlg"])[0].example])


def test_an_act_of_no_known_type_is_unparsed(plato, few):
    example = samples(few, ["dap"])[0].example
    assert output_of(example, plato.vocabulary.encode("电影"), plato.vocabulary) is None
    assert output_of(example, plato.vocabulary.encode("推荐"), plato.vocabulary).type == "recommendation"
