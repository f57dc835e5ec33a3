import csv
import json
import re
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from mgcrs_data import bench
from mgcrs_data.bench.board.published import papers
from mgcrs_data.corpus import Corpus
from mgcrs_data.graph import Graph, GraphRow, dialogue_source

FORMS = ("html", "md", "csv", "tex")
RELEASE_1 = Path(__file__).parents[1] / "stored" / "release_1"
ODD_NAME = r"=a_b & 50% {x} \y | *z* <i>" + "\n[l](u)"


def f1_cells(board):
    (group,) = board.groups
    return {entry.name: group.sections[0].headline.cells[entry] for entry in group.entries}


def column(board, metric):
    return next(one for one in board.groups[0].sections[0].columns if one.metric == metric)


def forms(runs, folder):
    """The board's text in each form."""
    for form in FORMS:
        bench.write_board(runs, folder / f"board.{form}")
    return {form: (folder / f"board.{form}").read_text("utf-8-sig") for form in FORMS}


def csv_rows(text):
    return list(csv.DictReader(text.splitlines(keepends=True)))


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
    assert not column(board, "ppl").ranked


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


def test_one_more_run_at_a_shot_count_breaks_no_line(run, tmp_path):
    for shots in (2, 4, 12):
        run(f"a{shots}", tasks="nlg", shots=shots)
    run("b4", tasks="nlg", shots=4)
    run("c4", tasks="dap,nlg", shots=4)
    run("whole", tasks="nlg")
    (curve,) = bench.build_board([tmp_path]).curves
    assert curve.shots == ["2", "4", "12"]
    assert {name: list(map(bool, line)) for name, line in curve.plots[0].lines.items()} == {
        "previous": [True, True, True],
        "previous, again in b4": [False, True, False],
        "previous, again in c4": [False, True, False],
        "previous, again in whole": [False, False, True],
    }


def test_a_line_joins_one_system_and_its_name_says_what_sets_it_apart(run, scored, spy, corpus, tmp_path):
    for shots, epochs in {1: 1, 2: 1, 4: 5}.items():
        run(str(shots), "spies:Spy", tasks="nlg", shots=shots, settings={"epochs": epochs})
    run("text", "spies:Spy", tasks="nlg", shots=6, history="text")
    scored("outside", name="spies:Spy", train=corpus.select("train"), shots=8)
    board = bench.build_board([tmp_path])
    (curve,) = board.curves
    assert (curve.title, curve.shots) == ("test (zh) · gold history", ["1", "2", "4", "8"])
    assert {name: list(map(bool, line)) for name, line in curve.plots[0].lines.items()} == {
        "spies:Spy (epochs=1)": [True, True, False, False],
        "spies:Spy (epochs=5)": [False, False, True, False],
        "spies:Spy (self-reported)": [False, False, False, True],
    }
    assert board.groups[0].title == "test (zh) · 6 shots · text history"


def test_no_two_groups_or_curves_have_one_title(run, corpus, tmp_path):
    english = Corpus.from_dialogues(replace(one, language="en") for one in corpus.select("test"))
    fewer = Corpus.from_dialogues(list(corpus.select("train"))[:6])
    for name, options in {"zh": {}, "en": {"test": english}, "fewer": {"train": fewer}}.items():
        for shots in (1, 2):
            run(f"{name}{shots}", tasks="nlg", shots=shots, **options)
    board = bench.build_board([tmp_path])
    assert len({group.title for group in board.groups}) == 6
    assert {curve.title for curve in board.curves} == {
        "test (en) · gold history",
        "test (zh) · gold history · train films.parquet@train",
        "test (zh) · gold history · train the corpus",
    }


def test_nothing_leads_without_a_test_or_where_all_scores_are_equal(scored):
    board = bench.build_board([scored("best"), scored("far", 30)])
    assert len({cell.score.value for cell in column(board, "dist1").cells.values()}) == 2
    assert {cell.mark for cell in column(board, "dist1").cells.values()} == {""}
    cells = f1_cells(bench.build_board([scored("a", 60), scored("b", 60, "差")])).values()
    assert {(cell.score.value, cell.mark) for cell in cells} == {(0, "")}


def test_every_form_counts_unparsed_outputs_a_seed_and_gives_a_metrics_own_n(scored, tmp_path):
    runs = [scored(f"r{seed}", wrong, None, name="a", seed=seed) for seed, wrong in enumerate([40, 45])]
    texts = forms(runs, tmp_path)
    for form, n in {"html": "n = 20", "md": "n=20", "tex": "$n$=20"}.items():
        assert ("42.5 unparsed" in texts[form], n in texts[form]) == (True, True), form
    rows = {row["metric"]: (row["n"], row["task_n"], row["unparsed"]) for row in csv_rows(texts["csv"])}
    assert (rows["f1"], rows["knowledge_f1"]) == (("60", "60", "42.5"), ("20", "60", "42.5"))


def test_every_form_says_how_a_run_was_made(run, tmp_path):
    run(tasks="nlg")
    made = {
        "version": "7.1",
        "commit": "ab12" * 10,
        "device": "Tesla T4",
        "precision": "bf16",
        "processes": 4,
    }
    edit(tmp_path / "run" / "result.json", lambda result: result.update(environment=made))
    texts = forms([tmp_path / "run"], tmp_path)
    assert {key: csv_rows(texts["csv"])[0][key] for key in made} == {k: str(v) for k, v in made.items()}
    for form in ("html", "md", "tex"):
        assert "mgcrs-data 7.1, commit ab12ab12ab, Tesla T4, bf16, 4 processes" in texts[form]


def test_runs_of_the_first_release_show_their_figures_apart_and_marked(run, tmp_path):
    run(tasks="nlg")
    old = shutil.copytree(RELEASE_1 / "retrieval", tmp_path / "old", ignore=shutil.ignore_patterns("model"))
    offered = {"name": "other.parquet", "hash": "0", "dialogues": 1, "corpora": ["other"]}
    edit(old / "result.json", lambda result: result["data"].update(pretrain=[offered]))
    edit(old / "result.json", lambda r: r.update(signature=re.sub(r"kg:\w+", "kg:0a", r["signature"])))
    new, earlier = bench.build_board([tmp_path]).groups
    assert (new.notes, earlier.entries[0].flag) == ([], None)
    assert earlier.title.endswith("offered a graph · earlier rules")
    figure = f"{bench.read_result(old).tasks['nlg'].metrics['f1'].value:.3f}"
    for form, text in forms([tmp_path], tmp_path).items():
        assert ("earlier rules" in text, "offered other.parquet" in text) == (True, True), form
        assert ("with a graph" in text, "pre-trained on other" in text) == (False, False), form
        assert form == "csv" or ("Measured under the earlier rules" in text and figure in text)


def test_a_graph_that_only_judged_the_replies_is_not_claimed_and_its_verdict_is_not_ranked(run, tmp_path):
    graph = Graph.from_rows([GraphRow("movie", "甲", "导演", "乙", ("a.csv",))])
    run("given", "previous", tasks="nlg", graph=graph)
    run("plain", "previous", tasks="nlg", seed=1)
    run("other", "retrieval", tasks="nlg")
    board = bench.build_board([tmp_path])
    (group,) = board.groups
    assert (len(group.entries), "graph" in group.title) == (3, False)
    assert not column(board, "fact_precision").ranked
    assert "checked against different graphs" in " ".join(group.sections[0].notes)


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
    for form in FORMS:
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


def test_runs_are_found_at_any_depth_and_named_by_as_much_of_their_path_as_it_takes(scored, tmp_path):
    for folder in ("zh/few/run", "zh/all/run", "top"):
        scored(folder, name="system")
    (tmp_path / "zh" / "loop").symlink_to(tmp_path)
    (group,) = bench.build_board([tmp_path]).groups
    assert [entry.name for entry in group.entries] == ["system (all/run)", "system (few/run)", "system (top)"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:500]),
        lambda path: edit(path, lambda result: result.update(tasks={})),
        lambda path: edit(path, lambda result: result.update(format_version=99)),
        Path.unlink,
    ],
)
def test_a_run_without_a_readable_result_is_named_and_stops_no_other(mgcrs, scored, tmp_path, damage):
    scored("sound")
    damage(scored("broken") / "result.json")
    for form in FORMS:
        assert "broken is left out" in mgcrs("bench", "board", tmp_path, "-o", tmp_path / f"b.{form}").stderr
        text = (tmp_path / f"b.{form}").read_text("utf-8")
        assert ("sound" in text, "broken" in text, str(tmp_path) in text) == (True, form != "csv", False)
    mgcrs("bench", "board", tmp_path / "broken", "-o", tmp_path / "none.md", status=1)
    assert not (tmp_path / "none.md").exists()


@pytest.mark.parametrize("form", FORMS)
def test_a_board_replaces_only_a_board(mgcrs, scored, tmp_path, form):
    folder, output = scored("run"), tmp_path / f"mine.{form}"
    for title in ("First", "Second\nline"):
        mgcrs("bench", "board", folder, "-o", output, "--title", title)
    output.write_bytes(own := b"# My paper\n\nIts tables:\n" + output.read_bytes())
    assert "left as it is" in mgcrs("bench", "board", folder, "-o", output, status=2).stderr
    assert output.read_bytes() == own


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
    rows = [row for row in csv_rows(written("csv")) if row["metric"] == "f1"]
    assert [(row["system"], row["value"], row["mark"]) for row in rows] == [
        ("'" + ODD_NAME, "0.9", "leader"),
        ("b", "0.5", ""),
    ]


def test_markdown_renders_as_a_table_whose_names_stay_text(written):
    tokens = MarkdownIt("commonmark").enable("table").parse(written("md"))
    cells = [after.children for token, after in pairwise(tokens) if token.type == "td_open"]
    assert [(part.type, part.content) for part in cells[0]] == [("text", ODD_NAME.replace("\n", " "))]
    assert next(part.content for part in cells[2] if part.content) == "0.900"
    assert len(cells) == 2 * 11


def test_latex_escapes_names_and_every_row_has_all_its_cells(written):
    text = written("tex")
    assert (
        r"=a\_b \& 50\% \{x\} \textbackslash{}y \textbar{} {*}z{*} \textless{}i\textgreater{} {[}l{]}(u)"
        in text
    )
    assert r"\textbf{0.900}" in text
    assert {len(re.findall(r"(?<!\\)&", row)) for row in text.splitlines() if row.endswith(r"\\")} == {9}


def test_the_published_figures_are_those_of_the_papers(shared):
    for paper in papers():
        text = (shared.parent / "papers" / f"{paper.name.lower()}.txt").read_text("utf-8")
        for table in paper.tables:
            for _, *figures in table.rows:
                assert len(figures) == len(table.columns)
                assert re.search(".*".join(re.escape(figure) for figure in figures if figure != "–"), text)
