import csv
import json
import re
import shutil
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from mgcrs_data import bench
from mgcrs_data.bench.board.published import papers
from mgcrs_data.graph import Graph, GraphRow, dialogue_source

ODD_NAME = r"=a_b & 50% {x} \y | *z* <i>" + "\n[l](u)"


def f1_cells(board):
    (group,) = board.groups
    return {entry.name: group.sections[0].headline.cells[entry] for entry in group.entries}


def edit(path, change):
    value = json.loads(path.read_text("utf-8"))
    change(value)
    path.write_text(json.dumps(value))


def test_the_leader_and_those_that_tie_with_it_are_marked(scored):
    cells = f1_cells(bench.build_board([scored("far", 30), scored("best"), scored("close", 2)]))
    assert [(name, cell.mark) for name, cell in cells.items()] == [
        ("best", "leader"),
        ("close", "tie"),
        ("far", ""),
    ]


def test_seeds_make_one_entry_with_a_mean_and_a_spread(scored):
    runs = [scored(f"r{seed}", wrong, name="system", seed=seed) for seed, wrong in enumerate([6, 18])]
    (cell,) = f1_cells(bench.build_board([*runs, runs[0]])).values()
    assert (cell.score.value, cell.spread) == pytest.approx((0.8, 0.02**0.5))


def test_other_settings_or_a_repeated_seed_make_another_entry(run, spy, tmp_path):
    for folder, epochs in {"a": 1, "b": 2, "c": 2}.items():
        run(folder, "spies:Spy", tasks="nlg", settings={"epochs": epochs})
    board = bench.build_board([tmp_path])
    assert set(f1_cells(board)) == {f"spies:Spy (epochs={variant})" for variant in ("1", "2, b", "2, c")}
    ppl = board.groups[0].sections[0].columns[-1]
    assert (ppl.metric, {cell.mark for cell in ppl.cells.values()}) == ("ppl", {""})


def test_only_runs_of_one_signature_share_a_group_and_oracle_runs_stand_apart(scored, corpus, tmp_path):
    for folder, source in {"fair": "a.csv", "oracle": dialogue_source(list(corpus)[-1])}.items():
        scored(folder, graph=Graph.from_rows([GraphRow("movie", "甲", "导演", "乙", (source,))]))
    scored("plain")
    scored("zero", shots=0)
    groups = bench.build_board([tmp_path]).groups
    assert [[entry.name for entry in group.entries] for group in groups] == [
        ["zero"],
        ["fair"],
        ["plain"],
        ["oracle"],
    ]
    assert groups[1].signature == groups[3].signature


def test_zero_shot_starts_the_shots_curve_and_all_the_data_ends_it(run, tmp_path):
    for shots in (0, 4, None):
        run(str(shots), tasks="nlg", shots=shots)
    run("apart", tasks="nlg", shots=2, background=True)
    (curve,) = bench.build_board([tmp_path]).curves
    stored = [bench.read_result(tmp_path / name).tasks["nlg"].metrics["f1"] for name in ("0", "4", "None")]
    assert (curve.shots, curve.plots[0].lines) == (["0", "4", "12"], {"previous": stored})


def raise_f1(folder):
    edit(folder / "result.json", lambda result: result["tasks"]["nlg"]["metrics"]["f1"].update(value=1.0))


def claim_another_test_set(folder):
    edit(folder / "result.json", lambda r: r.update(signature=re.sub("test:", "test:0", r["signature"])))


def drop_a_prediction(folder):
    (folder / "predictions.jsonl").write_bytes(
        (folder / "predictions.jsonl").read_bytes().partition(b"\n")[2]
    )


@pytest.mark.parametrize(
    ("change", "kind", "message"),
    [
        (raise_f1, "mismatch", "nlg f1 is stored as 1, and the predictions give 0.9"),
        (claim_another_test_set, "mismatch", "does not match its signature"),
        (drop_a_prediction, "mismatch", "is missing"),
        (lambda folder: (folder / "test.parquet").write_bytes(b"PAR1"), "mismatch", "damaged"),
        (lambda folder: (folder / "predictions.jsonl").unlink(), "unverified", "cannot be recomputed"),
    ],
)
def test_a_result_that_its_files_do_not_give_is_flagged_and_not_ranked(
    mgcrs, scored, tmp_path, change, kind, message
):
    scored("honest", 30)
    change(scored("doubtful", 6))
    board = bench.build_board([tmp_path])
    (entry,) = board.flagged
    assert (entry.folders, entry.flag.kind) == (["doubtful"], kind)
    assert not any(cell.mark for group in board.groups for cell in group.sections[0].headline.cells.values())
    for form in ("html", "md", "csv", "tex"):
        assert message in mgcrs("bench", "board", tmp_path, "-o", tmp_path / f"b.{form}").stderr
        assert kind in (tmp_path / f"b.{form}").read_text("utf-8")


def test_a_run_needs_nothing_but_its_folder_and_hidden_leftovers_are_no_runs(run, tmp_path):
    run(tasks="all")
    for name in ("moved", ".killed.partial"):
        shutil.copytree(
            tmp_path / "run", tmp_path / "elsewhere" / name, ignore=shutil.ignore_patterns("model")
        )
    (entry,) = bench.build_board([tmp_path / "elsewhere"]).groups[0].entries
    assert (entry.folders, entry.flag) == (["moved"], None)


def test_wrong_usage_writes_nothing(mgcrs, scored, tmp_path):
    folder = scored("run")
    assert ".html, .md" in mgcrs("bench", "board", folder, "-o", folder / "result.json", status=2).stderr
    assert (
        "no such folder" in mgcrs("bench", "board", folder, "typo", "-o", tmp_path / "b.md", status=2).stderr
    )
    assert (
        "no run at"
        in mgcrs("bench", "board", folder / "test.parquet", "-o", tmp_path / "b.md", status=2).stderr
    )
    assert not (tmp_path / "b.md").exists()


@pytest.fixture
def written(scored, tmp_path):
    def written(form):
        bench.write_board([scored("a", 6, name=ODD_NAME), scored("b", 30)], tmp_path / f"board.{form}")
        return (tmp_path / f"board.{form}").read_text("utf-8-sig")

    return written


def test_csv_has_a_row_per_score_and_no_formula(written):
    rows = [row for row in csv.DictReader(written("csv").splitlines(keepends=True)) if row["metric"] == "f1"]
    assert [(row["system"], row["value"], row["mark"]) for row in rows] == [
        ("'" + ODD_NAME, "0.9", "leader"),
        ("b", "0.5", ""),
    ]


def test_markdown_renders_as_a_table_whose_names_stay_text(written):
    tokens = MarkdownIt("commonmark").enable("table").parse(written("md"))
    cells = [after.children for token, after in pairwise(tokens) if token.type == "td_open"]
    assert [(part.type, part.content) for part in cells[0]] == [("text", ODD_NAME.replace("\n", " "))]
    assert next(part.content for part in cells[2] if part.content) == "0.900"
    assert len(cells) == 2 * 10


def test_latex_escapes_names_and_every_row_has_all_its_cells(written):
    text = written("tex")
    assert (
        r"=a\_b \& 50\% \{x\} \textbackslash{}y \textbar{} {*}z{*} \textless{}i\textgreater{} {[}l{]}(u)"
        in text
    )
    assert r"\textbf{0.900}" in text
    assert {len(re.findall(r"(?<!\\)&", row)) for row in text.splitlines() if row.endswith(r"\\")} == {8}


def test_the_published_figures_are_those_of_the_papers(shared):
    for paper in papers():
        text = (shared.parent / "papers" / f"{paper.name.lower()}.txt").read_text("utf-8")
        for table in paper.tables:
            for _, *figures in table.rows:
                assert len(figures) == len(table.columns)
                assert re.search(".*".join(re.escape(figure) for figure in figures if figure != "–"), text)
