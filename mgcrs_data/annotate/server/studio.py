"""Calls to one Label Studio server. No error that leaves this module holds a token."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
import msgspec
from label_studio_sdk.core.api_error import ApiError
from label_studio_sdk.core.client_wrapper import SyncClientWrapper

from mgcrs_data.annotate.forms import SUGGESTIONS
from mgcrs_data.annotate.ledger.studio_export import ExportedAnnotation, ExportedTask, TaskData
from mgcrs_data.annotate.server import process
from mgcrs_data.annotate.server.team import Login, ServerError, Team, servers_folder
from mgcrs_data.errors import UsageError
from mgcrs_data.output import StrPath

TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
_TIMEOUT = httpx.Timeout(300, connect=10)
_LIST_PAGE = 1000
# The ids of a page go into the address, which proxies limit to 8 KB.
_EXPORT_PAGE = 400
_IMPORT_SECONDS, _POLL_SECONDS = 1800, 0.5
_HIDDEN_COLUMNS = [
    "agreement",
    "annotations_ids",
    "annotations_results",
    "avg_lead_time",
    "comment_authors",
    "comment_count",
    "created_at",
    "draft_exists",
    "file_upload",
    "inner_id",
    "last_comment_updated_at",
    "predictions_model_versions",
    "predictions_results",
    "predictions_score",
    "storage_filename",
    "total_predictions",
    "unresolved_comment_count",
    "updated_at",
    "updated_by",
]


class Project(NamedTuple):
    id: int
    description: str
    tasks: int


class _Listing(msgspec.Struct):
    total: int
    tasks: list[ExportedTask]


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in (process.LOOPBACK, "localhost", "::1")


class Studio:
    def __init__(self, url: str, token: str, http: httpx.Client) -> None:
        self.url = url
        # The SDK's transport handles both kinds of token. Its typed methods take a second to import, and walk
        # every value of a bulk request. No retries: an import that ends in an error may have been stored.
        wrapper = SyncClientWrapper(base_url=url, api_key=token, httpx_client=http, max_retries=0)
        self._sdk = wrapper.httpx_client

    @classmethod
    @contextmanager
    def of(cls, folder: StrPath, team: Team, key: str) -> Iterator[Studio]:
        """A connection to one of a team's servers. Whatever fails inside becomes a `ServerError`."""
        server = team.servers[key]
        if server.owner and not process.running(server, servers_folder(folder) / key):
            # Its port may belong to another program by now, which must not be sent the token.
            raise ServerError(
                f"the server {server.url} is down; start it with: mgcrs annotate serve {folder}"
            )
        token = server.token or _token_from_environment()
        try:
            with httpx.Client(timeout=_TIMEOUT, trust_env=not is_local(server.url)) as http:
                yield cls(server.url, token, http)
            return
        except httpx.TransportError as error:
            problem = f"is down or out of reach ({str(error) or type(error).__name__})"
        except ApiError as error:
            problem = f"answered with status {error.status_code}: {str(error.body)[:300]}"
            if error.status_code in (401, 403):
                source = "its stored token" if server.token else f"the token in {TOKEN_VARIABLE}"
                problem = f"refused {source}: it is wrong or expired, or of a kind that is switched off there"
        except msgspec.DecodeError, httpx.HTTPError, ValueError:
            problem = "does not answer as Label Studio does"
        raise ServerError(f"the server {server.url} {problem}".replace(token, "<token>"))

    def accounts(self) -> dict[int, str]:
        """Each account's address by its id."""
        return {user["id"]: user["email"] for user in self._json("api/users/")}

    def sign_up(self, logins: Iterable[Login]) -> None:
        """Create the accounts that are missing as a person would, by an invitation, and then void that."""
        present = self.accounts().values()
        if not (missing := [login for login in logins if login.email not in present]):
            return
        link = f"{self.url}/user/signup/?token={self._new_invitation()}"
        for login in missing:
            with httpx.Client(timeout=_TIMEOUT, trust_env=False) as visitor:
                csrf = visitor.get(link).cookies.get("csrftoken")
                form = msgspec.structs.asdict(login) | {"csrfmiddlewaretoken": csrf, "how_find_us": "Other"}
                if not visitor.post(link, data=form).is_redirect:
                    raise ServerError(f"the server {self.url} would not sign up {login.email}")
        self._new_invitation()

    def _new_invitation(self) -> str:
        return str(self._post("api/invite/reset-token")["token"])

    def projects(self) -> list[Project]:
        found: list[Project] = []
        for page in range(1, 10_000):
            reply = self._json("api/projects/", page=page, include="id,description,task_number")
            found += [Project(p["id"], p["description"] or "", p["task_number"]) for p in reply["results"]]
            if not reply["next"]:
                break
        return found

    def create_project(self, title: str, description: str, config: str, guidelines: str) -> Project:
        settings = {
            "title": title[:50],
            "description": description,
            "label_config": config,
            "expert_instruction": guidelines,
            "enable_empty_annotation": False,
            "model_version": SUGGESTIONS,
        }
        return Project(self._post("api/projects/", settings)["id"], description, 0)

    def add_tasks(self, project: int, tasks: Sequence[object]) -> None:
        """Return once they are stored. Editions other than the open-source one import in the background."""
        reply = self._post(f"api/projects/{project}/import", tasks)
        deadline = time.monotonic() + _IMPORT_SECONDS
        while "import" in reply:
            job = self._json(f"api/projects/{project}/imports/{reply['import']}/")
            if job["status"] == "completed":
                return
            if job["status"] == "failed":
                raise ServerError(f"the server {self.url} failed to import tasks: {str(job['error'])[:300]}")
            if time.monotonic() > deadline:
                raise ServerError(f"the server {self.url} is still importing tasks; push again later")
            time.sleep(_POLL_SECONDS)

    def set_table(self, project: int, column: str, hidden: Iterable[str]) -> None:
        """Give an empty project one table, with this column of the tasks' data and without the `hidden`."""
        names = [f"tasks:{name}" for name in (*_HIDDEN_COLUMNS, *(f"data.{name}" for name in hidden))]
        table = {
            "title": "Default",
            "hiddenColumns": {"explore": names, "labeling": names},
            "columnsWidth": {f"tasks:data.{column}": 600},
        }
        self._request("DELETE", "api/dm/views/reset/", body={"project": project})
        self._request("POST", "api/dm/views/", body={"project": project, "data": table})

    def count(self, project: int) -> int:
        return int(self._json("api/tasks/", project=project, page_size=1, include="id")["total"])

    def task_ids(self, project: int) -> dict[TaskData, list[int]]:
        """The ids of the tasks that ask each question."""
        ids: dict[TaskData, list[int]] = {}
        for page in self._listing(project, include="id,data"):
            for task in page:
                ids.setdefault(task.data, []).append(task.id)
        return ids

    def delete_unanswered(self, project: int, ids: Sequence[int]) -> None:
        """The server checks which these are, so that an answer which has just come in is not lost."""
        if ids:
            unanswered = _filters(["total_annotations", "cancelled_annotations"], "equal", 0)
            selection = {"selectedItems": {"all": False, "included": ids}, "filters": unanswered}
            self._request("POST", "api/dm/actions", {"id": "delete_tasks", "project": project}, selection)

    def export(self, project: int, ids: Sequence[int]) -> Iterator[ExportedTask]:
        for page in batched(ids, _EXPORT_PAGE, strict=False):
            query = {"exportType": "JSON", "download_all_tasks": "true", "ids[]": list(page)}
            reply = self._request("GET", f"api/projects/{project}/export", query)
            yield from msgspec.json.decode(reply, type=list[ExportedTask])

    def pages(self, project: int) -> Iterator[list[ExportedTask]]:
        """Every task of a project with its annotations and drafts, a page at a time.

        A listing takes less than half the time of an export, but has no drafts of other accounts.
        """
        # The server applies this one list of fields to tasks and to their annotations.
        fields = ["data", "project", "draft_exists", "annotations", *ExportedAnnotation.__struct_fields__]
        for page in self._listing(project, include=",".join(fields), fields="all"):
            drafted = self.export(project, [task.id for task in page if task.draft_exists])
            yield [*(task for task in page if not task.draft_exists), *drafted]

    def _listing(self, project: int, **options: str) -> Iterator[list[ExportedTask]]:
        """Pages start after an id. Numbered ones would skip a task if another were deleted meanwhile."""
        last, options = 0, options | {"resolve_uri": "false"}
        while True:
            view = msgspec.json.encode(
                {"filters": _filters(["id"], "greater", last), "ordering": ["tasks:id"]}
            )
            query = {"project": project, "page_size": _LIST_PAGE, "query": view.decode(), **options}
            page = msgspec.json.decode(self._request("GET", "api/tasks/", query), type=_Listing)
            yield page.tasks
            if len(page.tasks) >= page.total or not page.tasks:
                return
            last = page.tasks[-1].id

    def _json(self, path: str, **query: object) -> Any:
        return msgspec.json.decode(self._request("GET", path, query))

    def _post(self, path: str, body: object = None) -> Any:
        return msgspec.json.decode(self._request("POST", path, body=body))

    def _request(
        self, method: str, path: str, query: dict[str, Any] | None = None, body: object = None
    ) -> bytes:
        content = None if body is None else msgspec.json.encode(body)
        reply = self._sdk.request(
            path, method=method, params=query, content=content, headers={"Content-Type": "application/json"}
        )
        if not reply.is_success:
            is_json = "json" in reply.headers.get("Content-Type", "")
            raise ApiError(status_code=reply.status_code, body=reply.text if is_json else reply.reason_phrase)
        return reply.content


def _filters(columns: Iterable[str], operator: str, value: int) -> dict[str, object]:
    """The tasks in which each of these columns compares so to the value."""
    test = {"operator": operator, "type": "Number", "value": value}
    return {"conjunction": "and", "items": [{"filter": f"filter:tasks:{name}", **test} for name in columns]}


def _token_from_environment() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[\w.~+/=-]+", token, re.ASCII):
        problem = "holds spaces or other characters that no token has" if token else "is not set"
        raise UsageError(f"{TOKEN_VARIABLE} {problem}; copy a token from Account & Settings on the server")
    return token
