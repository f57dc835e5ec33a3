"""Nothing lost and nothing doubled, on a real server that two people share."""

import json
import socket
from contextlib import nullcontext

import httpx
import pytest
from builders import dialogue

from mgcrs_data import annotate
from mgcrs_data.annotate import forms
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import Answer
from mgcrs_data.annotate.server import studio, transfer
from mgcrs_data.annotate.server.studio import Studio
from mgcrs_data.corpus import Act, Turn

QA, TASK = Act("qa"), Act("task")


@pytest.fixture
def raw(saved):
    return saved(dialogue("d", *"一二三四五"))


def keys(tasks):
    return [task["data"]["key"] for task in tasks]


def types(folder):
    return [
        turn.acts[0].type if turn.acts else None for d in annotate.merge(folder).corpus for turn in d.turns
    ]


def test_a_push_that_times_out_after_its_page_was_stored_is_finished_by_the_next(lab, raw, monkeypatch):
    folder, a, b = lab
    add_tasks = Studio.add_tasks

    def time_out(*arguments):
        add_tasks(*arguments)
        raise httpx.ReadTimeout("timed out")

    monkeypatch.setattr(transfer, "_IMPORT_PAGE", 2)
    monkeypatch.setattr(studio, "_LIST_PAGE", 3)
    with monkeypatch.context() as patch:
        patch.setattr(Studio, "add_tasks", time_out)
        with pytest.raises(annotate.ServerError, match="timed out"):
            annotate.push_acts(folder, raw, overlap=2)
    assert [sent.new for sent in annotate.push_acts(folder, raw, overlap=2)] == [3, 5]
    assert [sent.new for sent in annotate.push_acts(folder, raw, overlap=2)] == [0, 0]
    assert (
        keys(a.tasks(folder)) == keys(b.tasks(folder)) == [i.key for i in Ledger(folder).rounds["acts"].items]
    )


def test_a_page_that_lands_during_the_next_push_is_not_doubled(lab, raw, monkeypatch):
    folder, a, _ = lab
    add_tasks = Studio.add_tasks
    monkeypatch.setattr(Studio, "add_tasks", lambda *arguments: [add_tasks(*arguments) for _ in range(2)])
    annotate.push_acts(folder, raw, overlap=2)
    assert len(keys(a.tasks(folder))) == len(set(keys(a.tasks(folder)))) == 5


def test_edits_and_deletions_leave_the_labels_on_record(lab, raw, monkeypatch):
    folder, a, b = lab
    monkeypatch.setattr(studio, "_LIST_PAGE", 2)
    annotate.push_acts(folder, raw, overlap=2)
    own, others, deleted, gone, _ = a.submit(folder, [QA] * 5)
    assert annotate.pull(folder).new == {"label": 5}
    assert annotate.pull(folder).new == {}
    before = (folder / "ledger" / "ledger.jsonl").read_bytes()
    change = {"result": forms.result_of("acts", Ledger(folder).rounds["acts"].items[0], Answer((TASK,)))}
    a.call("PATCH", f"annotations/{own['id']}/", json=change)
    b.call("PATCH", f"annotations/{others['id']}/", json=change)
    b.call("DELETE", f"annotations/{deleted['id']}/")
    b.call("DELETE", f"tasks/{gone['task']}/")
    assert annotate.pull(folder).new == {"label": 1, "edited_by_another": 1, "deleted": 2}
    assert annotate.pull(folder).new == {}
    assert (folder / "ledger" / "ledger.jsonl").read_bytes().startswith(before)
    assert types(folder) == ["task", "qa", "qa", "qa", "qa"]

    for person in (a, b):
        person.call("DELETE", f"projects/{person.project(folder)}/")
    annotate.pull(folder)
    assert [sent.new for sent in annotate.push(folder)] == [0, 5]
    assert types(folder) == ["task", "qa", "qa", "qa", "qa"]


def test_skips_drafts_and_invalid_values_are_reported_and_are_no_labels(lab, raw, mgcrs):
    folder, a, _ = lab
    annotate.push_acts(folder, raw, overlap=2)
    (label,) = a.submit(folder, [QA])
    a.submit(folder, [None, QA], was_cancelled=True)
    a.submit(folder, [None, None, [label["result"][0] | {"value": {"choices": ["gossip"]}}]])
    a.call("POST", f"tasks/{a.tasks(folder)[3]['id']}/drafts", json={"result": label["result"]})
    warnings = json.loads(mgcrs("annotate", "pull", folder, "--json").stdout)["warnings"]
    assert sorted(warning["rule"] for warning in warnings) == ["draft", "invalid", "skip"]
    assert "dialogue d, turn 2" in (printed := mgcrs("annotate", "pull", folder).stdout)
    assert "'gossip' is not a choice" in printed
    assert types(folder) == ["qa", None, None, None, None]
    work = annotate.status(folder).annotators[0]
    assert (work.done, work.skipped, work.drafts, work.invalid) == (1, 1, 1, 1)


def test_a_skipped_item_goes_to_someone_else_once(lab, raw, caplog):
    folder, a, b = lab
    annotate.push_acts(folder, raw)
    (skipped,) = keys(a.tasks(folder))[:1]
    a.submit(folder, [QA], was_cancelled=True)
    annotate.pull(folder)
    assert keys(b.tasks(folder))[-1] == skipped
    b.submit(folder, [QA if key == skipped else None for key in keys(b.tasks(folder))], was_cancelled=True)
    annotate.pull(folder)
    assert "nobody else can take them" in caplog.text
    assert [keys(person.tasks(folder)).count(skipped) for person in (a, b)] == [1, 1]


def test_open_work_goes_to_a_newcomer_and_is_taken_from_one_who_leaves(lab, enrol_c, saved, mgcrs):
    folder, a, b = lab
    gold = saved(dialogue("g", Turn("user", "金", acts=(QA,))), name="gold.parquet")
    raw = saved(*(dialogue(id_, f"{id_}1", f"{id_}2") for id_ in "defghijk".upper()))
    mgcrs("annotate", "push", folder, "acts", raw, "--gold", gold)

    def texts(person):
        return [task["data"]["item"] for task in person.tasks(folder) if task["data"]["item"] != "金"]

    done = texts(a)[-2:]
    a.submit(folder, [QA if task["data"]["item"] in done else None for task in a.tasks(folder)])
    c = enrol_c()
    mgcrs("annotate", "reassign", folder, "--to", "c")
    assert sorted([len(texts(a)) - 2, len(texts(b)), len(texts(c))]) == [4, 5, 5]
    assert len(c.tasks(folder)) == len(texts(c)) + 1

    mgcrs("annotate", "reassign", folder, "--from", "a")
    assert [task["data"]["item"] for task in a.tasks(folder)] == done
    assert len({*done, *texts(b), *texts(c)}) == len(done + texts(b) + texts(c)) == 16
    mgcrs("annotate", "push", folder, "acts", saved(dialogue("new", *"一二三"), name="new.parquet"))
    assert texts(a) == done
    assert annotate.merge(folder).outcomes["acts"].settled == 2
    assert "nobody would be left" in mgcrs("annotate", "reassign", folder, "--from", "b,c", status=2).stderr


def test_an_answer_that_comes_in_as_its_task_is_withdrawn_is_kept(lab, raw, monkeypatch):
    folder, a, _ = lab
    annotate.push_acts(folder, raw)
    delete = Studio.delete_unanswered

    def answer_first(studio, project, ids):
        if ids:
            a.submit(folder, [QA])
        delete(studio, project, ids)

    monkeypatch.setattr(Studio, "delete_unanswered", answer_first)
    annotate.reassign(folder, leaving=["a"])
    assert (len(a.tasks(folder)), annotate.pull(folder).new) == (1, {"label": 1})


def test_a_project_of_format_1_keeps_its_tasks_and_new_ones_get_the_current_form(lab, raw, saved):
    folder, a, _ = lab
    annotate.push_acts(folder, raw, overlap=2)
    first = a.project(folder)
    a.call(
        "PATCH",
        f"projects/{first}/",
        json={"description": f"[mgcrs {Ledger(folder).rounds['acts'].batch('a')}]"},
    )
    a.submit(folder, [QA])
    assert [sent.new for sent in annotate.push(folder)] == [0, 0]
    grown = saved(dialogue("d", *"一二三四五"), dialogue("e", "六"))
    shares = [(s.tasks, s.new) for s in annotate.push_acts(folder, grown, overlap=2) if s.annotator == "a"]
    assert (shares, a.project(folder) == first) == ([(1, 1), (5, 0)], False)
    a.submit(folder, [TASK])
    assert annotate.pull(folder).new == {"label": 2}
    assert types(folder) == ["qa", None, None, None, None, "task"]


@pytest.mark.parametrize("end", ["completed", "failed"])
def test_an_import_that_runs_in_the_background_is_awaited(end, monkeypatch):
    """The replies are those of `ImportAPI.async_import` and `ProjectImportAPI` in Label Studio's source."""
    states = ["created", "in_progress", end]

    def reply(request):
        if request.method == "POST":
            return httpx.Response(201, json={"import": 7})
        assert request.url.path == "/api/projects/3/imports/7/"
        return httpx.Response(200, json={"status": states.pop(0), "error": "no room"})

    monkeypatch.setattr(studio, "_POLL_SECONDS", 0)
    server = Studio("http://127.0.0.1", "token", httpx.Client(transport=httpx.MockTransport(reply)))
    with pytest.raises(annotate.ServerError, match="no room") if end == "failed" else nullcontext():
        server.add_tasks(3, [{}])
    assert not states


def test_the_servers_own_export_reads_offline_as_a_pull_does(lab, raw, mgcrs, tmp_path, monkeypatch):
    folder, a, _ = lab
    annotate.push_acts(folder, raw, overlap=2)
    a.submit(folder, [QA, TASK])
    (tmp_path / "export.json").write_bytes(a.http.get(f"/api/projects/{a.project(folder)}/export").content)
    with monkeypatch.context() as patch:
        patch.delenv("LABEL_STUDIO_API_KEY")
        assert "2 label" in mgcrs("annotate", "pull", folder, tmp_path / "export.json").stdout
    assert annotate.pull(folder).new == {}
    assert annotate.status(folder).annotators[0].done == 2


def test_a_personal_access_token_works_too_and_is_never_stored(lab, raw, monkeypatch):
    folder, a, _ = lab
    token = a.call("POST", "token/")["token"]
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    assert sum(sent.new for sent in annotate.push_acts(folder, raw)) == 5
    assert not any(token.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", forged := token[:-8] + "A" * 8)
    with pytest.raises(annotate.ServerError, match="refused the token") as error:
        annotate.pull(folder)
    assert forged not in str(error.value)


@pytest.mark.parametrize(
    ("token", "status", "message"),
    [
        ("wrong0token", 1, "refused the token in"),
        ("wrong0token\nmore", 2, "no token has"),
        ("", 2, "is not set"),
    ],
)
def test_a_wrong_token_gets_a_message_without_it(lab, raw, mgcrs, monkeypatch, token, status, message):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    output = mgcrs("annotate", "push", lab[0], "acts", raw, status=status).output
    assert message in output
    assert "wrong0token" not in output


def test_a_server_that_is_down_gets_a_message(mgcrs, tmp_path, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "some0token")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        output = mgcrs("annotate", "serve", tmp_path, "--annotators", "a", "--url", url, status=1).output
    assert f"{url} is down" in output
    assert "some0token" not in output


def test_gold_answers_and_system_names_are_nowhere_on_the_server(lab, raw, saved, sample, mgcrs):
    folder, a, _ = lab
    gold = saved(
        dialogue("secret-id", Turn("user", "六", acts=(Act("qa", "secret-topic", ("secret-fact",)),))),
        name="g",
    )
    mgcrs("annotate", "push", folder, "acts", raw, "--gold", gold, "--review")
    runs = [sample / "runs" / name for name in ("retrieval", "previous")]
    mgcrs("annotate", "push", folder, "ratings", *runs, "--sample", 1)
    projects = [a.call("GET", f"projects/{a.project(folder, name)}/") for name in Ledger(folder).rounds]
    held = json.dumps(
        [projects, *(a.tasks(folder, name) for name in Ledger(folder).rounds)], ensure_ascii=False
    )
    assert "六" in held
    assert not any(word in held for word in ("secret-", "retrieval", "runs/", "sample-"))
