"""The task `conversation`, checked with scripted bots."""

import json
import re
import tomllib
from pathlib import Path

import pytest

import mgcrs_data
from mgcrs_data import bench
from mgcrs_data.corpus.identity import bare
from mgcrs_data.dialogue.simulation.lines import WORDINGS
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph import Graph
from mgcrs_data.models import Model
from mgcrs_data.resources import resource
from mgcrs_data.tasks.moves import SimulatedExchange

METRICS = ("answer_acc", "abstain_acc", "success", "offer_precision")
# What each line of the user means, by conversation and turn. Only the bot that is to be perfect looks.
MOVES = {}


class Scripted(Model):
    tasks = ("response",)

    def predict(self, examples):
        return [self.reply(example, list(self.context.graph)) for example in examples]


class Reader(Scripted):
    def reply(self, example, rows):
        move = MOVES[example.history[-1].text, example.dialogue]
        if move.kind in ("by name", "by pronoun"):
            return next(
                f"That is {r.object}."
                for r in rows
                if (r.subject, r.relation) == (move.subject, move.relation)
            )
        if move.kind not in ("wish", "refusal"):
            return "I see, but I don't know."
        said = " ".join(turn.text for turn in example.history if turn.speaker == "bot")
        barred = {*move.refused, *(row.subject for row in rows if row.object in move.dislikes)}
        titles = [row.subject for row in rows if row.object in move.likes and row.subject not in barred]
        return f'Try "{min(titles, key=lambda title: f'"{title}"' in said)}".'


class Lister(Scripted):
    def reply(self, example, rows):
        return ", ".join(dict.fromkeys(part for row in rows for part in (f'"{row.subject}"', row.object)))


class Abstainer(Scripted):
    def reply(self, example, rows):
        return "Sorry, I don't know."


@pytest.fixture(scope="module")
def runs(books, shop_test, tmp_path_factory):
    from mgcrs_data.dialogue.simulation.user import SimulatedUser

    folder, script = tmp_path_factory.mktemp("runs"), SimulatedUser.script

    def overheard(user):
        own, reply = script(user), None
        while step := next(iter([own.send(reply)])):
            MOVES[step[1].text, f"conversation-{int(user._seed.split()[-1]) + 1:03}"] = step[0]
            reply = yield step
            if step[0].kind == "leaving":
                return

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SimulatedUser, "script", overheard)
        for bot in (Reader, Lister, Abstainer):
            bench.run(
                bot, test=shop_test, graph=books, shots=0, tasks="conversation", output=folder / bot.__name__
            )
    return folder


def scores(run):
    metrics = bench.read_result(run).tasks["conversation"].metrics
    return {name: score.value for name, score in metrics.items()}


def exchanges(run):
    return [answer.output for answer in bench.read_answers(run)]


def test_a_bot_that_reads_the_graph_scores_1_and_neither_listing_nor_abstaining_wins(runs):
    assert scores(runs / "Reader") == dict.fromkeys((*METRICS, "turns"), 1)
    assert scores(runs / "Abstainer") == {"answer_acc": 0, "abstain_acc": 1, "success": 0}
    lister = scores(runs / "Lister")
    assert (lister["answer_acc"], lister["abstain_acc"]) == (0, 0)
    assert lister["success"] < 0.4


def test_the_user_does_everything_reacts_and_never_names_what_it_hopes_for(runs, books):
    reader, abstainer = exchanges(runs / "Reader"), exchanges(runs / "Abstainer")
    assert len({one.move.kind for one in reader}) == 11
    assert max(one.move.attempt for one in reader) == 1
    assert max(one.move.attempt for one in abstainer) == 5
    assert not any(books.mentions(one.utterance) for one in abstainer if one.move.kind == "wish")
    # It meets every bot with the same questions.
    ours, theirs = ([one for one in own if one.move.kind == "by name"] for own in (reader, abstainer))
    assert [one.utterance for one in ours] == [one.utterance for one in theirs]


def test_its_lines_are_the_test_dialogues_own_with_other_entities_in_them(runs):
    own = {one.utterance for one in exchanges(runs / "Reader") if one.wording == "test dialogues"}
    assert "Good day to you" in own
    assert any(re.search('And "?Kindred"? is yours for what sum', line) for line in own)


def test_no_model_learns_from_a_line_of_the_user():
    def lines(value):
        if isinstance(value, str):
            return {bare(re.sub(r"\{\w+\}", "", value))}
        return (
            set().union(*map(lines, value.values() if isinstance(value, dict) else value)) if value else set()
        )

    nlu = Path(mgcrs_data.__file__).parent / "models" / "nlu"
    taught = [nlu / "utterances.toml", nlu / "attributes.toml", resource("kg", "questions.toml")]
    ours, *theirs = (tomllib.loads(path.read_text("utf-8")) for path in (WORDINGS, *taught))
    assert lines([ours["zh"], ours["en"]]) & lines(theirs) <= {""}


def test_runs_are_compared_and_scored_again_from_their_transcripts(runs, tmp_path):
    gap = bench.compare(runs / "Abstainer", runs / "Reader").tasks["conversation"].metrics["answer_acc"]
    assert (gap.difference, gap.significant) == (1, True)
    slices = bench.read_result(runs / "Reader").tasks["conversation"].slices
    assert slices["question"]["by pronoun"].metrics["answer_acc"].low == 1
    edited = (runs / "Reader").copy(tmp_path / "Reader") / "predictions.jsonl"
    assert not bench.build_board([edited.parent]).flagged
    edited.write_text(edited.read_text("utf-8").replace("That is 1961", "That is 1962"), "utf-8")
    assert "answer_acc" in bench.build_board([edited.parent]).flagged[0].flag.message
    Graph.from_rows(list(Graph.load(edited.with_name("graph.parquet")))[1:]).save(
        edited.with_name("graph.parquet")
    )
    assert "not the graph" in bench.build_board([edited.parent]).flagged[0].flag.message


def test_the_board_leads_from_a_score_to_its_conversations(runs, page, tmp_path):
    bench.write_board([runs], tmp_path / "board.html")
    page.goto((tmp_path / "board.html").as_uri())
    assert "Reader" in page.locator(".scores tbody .system").first.inner_text()
    page.locator(".scores tbody tr", has_text="Abstainer").locator("td button").first.click()
    case = page.locator(".case", has_text="Sorry, I don't know.").first
    assert "expected" in case.inner_text()
    case.get_by_text("the whole conversation").click()
    case.locator("details[open] .line").nth(20).wait_for()


def test_what_a_chat_would_say_for_a_model_without_replies_earns_nothing(books, shop_test, tmp_path):
    bench.run("linear", test=shop_test, graph=books, shots=0, tasks="conversation", output=tmp_path / "run")
    assert scores(tmp_path / "run") == {"answer_acc": 0, "abstain_acc": 0, "success": 0}
    assert {one.reply for one in exchanges(tmp_path / "run")} == {""}


def test_it_needs_a_graph_and_a_model(runs, books, shop_test, tmp_path):
    given = {"test": shop_test, "shots": 0, "output": tmp_path / "run"}
    with pytest.raises(UsageError, match="--kg"):
        bench.run("previous", tasks="conversation", **given)
    with pytest.raises(DataError, match="no entity with a short value"):
        bench.run("previous", tasks="conversation", graph=Graph.from_rows([]), **given)
    with pytest.raises(UsageError, match="needs a model to talk with"):
        bench.score_file(runs / "Reader" / "predictions.jsonl", tasks="conversation", **given)
    assert "conversation" not in bench.run("previous", tasks="all", **given).tasks
    assert (
        "conversation"
        in bench.run("previous", tasks="all", graph=books, **given | {"output": tmp_path / "kg"}).tasks
    )


def test_a_stored_exchange_fits_the_published_schema(runs):
    import jsonschema

    line = json.loads((runs / "Reader" / "predictions.jsonl").read_text("utf-8").splitlines()[3])
    jsonschema.validate(line, json.loads(resource("schemas", "prediction.schema.json").read_bytes()))
    assert isinstance(bench.read_predictions(runs / "Reader")[3].output, SimulatedExchange)
