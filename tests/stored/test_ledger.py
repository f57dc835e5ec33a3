"""A ledger of format 1, as release 0.1.0 wrote it from a real server. Later releases must open it as it is.

Its labels are model-made: those of the model-written sample, a linear run's suggestions, and fixed scores.
"""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from mgcrs_data import annotate, load
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.server.team import Annotator, Server, Team
from mgcrs_data.corpus import Act, ProfileEntry


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("test_ledger_1"), tmp_path / "work")


def test_every_record_opens(folder):
    states = Counter(entry.state for entry in Ledger(folder).entries())
    assert states == {"label": 22, "skip": 1, "draft": 1, "invalid": 1, "deleted": 1, "edited_by_another": 1}
    (gold,) = [item.gold for item in Ledger(folder).rounds["acts"].items if item.gold]
    assert len(gold.acts) == 1
    types = annotate.agreement(folder)["acts"]["type"]
    assert (types.items, types.observed) == (6, pytest.approx(5 / 6))


def test_it_merges_whole(folder, mgcrs, tmp_path):
    output = tmp_path / "labelled.parquet"
    merged = json.loads(mgcrs("annotate", "merge", folder, "-o", output, "--json").stdout)
    mgcrs("validate", output)
    (dialogue,) = load(output)
    acts = [
        ("chitchat", None, ()),
        ("persona", None, ()),
        ("persona", None, ()),
        ("recommendation", "松鼠鳜鱼", ("口味",)),
        ("knowledge", "松鼠鳜鱼", ("做法",)),
        ("knowledge", "松鼠鳜鱼", ("做法",)),
    ]
    assert [turn.acts for turn in dialogue.turns] == [(Act(*act, provenance="annotated"),) for act in acts]
    assert dialogue.turns[2].profile_updates == (ProfileEntry("喜欢的口味", "甜"),)
    assert merged["quality"]["rejected"] == [{"subject": ["sample-09"], "comments": ["对话没有结束"]}]
    audit = merged["triples"]
    assert (audit["settled"], audit["open"], audit["share"]["value"]) == (1, 2, 1)
    (rated,) = merged["ratings"]
    means = {name: score["value"] for name, score in rated["metrics"].items()}
    assert means == {
        "fluency": 2,
        "appropriateness": 1,
        "informativeness": 0,
        "proactivity": 1,
        "coherence": 1,
    }


def test_a_round_that_is_saved_again_is_format_2_and_merges_the_same(folder):
    before, ledger = annotate.merge(folder), Ledger(folder)
    for planned in list(ledger.rounds.values()):
        ledger.save(planned)
    assert json.loads((folder / "ledger" / "acts.json").read_bytes())["format_version"] == 2
    after = annotate.merge(folder)
    assert (list(after.corpus), after.outcomes) == (list(before.corpus), before.outcomes)


def test_a_tie_that_a_party_settled_stands_with_a_warning_until_another_is_named(folder, caplog):
    path = folder / "ledger" / "ledger.jsonl"
    lines = path.read_text().splitlines()
    # As if c, a party to the first two ties, had been given them.
    moved = [line.replace('"a"', '"c"') if '"acts-adjudication"' in line else line for line in lines]
    path.write_text("\n".join([*moved, ""]))
    path = folder / "ledger" / "acts-adjudication.json"
    path.write_text(path.read_text().replace('["a"]', '["c"]'))
    assert annotate.merge(folder).outcomes["acts"].tied == 0
    assert "2 ties of acts were settled by one of their parties" in caplog.text
    Team("existing", {"lab": Server("")}, [Annotator("d", "lab")]).save(folder)
    assert annotate.merge(folder, adjudicator="d").outcomes["acts"].tied == 2


@pytest.mark.parametrize("name", ["ledger.jsonl", "acts.json"])
def test_a_later_format_asks_for_an_upgrade_and_is_left_alone(folder, mgcrs, name):
    path = folder / "ledger" / name
    path.write_bytes(later := path.read_bytes().replace(b'"format_version":1', b'"format_version":99'))
    message = mgcrs("annotate", "merge", folder, status=1).stderr
    assert f"{name} has format 99" in message
    assert "upgrade mgcrs-data" in message
    assert path.read_bytes() == later
