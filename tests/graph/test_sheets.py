import json

import pandas as pd
import pytest

from mgcrs_data.errors import DataError
from mgcrs_data.graph import build

FILM = {
    "title": "功夫",
    "actors": [{"name": "周星驰", "url": "/1"}, {"name": "元秋", "url": "/2"}],
    "rating": {"average": "8.9", "votes": "12"},
    "details": {"导演": "周星驰", "胶片": "35mm"},
}
WRITERS = {
    "jsonl": lambda path: path.write_text(json.dumps(FILM)),
    "txt": lambda path: path.write_text(json.dumps(FILM)),
    "parquet": lambda path: pd.DataFrame([FILM]).to_parquet(path),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_nested_object_gives_its_name_or_else_its_fields(tmp_path, caplog, suffix):
    WRITERS[suffix](path := tmp_path / f"movies.{suffix}")
    assert {(row.relation, row.object) for row in build(path).graph} == {
        ("主演", "周星驰"),
        ("主演", "元秋"),
        ("评分", "8.9"),
        ("导演", "周星驰"),
        ("details.胶片", "35mm"),
    }
    assert "without its url" in caplog.text


def test_a_sheet_without_subjects_is_named(tmp_path, caplog):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"片名": ["功夫"], "导演": ["周星驰"]}).to_excel(book, sheet_name="电影", index=False)
        pd.DataFrame({"谁": ["元秋"], "职业": ["演员"]}).to_excel(book, sheet_name="其他", index=False)
    assert len(build(tmp_path / "a.xlsx").graph) == 1
    assert "sheet 其他 has no header" in caplog.text


@pytest.mark.parametrize("place", [0, 1])
def test_a_relation_that_spells_a_column_of_subjects_makes_no_header(tmp_path, place):
    rows = ["远山 ||| 导演 ||| 林小舟", "近水 ||| 导演 ||| 陈望"]
    rows.insert(place, "远山 ||| 片名 ||| 远山之巅")
    (path := tmp_path / "a.txt").write_text("\n".join(rows), "utf-8")
    graph = build(path, columns=["subject", "relation", "object"]).graph
    assert {(row.subject, row.object) for row in graph} >= {("远山", "林小舟"), ("近水", "陈望")}
    if place:
        with pytest.raises(DataError, match="--columns"):
            build(path)
