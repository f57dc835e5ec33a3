"""Real servers, and a folder whose servers are down and whose labels arrive as exports."""

import json
from contextlib import suppress
from itertools import count

import httpx
import pytest

from mgcrs_data import annotate, bench, corpus, formats, graph
from mgcrs_data.annotate import forms
from mgcrs_data.annotate.forms.results import chosen
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import Answer
from mgcrs_data.annotate.server.team import Annotator, Login, Server, Team
from mgcrs_data.demo import SAMPLE


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The model-written sample as corpus.parquet and graph.parquet, and three runs of it."""
    folder = tmp_path_factory.mktemp("sample")
    dialogues = corpus.split(formats.convert("mixedfs", [SAMPLE / "dialogues.jsonl"]), "70/10/20")
    facts = graph.build(SAMPLE / "triples.csv").graph
    dialogues.save(folder / "corpus.parquet")
    facts.save(folder / "graph.parquet")
    splits = {split: dialogues.select(split) for split in ("train", "test")}
    for model in ("linear", "retrieval", "previous"):
        bench.run(model, graph=facts, output=folder / "runs" / model, **splits)
    return folder


@pytest.fixture
def saved(tmp_path):
    def save(*dialogues, name="corpus.parquet"):
        corpus.Corpus.from_dialogues(dialogues).save(tmp_path / name)
        return tmp_path / name

    return save


def _result(planned, item, given):
    """A raw result as it is, and anything else as the form gives it when it is filled in by hand."""
    if isinstance(given, list):
        return given
    if isinstance(given, dict):
        given = Answer(scores=given)
    result = forms.result_of(planned.form, item, Answer((given,)) if isinstance(given, corpus.Act) else given)
    return [chosen("ruling", ["own"]), *result] if planned.name == "acts-adjudication" else result


class Offline:
    """Annotators a, b and c. What they answer is written as Label Studio exports it, and read from there."""

    def __init__(self, folder):
        self.folder, self._ticks = folder, count(1)
        logins = {name: Login(f"{name}@mgcrs.local", "") for name in "abc"}
        servers = {name: Server("", login, "token") for name, login in logins.items()}
        Team("separate", servers, [Annotator(name, name, login) for name, login in logins.items()]).save(
            folder
        )
        for name in logins:
            Ledger(folder).note_accounts(name, {1: name})

    def plan(self, push, *arguments, **options):
        with suppress(annotate.ServerError):
            push(self.folder, *arguments, **options)

    def items(self, round="acts"):
        return Ledger(self.folder).rounds[round].items

    def sent(self, round="acts"):
        planned = Ledger(self.folder).rounds[round]
        return [forms.task(planned, item, name) for item in planned.items for name in item.assignees]

    def export(self, name, answers, round="acts", **fields):
        """`answers` has, for each item in turn, an answer, a raw result, or None."""
        planned, tasks = Ledger(self.folder).rounds[round], []
        for number, (item, given) in enumerate(zip(planned.items, answers, strict=False)):
            if given is not None:
                result = _result(planned, item, given)
                annotation = {"id": number, "result": result, "completed_by": 1, "updated_by": 1}
                annotation |= {"updated_at": f"2026-01-01T00:00:00.{next(self._ticks):06}Z"} | fields
                tasks.append({"id": number, **forms.task(planned, item, name), "annotations": [annotation]})
        path = self.folder.parent / f"export-{next(self._ticks)}.json"
        path.write_text(json.dumps(tasks, ensure_ascii=False), encoding="utf-8")
        return path

    def answer(self, name, answers, round="acts", **fields):
        return annotate.pull(self.folder, [self.export(name, answers, round, **fields)])


@pytest.fixture
def offline(tmp_path):
    return Offline(tmp_path / "work")


class Person:
    """An annotator's session on a real server, logged in as in a browser."""

    def __init__(self, name, url, email, password):
        self.name, self.url, self.email, self.password = name, url, email, password
        self.http = httpx.Client(base_url=url, trust_env=False, timeout=120)
        csrf = self.http.get("/user/login/").cookies["csrftoken"]
        form = {"email": email, "password": password, "csrfmiddlewaretoken": csrf, "persist_session": "on"}
        assert self.http.post("/user/login/", data=form).is_redirect

    def call(self, method, path, **options):
        reply = self.http.request(method, f"/api/{path}", **options).raise_for_status()
        return reply.json() if reply.content else None

    def project(self, folder, round="acts", of=None):
        batch = Ledger(folder).rounds[round].batch(of or self.name)
        projects = self.call("GET", "projects/", params={"include": "id,description"})["results"]
        return max(project["id"] for project in projects if batch in project["description"])

    def tasks(self, folder, round="acts", of=None):
        query = {"exportType": "JSON", "download_all_tasks": "true"}
        tasks = self.call("GET", f"projects/{self.project(folder, round, of)}/export", params=query)
        return sorted(tasks, key=lambda task: task["id"])

    def submit(self, folder, answers, round="acts", **fields):
        """Answer this person's tasks in order, and return the annotations."""
        planned, made = Ledger(folder).rounds[round], []
        items = {item.key: item for item in planned.items}
        for task, given in zip(self.tasks(folder, round), answers, strict=False):
            if given is not None:
                result = _result(planned, items[task["data"]["key"]], given)
                made.append(
                    self.call("POST", f"tasks/{task['id']}/annotations/", json={"result": result, **fields})
                )
        return made


@pytest.fixture(scope="session")
def start(mgcrs):
    """Run `serve`, and log everyone in with what it prints. A machine's first call installs the server."""
    folders = []

    def serve(folder, *options):
        folders.append(folder)
        printed = json.loads(mgcrs("annotate", "serve", folder, "--json", *options).stdout)
        return [Person(**person) for person in printed["annotators"]]

    yield serve
    for folder in folders:
        if folder.exists():
            annotate.stop(folder)


@pytest.fixture(scope="session")
def shared_server(start, tmp_path_factory):
    """One server with accounts for a, b and c: its team, and the three people."""
    folder = tmp_path_factory.mktemp("shared")
    people = start(folder, "--annotators", "a,b,c", "--shared")
    return Team.load(folder).servers["shared"], people


@pytest.fixture
def lab(shared_server, mgcrs, tmp_path, monkeypatch):
    """A new folder that uses that server as one which the lab already has, and a and b."""
    server, people = shared_server
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", f"{server.token}\n")
    mgcrs("annotate", "serve", tmp_path / "work", "--annotators", "a,b", "--url", server.url)
    return tmp_path / "work", *people[:2]


@pytest.fixture
def enrol_c(lab, shared_server, mgcrs):
    """Add the third person to that folder, as a coordinator would."""

    def enrol():
        mgcrs("annotate", "serve", lab[0], "--annotators", "c")
        return shared_server[1][2]

    return enrol
