"""The ledger, and reading exports into it."""

import pytest
from builders import dialogue

from mgcrs_data import annotate
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.corpus import Act
from mgcrs_data.errors import DataError

QA, TASK = Act("qa"), Act("task")


@pytest.fixture
def lines(offline, saved):
    offline.plan(annotate.push_acts, saved(dialogue("d", "一", "二")), overlap=3)
    return offline.folder / "ledger" / "ledger.jsonl"


def types(offline):
    return list(annotate.merge(offline.folder).corpus.turns().type.dropna())


def test_an_old_export_does_not_undo_a_later_edit(offline, lines):
    old, new = offline.export("a", [QA]), offline.export("a", [TASK])
    assert annotate.pull(offline.folder, [new, old]).new == {"label": 2}
    assert annotate.pull(offline.folder, [old, new]).new == {}
    assert types(offline) == ["task"]


def test_times_are_compared_as_moments_in_whatever_zone_they_are_written(offline, lines):
    offline.answer("a", [QA], updated_at="2026-01-01T09:00:00+08:00")
    assert offline.answer("a", [QA], updated_at="2026-01-01 01:00:00.000Z").new == {}
    offline.answer("a", [TASK], updated_at="2026-01-01T02:00:00Z")
    assert types(offline) == ["task"]


def test_one_person_has_one_vote_however_often_they_answer(offline, lines):
    offline.answer("a", [QA], id=1)
    offline.answer("a", [QA], id=2)
    offline.answer("b", [TASK])
    assert types(offline) == []


def test_an_author_who_spoils_a_label_has_withdrawn_it(offline, lines):
    offline.answer("a", [QA, QA])
    offline.answer("a", [[]])
    assert (types(offline), [e.state for e in Ledger(offline.folder).entries()]) == (
        ["qa"],
        ["label", "label", "invalid"],
    )


@pytest.mark.parametrize(("cut", "fetched_again"), [(1, {}), (40, {"label": 1})])
def test_a_ledger_that_a_kill_cut_short_is_mended(offline, lines, cut, fetched_again):
    annotate.pull(offline.folder, [export := offline.export("a", [QA, TASK])])
    lines.write_bytes(lines.read_bytes()[:-cut])
    assert annotate.pull(offline.folder, [export]).new == fetched_again
    offline.answer("b", [QA, TASK])
    assert len(Ledger(offline.folder).entries()) == 4
    assert types(offline) == ["qa", "task"]


def test_a_damaged_line_is_named(offline, lines):
    head, *rest = lines.read_text().splitlines(keepends=True)
    lines.write_text("".join([head, "{\n", *rest]))
    with pytest.raises(DataError, match="line 2 is damaged"):
        Ledger(offline.folder).entries()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"id": 1, "text": "JSON-MIN"}]', "export as JSON"),
        ("id,text\n1,CSV\n", "export as JSON"),
        ('[{"id": 1, "data": {"text": "another project"}}]', "none of the tasks"),
    ],
)
def test_another_kind_of_export_is_refused(offline, lines, tmp_path, text, cause):
    (tmp_path / "export.json").write_text(text)
    with pytest.raises(DataError, match=cause):
        annotate.pull(offline.folder, [tmp_path / "export.json"])
