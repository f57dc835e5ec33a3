"""Who annotates, and on which server. The file holds secrets, so only its owner can read it."""

import os
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from mgcrs_data.errors import MgcrsError, UsageError
from mgcrs_data.output import StrPath, atomic_write
from mgcrs_data.versions import decode_stored

FORMAT_VERSION = 1
Mode = Literal["separate", "shared", "existing"]


class ServerError(MgcrsError):
    """A server is down, or refuses a request."""


class Login(Struct, frozen=True):
    email: str
    password: str


class Server(Struct):
    """`owner` is None for a server that the lab already had, whose token is never stored."""

    url: str
    owner: Login | None = None
    token: str | None = None
    pid: int | None = None


class Annotator(Struct):
    """`server` is a key of `Team.servers`. An existing server's accounts are the lab's own business.

    One who has `left` gets no more work, and their labels stand.
    """

    name: str
    server: str
    login: Login | None = None
    left: bool = False


class Team(Struct):
    mode: Mode
    servers: dict[str, Server] = {}
    annotators: list[Annotator] = []
    format_version: int = FORMAT_VERSION

    @classmethod
    def load(cls, folder: StrPath) -> Team:
        if (path := team_file(folder)).is_file():
            return decode_stored(path.read_bytes(), cls, FORMAT_VERSION, path)
        raise UsageError(f"{folder} has no annotators; run: mgcrs annotate serve {folder} --annotators a,b")

    @classmethod
    def if_any(cls, folder: StrPath) -> Team:
        """A ledger that was copied without its servers has a team of nobody."""
        return cls.load(folder) if team_file(folder).exists() else cls("separate")

    def save(self, folder: StrPath) -> None:
        with atomic_write(team_file(folder)) as file:
            os.fchmod(file.fileno(), 0o600)
            file.write(msgspec.json.format(msgspec.json.encode(self)))

    @property
    def names(self) -> list[str]:
        return [annotator.name for annotator in self.annotators]

    @property
    def active(self) -> list[str]:
        return [annotator.name for annotator in self.annotators if not annotator.left]

    @property
    def leavers(self) -> list[str]:
        return [annotator.name for annotator in self.annotators if annotator.left]

    def annotator(self, name: str) -> Annotator:
        for one in self.annotators:
            if one.name.casefold() == name.casefold():
                return one
        raise UsageError(f"{name} is not one of the annotators; `mgcrs annotate serve` adds one")

    def url_of(self, name: str) -> str:
        return self.servers[self.annotator(name).server].url

    def name_of(self, email: str) -> str:
        """The annotator who has this account. Anyone else goes by the address."""
        spellings = (email.casefold(), email.casefold().partition("@")[0])
        for one in self.annotators:
            if one.login.email == spellings[0] if one.login else one.name.casefold() in spellings:
                return one.name
        return email


def servers_folder(folder: StrPath) -> Path:
    return Path(folder) / "servers"


def team_file(folder: StrPath) -> Path:
    return servers_folder(folder) / "team.json"
