"""What holds for the model of a run that an earlier release stored."""

import re

from mgcrs_data import bench
from mgcrs_data.models import load_model


def words(reply):
    return re.findall(r"\w+", re.sub("[《》]", "", reply))


def assert_answers_alike(run):
    """Replies change where they were spliced or their facts did not check, and a goal no longer just goes on.

    Another processor may also turn a near tie.
    """
    answers = [answer for answer in bench.read_answers(run) if answer.sample.example.task != "conversation"]
    outputs = load_model(run).predict([answer.sample.example for answer in answers])
    pairs = [(output, answer.output) for output, answer in zip(outputs, answers, strict=True)]
    labels = [ours == stored for ours, stored in pairs if not isinstance(stored, str)]
    replies = [(ours, stored) for ours, stored in pairs if isinstance(stored, str)]
    assert sum(labels) > 0.85 * len(labels)
    assert all(ours for ours, _ in replies)
    assert sum(words(ours) == words(stored) for ours, stored in replies) >= len(replies) // 4
