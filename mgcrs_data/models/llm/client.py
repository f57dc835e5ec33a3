"""Chat completions from an OpenAI-compatible server, each asked for once."""

import os
from hashlib import sha256

import msgspec
import urllib3
from msgspec import Struct

from mgcrs_data.cache import cache_folder
from mgcrs_data.errors import MgcrsError, UsageError
from mgcrs_data.output import atomic_write

# Not OPENAI_API_KEY: a run or a preset names any server, and that one must not get another's key.
KEY_VARIABLE = "MGCRS_API_KEY"
_PASSING_FAULTS = (408, 409, 429, 500, 502, 503, 504)
_SHOWN = 300


class EndpointError(MgcrsError):
    """The server gave no completion."""


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message


class _Completion(Struct):
    choices: list[_Choice]


def completions_address(url: str) -> str:
    """The address to post to. The error does not repeat the URL, which may hold a secret."""
    try:
        parts = urllib3.util.parse_url(url)
    except ValueError:
        parts = urllib3.util.Url()
    if parts.scheme not in ("http", "https") or not parts.host:
        raise UsageError(
            "endpoint needs --set url=URL, the server's address from http:// or https:// up to /v1"
        )
    if parts.auth or parts.query or parts.fragment:
        raise UsageError(
            f"the url is written to the run, so it may hold no password or query; set ${KEY_VARIABLE}"
        )
    return url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"


class Client:
    def __init__(self, url: str, timeout: float, retries: int, connections: int, cached: bool) -> None:
        self._address, self._key = completions_address(url), os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"${KEY_VARIABLE} holds characters that no key has")
        self._cache = cache_folder("endpoint") if cached else None
        retry = urllib3.Retry(
            retries,
            allowed_methods=None,
            status_forcelist=_PASSING_FAULTS,
            backoff_factor=1,
            raise_on_status=False,
        )
        self._pool = urllib3.PoolManager(maxsize=connections, timeout=timeout, retries=retry)

    @property
    def is_private(self) -> bool:
        """Whether it sends no key, and nothing to another computer."""
        return not self._key and urllib3.util.parse_url(self._address).host in (
            "localhost",
            "127.0.0.1",
            "[::1]",
        )

    def complete(self, request: object) -> str:
        body = msgspec.json.encode(request)
        path = self._cache and self._cache / sha256(self._address.encode() + body).hexdigest()
        if path and path.is_file():
            return path.read_bytes().decode(errors="replace")
        text = self._post(body)
        if path:
            with atomic_write(path) as file:
                file.write(text.encode())
        return text

    def _post(self, body: bytes) -> str:
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {self._key}"} if self._key else {}
        )
        try:
            response = self._pool.request("POST", self._address, body, headers=headers, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = self._without_key(str(getattr(error, "reason", error)))
            raise EndpointError(
                f"no answer from {self._address}: {cause}. Check url, or raise timeout"
            ) from None
        said = self._without_key(response.data.decode(errors="replace"))[:_SHOWN]
        if response.status != 200:
            hint = f". The key is read from ${KEY_VARIABLE}" if response.status in (401, 403) else ""
            raise EndpointError(f"{self._address} answered {response.status}: {said}{hint}")
        try:
            content = msgspec.json.decode(response.data, type=_Completion).choices[0].message.content
        except ValueError, IndexError:
            raise EndpointError(f"{self._address} did not answer with a chat completion: {said}") from None
        return self._without_key(content or "")

    def _without_key(self, text: str) -> str:
        """Servers repeat a key in their errors. A dummy as short as `x` is no secret, and is in words."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text
