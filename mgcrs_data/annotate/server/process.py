"""One server as a process."""

import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from mgcrs_data.annotate.ledger.folder import private_folder
from mgcrs_data.annotate.server.install import DATABASE, LAUNCHER, Installation, environment
from mgcrs_data.annotate.server.team import Server
from mgcrs_data.errors import MgcrsError
from mgcrs_data.output import atomic_write

LOOPBACK = "127.0.0.1"
_LOG = "server.log"
_DATA_VARIABLE = "LABEL_STUDIO_BASE_DATA_DIR"
_START_SECONDS = 600
_STOP_SECONDS = 15


def address(port: int) -> str:
    return f"http://{LOOPBACK}:{port}"


def running(server: Server, data: Path) -> psutil.Process | None:
    """The server's process. Ids are reused and folders copied, so it must also work in this very folder."""
    with suppress(psutil.Error, OSError, KeyError):
        if server.pid and LAUNCHER in " ".join((process := psutil.Process(server.pid)).cmdline()):
            # The working folder follows a rename, but the server leaves it whenever it looks up its version.
            ours = data.samefile(process.cwd()) or data.samefile(process.environ()[_DATA_VARIABLE])
            return process if ours else None
    return None


def start(server: Server, data: Path, installation: Installation) -> None:
    """Launch the server so that it outlives this command, and note its process id."""
    assert server.owner
    assert server.token
    private_folder(data)
    if not (data / DATABASE).exists():
        with atomic_write(data / DATABASE) as copy, installation.empty_database.open("rb") as empty:
            shutil.copyfileobj(empty, copy)
    port = urlsplit(server.url).port or _free_port()
    flags = ["--no-browser", "--internal-host", LOOPBACK, "--enable-legacy-api-token", "--port", str(port)]
    # Other users can read a command line, and not an environment.
    secrets = {"USERNAME": server.owner.email, "PASSWORD": server.owner.password, "USER_TOKEN": server.token}
    with (data / _LOG).open("wb") as log:
        server.pid = subprocess.Popen(
            [*installation.command, "start", *flags],
            env=environment(data, **secrets),
            cwd=data,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            umask=0o077,
        ).pid


def await_port(server: Server, data: Path) -> int:
    """The port that the server really listens on: if its own is busy, it silently takes the next."""
    deadline = time.monotonic() + _START_SECONDS
    assert server.pid
    # Not `running`: just after its launch, a process has no command line yet.
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(server.pid)
        while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            for connection in process.net_connections("tcp"):
                if connection.status == psutil.CONN_LISTEN:
                    return int(connection.laddr.port)
            time.sleep(0.2)
    raise MgcrsError(f"Label Studio did not start; see {data / _LOG}")


def end(server: Server, data: Path) -> bool:
    """Stop the server, and say whether it was running."""
    if process := running(server, data):
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            if not _ends(process):
                process.kill()
                _ends(process)
    server.pid = None
    return process is not None


def _ends(process: psutil.Process) -> bool:
    """Wait for its last thread, which frees the port. `Process.wait` would also wait for it to be reaped."""
    deadline = time.monotonic() + _STOP_SECONDS
    while time.monotonic() < deadline:
        if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
            return True
        time.sleep(0.05)
    return False


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])
