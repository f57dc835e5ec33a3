import csv
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RESULTS = {
    (row["run"], row["task"], row["metric"]): float(row["value"])
    for row in csv.DictReader((ROOT / "benchmarks" / "results.csv").read_text("utf-8").splitlines())
}


def test_the_readmes_table_is_what_was_measured():
    readme = (ROOT / "README.md").read_text("utf-8")
    columns = re.findall(r"\| (\w+) `(\w+)`", readme)
    rows = re.findall(r"^\| `(\w+)` \|(.*)\|$", readme, re.MULTILINE)
    assert [model for model, _ in rows] == ["blind", "retrieval", "onepass"]
    for model, cells in rows:
        measured = [RESULTS.get((f"graph-zh_{model}_shots100_seed0", *column)) for column in columns]
        shown = [float(cell) if cell.strip() else None for cell in cells.split("|")]
        assert shown == pytest.approx(measured, abs=0.00051)


def test_every_link_in_the_manual_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
