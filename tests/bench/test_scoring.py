import pytest

from mgcrs_data import bench
from mgcrs_data.metrics import PROTOCOLS
from mgcrs_data.tasks import TASKS, samples

ACT = "type_acc topic_acc attr_f1 attr_bleu1 attr_bleu2 attr_rouge_l"
REPLY = "f1 bleu1 bleu2 rouge_l dist1 dist2 knowledge_f1 fact_precision"
METRICS = {
    "nlu": ACT,
    "dap": ACT,
    "nlg": REPLY,
    "goal": "accuracy precision recall f1",
    "topic": "precision recall f1 hit1 hit3 hit5",
    "item": "ndcg10 ndcg50 mrr10 mrr50 recall1 recall10 recall50",
    "response": REPLY,
}


@pytest.fixture(scope="module")
def posed(corpus):
    return samples(corpus.select("test"), TASKS)


@pytest.mark.parametrize("protocol", ["standard", "unimind-durecdial"])
def test_the_gold_outputs_score_one(posed, protocol):
    scores = bench.score(posed, [sample.gold for sample in posed], protocol, slices=False)
    assert {task: " ".join(one.metrics) for task, one in scores.items()} == METRICS
    for one in scores.values():
        for name in one.metrics.keys() - {"dist1", "dist2", "knowledge_f1"}:
            assert one.metrics[name].value == pytest.approx(1), name


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_null_outputs_score_nothing_and_are_counted(posed, protocol):
    for one in bench.score(posed, [None] * len(posed), protocol, slices=False).values():
        assert one.unparsed == one.n
        assert {score.value for score in one.metrics.values()} == {0}


def test_slices_part_the_examples_by_their_gold_turn(posed):
    goals = [sample for sample in posed if sample.example.task == "nlu"]
    slices = bench.score(goals, [goals[0].gold] * len(goals))["nlu"].slices
    found = {
        name: {value: (one.n, one.metrics["type_acc"].value) for value, one in parts.items()}
        for name, parts in slices.items()
    }
    assert found == {
        "goal_change": {"opens": (20, 1), "changes": (40, 0)},
        "in_profile": {"yes": (4, 0), "no": (56, pytest.approx(20 / 56))},
        "type": {"chitchat": (20, 1), "recommendation": (20, 0), "qa": (20, 0)},
        "goal": {"寒暄": (20, 1), "推荐": (20, 0), "问答": (20, 0)},
    }


def test_a_slice_scores_as_its_examples_do_alone(posed):
    replies = [sample for sample in posed if sample.example.task == "nlg"]
    questions = [sample for sample in replies if sample.answer.acts[0].type == "qa"]
    whole, alone = (
        bench.score(some, [f"评分是{s.example.dialogue}" for s in some])["nlg"]
        for some in (replies, questions)
    )
    assert whole.slices["type"]["qa"].metrics == alone.metrics


def test_a_missing_output_is_an_error(posed):
    with pytest.raises(ValueError, match="shorter"):
        bench.score(posed, [None])
