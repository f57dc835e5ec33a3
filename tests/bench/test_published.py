import json
import re
from pathlib import Path

import jsonschema

ROOT = Path(__file__).parents[2]
RESULTS = {
    path.stem: json.loads(path.read_bytes()) for path in (ROOT / "benchmarks" / "results").glob("*.json")
}


def test_the_published_results_fit_their_schema():
    validator = jsonschema.Draft202012Validator(
        json.loads((ROOT / "schemas" / "result.schema.json").read_bytes())
    )
    assert RESULTS
    assert [name for name, result in RESULTS.items() if not validator.is_valid(result)] == []


def test_the_readmes_table_is_what_was_measured():
    readme = (ROOT / "README.md").read_text("utf-8")
    columns = re.findall(r"\| (\w+) `(\w+)`", readme)
    rows = re.findall(r"^\| `(\w+)` \|(.*)\|$", readme, re.MULTILINE)
    assert len(rows) == 4
    for model, cells in rows:
        tasks = RESULTS[f"durecdial-zh_{model}_shots100_seed0"]["tasks"]
        measured = [f"{tasks[t]['metrics'][m]['value']:.3f}" if t in tasks else "" for t, m in columns]
        assert [cell.strip() for cell in cells.split("|")] == measured


def test_every_link_in_the_manual_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
