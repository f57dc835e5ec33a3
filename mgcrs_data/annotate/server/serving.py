"""Giving each annotator a server and a login, and stopping the servers again."""

import logging
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from mgcrs_data.annotate.ledger.folder import private_folder, sole_writer
from mgcrs_data.annotate.server import process
from mgcrs_data.annotate.server.install import install
from mgcrs_data.annotate.server.studio import Studio, is_local
from mgcrs_data.annotate.server.team import Annotator, Login, Mode, Server, Team, servers_folder, team_file
from mgcrs_data.errors import UsageError
from mgcrs_data.output import StrPath

_COMMON = "shared"
_log = logging.getLogger(__name__)


def serve(folder: StrPath, names: Sequence[str], shared: bool, url: str | None, port: int | None) -> Team:
    if shared and url:
        raise UsageError("--shared starts a server and --url names one; give one of them")
    if not names and not team_file(folder).exists():
        raise UsageError("name the annotators, as in --annotators a,b")
    if len({name.casefold() for name in names}) < len(names) or not all(map(str.strip, names)):
        raise UsageError(f"each annotator needs a name of their own: {', '.join(names)}")
    url = url and _checked(url)
    private_folder(servers_folder(folder))
    (servers_folder(folder) / ".gitignore").write_text("*\n")
    with sole_writer(folder):
        team = _team(folder, "existing" if url else "shared" if shared else None)
        if url:
            team.servers[_COMMON] = Server(url)
        for name in names:
            if name.casefold() not in map(str.casefold, team.names):
                _enrol(team, name)
        if team.mode == "existing":
            _check_accounts(folder, team)
            team.save(folder)
        else:
            _start(Path(folder), team, port)
        if team.mode == "shared":
            with Studio.of(folder, team, _COMMON) as studio:
                studio.sign_up([annotator.login for annotator in team.annotators if annotator.login])
    return team


def stop(folder: StrPath) -> int:
    Team.load(folder)
    with sole_writer(folder):
        team = Team.load(folder)
        ended = sum(process.end(server, servers_folder(folder) / key) for key, server in team.servers.items())
        team.save(folder)
    return ended


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        plain = parts.hostname and parts.port != 0 and not (parts.username or parts.password or parts.query)
    except ValueError:
        plain = False
    if not plain or parts.scheme not in ("http", "https"):
        # It is not echoed, since it may hold a password.
        raise UsageError("--url takes the server's address alone, as in https://labels.example.org")
    if parts.scheme == "http" and not is_local(url):
        _log.warning(f"{parts.hostname} is reached without encryption; prefer https or an SSH tunnel")
    return url.strip().rstrip("/")


def _team(folder: StrPath, mode: Mode | None) -> Team:
    if not team_file(folder).exists():
        return Team(mode or "separate")
    team = Team.load(folder)
    if mode not in (None, team.mode):
        raise UsageError(f"{folder} is set up with {team.mode} servers; name a new folder for another set-up")
    return team


def _enrol(team: Team, name: str) -> None:
    if team.mode == "existing":
        team.annotators.append(Annotator(name, _COMMON))
        return
    # The other handles have no underscore, so they cannot be the same as a numbered one.
    plain = re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9-]{0,30}", name)
    handle = name.lower() if plain else f"annotator_{len(team.annotators) + 1}"
    login = _login(handle)
    key, owner = (_COMMON, _login("the_coordinator")) if team.mode == "shared" else (handle, login)
    team.servers.setdefault(key, Server("", owner, secrets.token_hex(20)))
    team.annotators.append(Annotator(name, key, login))


def _login(handle: str) -> Login:
    return Login(f"{handle}@mgcrs.local", secrets.token_hex(10))


def _start(folder: Path, team: Team, first_port: int | None) -> None:
    homes = {key: servers_folder(folder) / key for key in team.servers}
    for number, (key, server) in enumerate(team.servers.items()):
        if not process.running(server, homes[key]):
            installation = install()
            server.url = process.address(first_port + number) if first_port else server.url
            # Saved before the launch so that no account lacks its password, and after it for `stop`.
            team.save(folder)
            process.start(server, homes[key], installation)
            team.save(folder)
    for key, server in team.servers.items():
        url = process.address(process.await_port(server, homes[key]))
        if server.url not in ("", url):
            _log.warning(f"{server.url} is in use, so its server is now at {url}")
        server.url = url
        team.save(folder)


def _check_accounts(folder: StrPath, team: Team) -> None:
    with Studio.of(folder, team, _COMMON) as studio:
        present = {team.name_of(email) for email in studio.accounts().values()}
    if absent := [name for name in team.names if name not in present]:
        _log.warning(
            f"the server has no account whose address is, or has before its @: {', '.join(absent)}; "
            "labels are recorded under the account that makes them"
        )
