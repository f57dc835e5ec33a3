import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.corpus import Act
from mgcrs_data.models.llm.answers import parsed, written
from mgcrs_data.models.llm.prompts import LANGUAGE_TASKS, PromptBuilder
from mgcrs_data.tasks import TopicChoice, samples


@pytest.mark.parametrize(
    ("task", "text", "output"),
    [
        (
            "dap",
            'Sure:\n```json\n{"type": "qa", "topic": "活着", "why": 1}\n```',
            Act("qa", "活着", (), None, "model"),
        ),
        ("nlu", '<think>{no}</think>{"type": "task", "attributes": null}', Act("task", provenance="model")),
        ("topic", "[]", TopicChoice((), ())),
        ("goal", 'The goals: ["再见"].', ("再见",)),
        ("nlg", "Bot: 你好\n", "你好"),
        ("dap", '{"type": "small talk"}', None),
        ("dap", '{"type": "qa", "topic": "cut of', None),
        ("dap", '{"type": "qa", "topic": "\\ud800"}', None),
        ("goal", "再见", None),
        ("goal", "[" * 100_000, None),
        ("topic", "[1]", None),
        ("response", " ", None),
    ],
    ids=range(12),
)
def test_an_answer_is_read_or_counts_as_unparsed(task, text, output):
    assert parsed(task, text) == output


@given(st.sampled_from(LANGUAGE_TASKS), st.text('{}[]":,type qa\\u0'))
def test_no_answer_raises(task, text):
    assert isinstance(parsed(task, text), Act | TopicChoice | tuple | str | None)


def test_every_gold_answer_is_read_back(sample):
    for one in samples(sample, LANGUAGE_TASKS):
        assert written(parsed(one.example.task, written(one.gold))) == written(one.gold)


def test_a_prompt_lists_the_facts_to_word(few):
    example = samples(few[1:], ["nlg"])[0].example
    assert PromptBuilder().messages(example)[-1]["content"].endswith("Items: 活着\nFacts: 活着 评论 很好")
