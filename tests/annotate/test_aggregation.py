import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.annotate.fields import fields_of
from mgcrs_data.annotate.ledger_schema import Answer
from mgcrs_data.annotate.merging.aggregation import Tie, aggregate
from mgcrs_data.corpus import TYPES, Act, ProfileEntry


def answer(*acts, profile=""):
    entries = tuple(ProfileEntry("likes", value) for value in profile)
    return Answer(
        tuple(Act(t, topic, tuple(names), provenance="annotated") for t, topic, names in acts), entries
    )


def decided(ballots, method):
    return [None if isinstance(result, Tie) else result for result in aggregate(ballots, method)]


def majority(*answers):
    return decided([dict(zip("abcd", answers, strict=False))], "majority")[0]


def test_each_field_and_each_member_of_a_set_has_a_vote_of_its_own():
    assert majority(
        answer(("qa", "A", "xy"), profile="p"),
        answer(("qa", "A", "xz"), ("task", "B", "u"), profile="pq"),
        answer(("task", "A", "x"), ("task", "B", "u")),
    ) == answer(("qa", "A", "x"), ("task", "B", "u"), profile="p")


def test_the_attributes_of_a_losing_topic_have_no_say():
    assert majority(answer(("qa", "A", "x")), answer(("qa", "A", "x")), answer(("qa", "B", "y"))) == answer(
        ("qa", "A", "x")
    )
    assert majority(answer(("qa", "A", "x")), answer(("qa", "A", "")), answer(("qa", "B", "x"))) is None


@pytest.mark.parametrize(
    "other",
    [
        answer(("task", "A", "x")),
        answer(("qa", None, "x")),
        answer(("qa", "A", "xy")),
        answer(("qa", "A", "x"), ("task", None, "")),
        answer(("qa", "A", "x"), profile="p"),
    ],
)
@pytest.mark.parametrize("method", ["majority", "dawid-skene"])
def test_two_people_who_differ_in_any_field_tie(other, method):
    agreed = {"a": answer(("qa", "A", "x")), "b": answer(("qa", "A", "x"))}
    assert decided([agreed] * 20 + [agreed | {"b": other}], method)[-1] is None


def test_dawid_skene_sides_with_the_reliable_where_a_majority_ties():
    def said(number, wrong=0):
        return answer((TYPES[(number + wrong) % 3], f"topic {number + wrong}", ""))

    known = [{"a": said(n), "b": said(n), "c": said(n, n // 3 % 3)} for n in range(90)]
    ballots = [*known, {"a": said(0), "c": said(1)}, {"a": said(0), "b": said(1)}]
    assert decided(ballots, "majority")[-2:] == [None, None]
    assert decided(ballots, "dawid-skene")[-2:] == [said(0), None]


@pytest.mark.parametrize("items", [30, 100, 900])
@pytest.mark.parametrize("in_type", [True, False])
def test_dawid_skene_does_not_guess_between_equally_good_people(items, in_type):
    chance = random.Random(0)

    def said(truth):
        value = truth if chance.random() < 0.75 else chance.choice(TYPES)
        return answer((value, None, "") if in_type else ("qa", value, ""))

    ballots = [{name: said(t) for name in chance.sample("abcd", 2)} for t in chance.choices(TYPES, k=items)]
    settled = zip(decided(ballots, "majority"), decided(ballots, "dawid-skene"), strict=True)
    splits = [by_skill for by_count, by_skill in settled if by_count is None]
    assert splits.count(None) > 0.95 * len(splits)


acts = st.tuples(st.sampled_from(TYPES[:2]), st.sampled_from([None, "A"]), st.sets(st.sampled_from("xy")))
answers = st.builds(
    lambda own: answer(*own), st.lists(acts, min_size=1, max_size=2, unique_by=lambda act: act[:2])
)


@given(st.lists(answers, min_size=1, max_size=4), st.randoms())
def test_the_result_does_not_depend_on_who_gave_which_answer(given_answers, chance):
    first, second = majority(*given_answers), majority(*chance.sample(given_answers, len(given_answers)))
    assert (first and fields_of(first)) == (second and fields_of(second))


@given(answers)
def test_a_unanimous_answer_is_kept(one):
    assert majority(one, one, one) == one


def test_the_versions_of_a_tie_differ_only_in_what_is_tied():
    ballot = {
        "a": answer(("qa", "A", "xy"), profile="p"),
        "b": answer(("task", "A", "x"), profile="p"),
        "c": answer(("knowledge", "B", "z")),
    }
    ((versions,),) = aggregate([ballot], "majority")
    assert [(v.acts[0].type, v.acts[0].topic, v.acts[0].attributes, len(v.profile)) for v in versions] == [
        ("qa", "A", ("x", "y"), 1),
        ("task", "A", ("x",), 1),
    ]


@given(st.lists(answers, min_size=2, max_size=4))
def test_every_tie_has_a_choice_of_versions(given_answers):
    (result,) = aggregate([dict(zip("abcd", given_answers, strict=False))], "majority")
    assert not isinstance(result, Tie) or len(result.versions) > 1
