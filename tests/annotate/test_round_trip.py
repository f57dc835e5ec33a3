"""From raw transcripts to a valid corpus, with a server for each of two annotators."""

import json
import shutil
import socket
import subprocess
import sys

import httpx
import psutil
import pytest
from builders import dialogue

from mgcrs_data import load
from mgcrs_data.annotate.server import install
from mgcrs_data.annotate.server.process import running
from mgcrs_data.annotate.server.team import Server, Team, team_file
from mgcrs_data.corpus import Act

HELLO, ASK, TELL = Act("chitchat"), Act("qa", "霸王别姬", ("导演",)), Act("knowledge", "霸王别姬", ("导演",))


@pytest.fixture(scope="module")
def served(start, tmp_path_factory):
    folder = tmp_path_factory.mktemp("separate") / "work"
    return folder, *start(folder, "--annotators", "a,小李")


def test_each_annotator_has_a_closed_server_on_loopback(served):
    folder, first, second = served
    assert first.url != second.url
    assert [user["email"] for user in first.call("GET", "users/")] == [first.email]
    for server in Team.load(folder).servers.values():
        process = psutil.Process(server.pid)
        assert [c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"] == ["127.0.0.1"]
        assert server.token not in " ".join(process.cmdline())
    with httpx.Client(base_url=first.url, trust_env=False) as visitor:
        page = visitor.get("/user/signup/")
        form = {
            "email": "new@mgcrs.local",
            "password": "long enough",
            "csrfmiddlewaretoken": page.cookies["csrftoken"],
        }
        assert visitor.post("/user/signup/", data=form).status_code == 403
        assert "googletagmanager" not in page.text
        assert visitor.get("/heidi-tips").json() == {}


def test_secrets_are_for_the_owner_alone(served):
    assert team_file(served[0]).stat().st_mode & 0o077 == 0
    assert team_file(served[0]).parent.stat().st_mode & 0o077 == 0


def test_serving_again_starts_nothing_and_prints_the_same_logins(served, mgcrs):
    folder, first, _ = served
    before = Team.load(folder)
    printed = mgcrs("annotate", "serve", folder).stdout
    assert Team.load(folder) == before
    assert first.password in printed
    assert not any(server.token in printed for server in before.servers.values())


def test_stop_leaves_alone_what_it_did_not_start(served, mgcrs, tmp_path):
    copy = tmp_path / "copy"
    team_file(copy).parent.joinpath("a").mkdir(parents=True)
    shutil.copy(team_file(served[0]), team_file(copy))
    with subprocess.Popen(
        [sys.executable, "-c", "input()"], stdin=subprocess.PIPE, cwd=copy / "servers/a"
    ) as other:
        assert "stopped: 0" in mgcrs("annotate", "stop", copy).stderr
        team = Team.load(copy)
        team.servers["a"].pid = other.pid
        team.save(copy)
        assert "stopped: 0" in mgcrs("annotate", "stop", copy).stderr
        assert other.poll() is None
        other.communicate(b"\n")
    assert served[1].call("GET", "users/")


def test_a_server_is_known_while_it_works_in_another_folder(tmp_path):
    command = [sys.executable, "-c", "print(flush=True); input()", install.LAUNCHER]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=install.environment(tmp_path), cwd="/", **pipes) as stand_in:
        stand_in.stdout.readline()
        assert running(Server("", pid=stand_in.pid), tmp_path)
        assert not running(Server("", pid=stand_in.pid), tmp_path.parent)
        stand_in.communicate(b"\n")


def test_two_annotators_label_a_corpus_and_survive_a_restart(served, start, sample, saved, mgcrs, tmp_path):
    folder, first, second = served
    raw = saved(dialogue("d", "你好", "你好呀", "《霸王别姬》是谁拍的？", "陈凯歌。"))
    mgcrs("annotate", "push", folder, "acts", raw, "--kg", sample / "graph.parquet", "--overlap", 2)
    first.submit(folder, [HELLO, HELLO, ASK, ASK], lead_time=4)
    second.submit(folder, [HELLO, HELLO, ASK, TELL], lead_time=6)
    assert "8 label" in mgcrs("annotate", "pull", folder).stdout
    people = json.loads(mgcrs("annotate", "status", folder, "--json").stdout)["annotators"]
    assert [(p["name"], p["url"], p["tasks"], p["done"], p["seconds_per_item"]) for p in people] == [
        ("a", first.url, 4, 4, 4),
        ("小李", second.url, 4, 4, 6),
    ]
    fields = json.loads(mgcrs("annotate", "agreement", folder, "--json").stdout)["acts"]
    assert fields["type"]["kappa"] == pytest.approx((3 / 4 - 6 / 16) / (1 - 6 / 16))
    assert fields["type"]["confusions"] == [{"values": ["knowledge", "qa"], "count": 1}]

    output = tmp_path / "labelled.parquet"
    assert "3 of 4 items settled, 1 tied" in mgcrs("annotate", "merge", folder, "-o", output).stdout
    assert [len(turn.acts) for turn in next(iter(load(output))).turns] == [1, 1, 1, 0]
    assert "nobody is neutral" in mgcrs("annotate", "merge", folder).stdout
    mgcrs("annotate", "merge", folder, "--adjudicator", "a")
    first.submit(folder, [TELL], "acts-adjudication")

    assert "stopped: 2" in mgcrs("annotate", "stop", folder).stderr
    assert "is down" in mgcrs("annotate", "pull", folder, status=1).stderr
    assert not json.loads(mgcrs("annotate", "status", folder, "--json").stdout)["current"]
    with socket.create_server(("127.0.0.1", httpx.URL(first.url).port)):
        moved, same = start(folder)
    assert (moved.url == first.url, moved.password, same.url) == (False, first.password, second.url)
    mgcrs("annotate", "pull", folder)
    mgcrs("annotate", "stop", folder)

    shutil.move(folder / "ledger", tmp_path / "only" / "ledger")
    raw.unlink()
    mgcrs("annotate", "merge", tmp_path / "only", "-o", output)
    mgcrs("validate", output, "--kg", sample / "graph.parquet")
    turns = load(output).turns()
    assert list(turns.type) == ["chitchat", "chitchat", "qa", "knowledge"]
    assert {act.provenance for turn in next(iter(load(output))).turns for act in turn.acts} == {"annotated"}
