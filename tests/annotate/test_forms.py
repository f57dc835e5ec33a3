from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from label_studio_sdk.label_interface import LabelInterface

from mgcrs_data.annotate import forms
from mgcrs_data.annotate.forms.results import chosen, typed
from mgcrs_data.annotate.ledger_schema import Answer, FormName, Item
from mgcrs_data.corpus import TYPES, Act, ProfileEntry

ITEM = Item("key", "", candidates={"A": ("x", "y"), "$B": ("<z>",)}, attributes=("x", "<z>"))
PLAIN = [chosen("type1", ["qa"]), chosen("topic1", ["none"])]

words = st.text(min_size=1, max_size=5).filter(lambda text: text == text.strip() and ": " not in text)
attributes = st.lists(st.sampled_from(["x", "y", "<z>"]) | words, unique=True, max_size=3).map(tuple)
topics = st.sampled_from([None, "A", "$B"]) | words
acts = st.builds(Act, st.sampled_from(TYPES), topics, attributes, st.none(), st.just("annotated"))


@pytest.mark.parametrize("adjudication", [False, True])
@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("form", get_args(FormName))
def test_every_form_has_a_valid_config_and_guidelines(form, language, adjudication):
    interface = LabelInterface(forms.config(form, language, adjudication))
    interface.validate()
    assert set(forms.SCALES[form].fields if form != "acts" else ["type3", "profile"]) <= {
        c.name for c in interface.controls
    }
    assert forms.guidelines(form, language).isascii() == (language == "en")


def test_both_languages_have_the_same_words():
    assert forms.words("zh").keys() == forms.words("en").keys()


@given(
    st.lists(acts, min_size=1, max_size=3, unique_by=lambda act: (act.type, act.topic)),
    st.lists(st.builds(ProfileEntry, words, words), unique=True, max_size=2),
)
def test_a_suggestion_that_is_left_alone_comes_back_the_same(own, profile):
    back = forms.read("acts", ITEM, forms.result_of("acts", ITEM, Answer(tuple(own), tuple(profile))))
    assert [(a.type, a.topic, set(a.attributes)) for a in back.acts] == [
        (a.type, a.topic, set(a.attributes)) for a in own
    ]
    assert back.profile == tuple(profile)


@pytest.mark.parametrize("text", ["时间：7:30", "时间: 7:30", " 时间:7:30 ", "时间 = 7:30"])
def test_a_profile_entry_is_read_as_people_type_it(text):
    assert forms.read("acts", ITEM, [*PLAIN, typed("profile", [text])]).profile == (
        ProfileEntry("时间", "7:30"),
    )


def test_the_lists_of_relations_in_a_project_of_format_1_are_read():
    ticked = [
        PLAIN[0],
        chosen("topic1", ["t0"]),
        chosen("relations1_0", ["r1"]),
        chosen("relations1_1", ["r0"]),
    ]
    assert forms.read("acts", ITEM, ticked).acts[0].attributes == ("y",)


def test_what_is_left_in_hidden_controls_is_ignored():
    left = [chosen("relations1_0", ["r0"]), typed("other_topic1", ["old"]), chosen("type3", ["task"])]
    assert forms.read("acts", ITEM, PLAIN + left) == forms.read("acts", ITEM, PLAIN)


@pytest.mark.parametrize(
    ("form", "result", "cause"),
    [
        ("acts", [], "type1 is not filled in"),
        ("acts", {"type1": "qa"}, "wrong form"),
        ("acts", PLAIN[:1], "topic1 is not filled in"),
        ("acts", PLAIN * 2, "two values"),
        ("acts", [chosen("type1", ["qa", "task"]), PLAIN[1]], "takes one choice"),
        ("acts", [PLAIN[0], chosen("topic1", ["t2"])], "'t2' is not a choice"),
        (
            "acts",
            [PLAIN[0], chosen("topic1", ["t1"]), chosen("relations1_1", ["r1"])],
            "'r1' is not a choice",
        ),
        ("acts", [PLAIN[0], chosen("topic1", ["other"])], "exactly one name"),
        ("acts", [*PLAIN, typed("profile", ["likes films"])], "key: value"),
        ("ratings", [chosen("fluency", ["2"])], "appropriateness is not filled in"),
        ("quality", [chosen("suitable", ["2"])], "'2' is not a choice"),
    ],
)
def test_a_result_that_the_form_could_not_give_is_invalid(form, result, cause):
    with pytest.raises(forms.InvalidError, match=cause):
        forms.read(form, ITEM, result)
