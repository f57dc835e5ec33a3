import io
import shlex
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import mgcrs_data
from mgcrs_data.formats import FORMATS, download


@pytest.fixture
def replies(monkeypatch, tmp_path):
    """What a local mirror answers, in order: each a status, a body, and how much of the body is sent."""
    queue = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, sent = queue.pop(0) if self.path == "/dulemon/DuLeMon.zip" else (404, b"", 0)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:sent])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MGCRS_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
        monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
        monkeypatch.delenv("MGCRS_CACHE", raising=False)
        monkeypatch.chdir(tmp_path)
        yield queue
        server.shutdown()


@pytest.fixture(scope="module")
def archive(shared):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as file:
        file.write(shared / "dulemon/both/dev.json", "DuLeMon/both/dev.json")
    return packed.getvalue()


def test_a_download_is_retried_cached_and_converted_by_the_printed_command(replies, archive, mgcrs):
    replies += [(503, b"", 0), (200, archive, 100_000), (200, archive, None)]
    result = mgcrs("download", "dulemon")
    assert "licence: none stated" in result.stderr
    assert not replies
    assert "there already" in mgcrs("download", "dulemon").stderr
    mgcrs(*shlex.split(result.stdout)[1:])
    assert len(mgcrs_data.load("dulemon.parquet@dev")) == 300


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([(404, b"", 0)], "404"),
        ([(500, b"", 0)] * 4, "Fetch it by hand"),
        ([(200, b"<html>Sign in</html>", None)], "web page"),
        ([(200, b"version https://git-lfs.github.com/spec/v1", None)], "Git LFS pointer"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(replies, mgcrs, tmp_path, answers, message):
    replies += answers
    assert message in mgcrs("download", "dulemon", "-o", "got", status=1).stderr
    assert not replies
    assert not list((tmp_path / "got").iterdir())


@pytest.mark.usefixtures("replies")
def test_a_corpus_behind_a_drive_link_says_what_to_fetch_by_hand(mgcrs):
    result = mgcrs("download", "tgredial", "-o", "tg")
    assert "train_data.pkl" in result.stderr
    assert result.stdout == "mgcrs convert tgredial tg -o tgredial.parquet\n"
    assert "no public release" in mgcrs("download", "mixedfs", status=2).stderr


def test_each_release_has_a_reader_and_the_licence_that_its_corpus_records():
    assert all(r.licence.replace(";", ",") in FORMATS[r.format].licence for r in download.RELEASES.values())
