import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from mgcrs_data.cli import main
from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import UsageError
from mgcrs_data.models import load_model

KEY = "sk-a-secret-of-the-test"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "silence":
            self.server.finished.wait()
            return
        content = (
            '{"type": "chitchat"}' if "user: 再见" in request["messages"][-1]["content"] else f"Hm, {KEY}."
        )
        body = {"error": f"bad key {KEY}"} if fault else {"choices": [{"message": {"content": content}}]}
        self.send_response(fault or 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults, server.finished = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


@pytest.fixture
def run(mgcrs, server, few, sample, tmp_path, monkeypatch):
    monkeypatch.setenv("MGCRS_API_KEY", KEY)
    monkeypatch.setenv("MGCRS_CACHE", str(tmp_path / "cache"))
    Corpus.from_dialogues(sample[:3]).save(tmp_path / "train.parquet")
    Corpus.from_dialogues(few).save(tmp_path / "test.parquet")

    def run(*settings, name="run", status=0):
        data = [
            "--train",
            tmp_path / "train.parquet",
            "--test",
            tmp_path / "test.parquet",
            "--tasks",
            "dap,nlg",
        ]
        given = [
            f"--set={pair}"
            for pair in (f"url={server.url}", "backbone=some-model", "concurrency=1", *settings)
        ]
        return mgcrs(
            "bench",
            "run",
            "--model",
            "endpoint",
            *data,
            *given,
            "-o",
            tmp_path / name,
            "--json",
            status=status,
        )

    return run


def test_unparsed_answers_are_wrong_and_counted_and_the_key_is_in_no_file(run, server, tmp_path):
    result = run()
    dap = json.loads(result.stdout)["tasks"]["dap"]
    assert (dap["n"], dap["unparsed"], dap["metrics"]["type_acc"]["value"]) == (4, 2, 0.5)
    path, authorization, request = server.requests[0]
    assert (path, authorization, request["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "some-model")
    assert [message["role"] for message in request["messages"]] == ["user", "assistant"] * 4 + ["user"]
    assert "吧…" not in str(server.requests[:2])  # The first reply is what these two ask for.
    assert KEY not in result.output
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_request_is_sent_once_unless_the_cache_is_off(run, server):
    run()
    run(name="again")
    assert len(server.requests) == 8
    run("cache=false", name="uncached")
    assert len(server.requests) == 16


@pytest.mark.parametrize("fault", [429, 503, "silence"])
def test_a_passing_fault_is_tried_again(run, server, fault):
    server.faults = [fault]
    run("timeout=1")
    assert server.requests[0] == server.requests[1]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (401, "MGCRS_API_KEY"),
        (500, "answered 500"),
        (307, "answered 307"),
        (200, "not answer with"),
        ("silence", "timed out"),
    ],
)
def test_a_lasting_fault_ends_the_run_with_its_cause(run, server, tmp_path, fault, message):
    server.faults = [fault] * 99
    output = run("retries=1", f"timeout={0.1 if fault == 'silence' else 30}", status=1).output
    assert message in output
    assert KEY not in output
    assert {path for path, *_ in server.requests} <= {"/v1/chat/completions"}
    assert not (tmp_path / "run").exists()


def test_there_is_no_default_server_and_a_url_holds_no_secret(run, server):
    assert "--set url=" in run("url=", status=2).output
    assert "--set backbone=" in run("backbone=", status=2).output
    for url in (server.url.replace("//", f"//me:{KEY}@"), f"{server.url}?key={KEY}"):
        assert KEY not in run(f"url={url}", status=2).output
    assert not server.requests


def test_it_needs_no_torch():
    code = "import sys, mgcrs_data.models.llm.endpoint; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_chat_sends_nothing_to_an_address_that_the_user_has_not_named(run, server, tmp_path, monkeypatch):
    def chat(*options):
        return CliRunner().invoke(main, ["chat", str(tmp_path / "run"), *options], input="你好\n")

    run()
    card, url = tmp_path / "run" / "model" / "model.json", server.url.replace("/v1", "/theirs")
    card.write_text(card.read_text("utf-8").replace(server.url, url), "utf-8")
    server.requests.clear()
    for refused in (chat(), chat("--trust", server.url)):
        assert (refused.exit_code, url in refused.output, server.requests) == (2, True, [])
    assert chat("--trust", url).exit_code == 0
    assert server.requests[0][:2] == ("/theirs/chat/completions", f"Bearer {KEY}")
    monkeypatch.delenv("MGCRS_API_KEY")
    assert chat().exit_code == 0
    card.write_text(card.read_text("utf-8").replace(url, "https://models.example/v1"), "utf-8")
    with pytest.raises(UsageError, match="--trust"):
        load_model(tmp_path / "run")
