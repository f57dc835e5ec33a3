"""Sending tasks and fetching annotations, on all of a team's servers at once."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from threading import Event, Lock

from mgcrs_data.annotate import forms
from mgcrs_data.annotate.ledger.recorder import Recorder
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.studio_export import TaskData
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.annotate.ledger_schema import Entry, Item, Round
from mgcrs_data.annotate.server.studio import Project, Studio
from mgcrs_data.annotate.server.team import ServerError, Team, servers_folder

_IMPORT_PAGE = 2000
_EXPORTS_KEPT_SECONDS = 600
_FORM = "[form 2]"
_log = logging.getLogger(__name__)

# One person's share of one round on one server, and its projects. It yields between pages.
Job = Callable[[Studio, Round, str, list[Project]], Iterator[None]]
# An item, and the invalid annotation of it that its author is to correct.
Question = tuple[Item, Entry | None]
Share = tuple[str, str, int, int, str]


def send(ledger: Ledger, rounds: Sequence[Round]) -> list[Share]:
    """Bring each project up to its plan. What has a label in the ledger is not asked again."""
    sent, votes, leavers = list[Share](), Votes(ledger), Team.load(ledger.folder).leavers

    def job(studio: Studio, round: Round, name: str, projects: list[Project]) -> Iterator[None]:
        own = {item.key: item for item in round.items if name in item.assignees and name not in leavers}
        asked = dict(_questions(round, own.values(), name, votes))
        present = {project: studio.task_ids(project.id) if project.tasks else {} for project in projects}
        there = set[TaskData]().union(*present.values())
        new = _sendable(ledger, round, [question for data, question in asked.items() if data not in there])
        current = next((project for project in projects if _has_current_form(round, project)), None)
        if new or (own and not projects):
            current = current or _create(studio, round, name)
            yield from _add(studio, current, round, name, new)
            # The last page of a push that was killed may have been stored only after `present` was read.
            if studio.count(current.id) > len(present.setdefault(current, {})) + len(new):
                _remove_twins(studio, current.id)
        withdrawn = {item.key for item in round.items if item.was_given_to(name) and item.key not in own}
        earlier = own.keys() & {data.key for p, ids in present.items() if p != current for data in ids}
        for project, ids in present.items():
            stale = (d for d in ids if d.key in withdrawn or (d.returns is not None and d not in asked))
            studio.delete_unanswered(project.id, [id_ for data in stale for id_ in ids[data]])
            counts = (len(own) - len(earlier), len(new)) if project == current else (len(earlier), 0)
            sent.append((round.name, name, *counts, f"{studio.url}/projects/{project.id}/data?labeling=1"))

    _on_every_server(ledger, rounds, job, Lock())
    return sorted(sent)


def fetch(ledger: Ledger) -> Recorder:
    """What the servers that answer have is kept, even if another is down."""
    recorder, writing, complete = Recorder(ledger), Lock(), set()

    def job(studio: Studio, round: Round, name: str, projects: list[Project]) -> Iterator[None]:
        if not projects and any(name in item.assignees for item in round.items):
            _log.warning(
                f"{name} has no project for {round.name}; `mgcrs annotate push {ledger.folder}` makes it"
            )
        for page in (page for project in projects for page in studio.pages(project.id)):
            with writing:
                recorder.record(page)
            yield
        complete.add((round.name, name))

    try:
        _on_every_server(ledger, list(ledger.rounds.values()), job, writing)
    finally:
        recorder.note_deletions(complete)
    recorder.warn_of_strays()
    # A server keeps a copy of every page that it exports.
    for copy in servers_folder(ledger.folder).glob("*/export/project-*.json"):
        if time.time() - copy.stat().st_mtime > _EXPORTS_KEPT_SECONDS:
            copy.unlink()
    return recorder


def _on_every_server(ledger: Ledger, rounds: Sequence[Round], job: Job, writing: Lock) -> None:
    team, cancelled = Team.load(ledger.folder), Event()

    def visit(key: str) -> None:
        names = [annotator.name for annotator in team.annotators if annotator.server == key]
        shares = [(r, name) for r in rounds for name in names if any(i.was_given_to(name) for i in r.items)]
        if not shares:
            return
        with Studio.of(ledger.folder, team, key) as studio:
            accounts = {id_: team.name_of(email) for id_, email in studio.accounts().items()}
            projects = sorted(studio.projects())
            for round, name in shares:
                with writing:
                    ledger.note_accounts(name, accounts)
                own = [project for project in projects if _marker(round, name) in project.description]
                for _ in job(studio, round, name, own):
                    if cancelled.is_set():
                        return

    with ThreadPoolExecutor() as pool:
        visits = [pool.submit(visit, key) for key in team.servers]
        try:
            errors = [error for one in visits if (error := one.exception())]
        finally:
            cancelled.set()
    for error in errors:
        if not isinstance(error, ServerError):
            raise error
    if errors:
        raise ServerError("\n".join(map(str, errors)))


def _marker(round: Round, name: str) -> str:
    return f"[mgcrs {round.batch(name)}]"


def _has_current_form(round: Round, project: Project) -> bool:
    """A project of format 1 keeps its form of acts and its tasks, and new tasks go to a second project."""
    return round.form != "acts" or _FORM in project.description


def _create(studio: Studio, round: Round, name: str) -> Project:
    said = forms.words(round.language)
    return studio.create_project(
        " · ".join([said[round.form], *[said["adjudication"]] * round.adjudication, name]),
        f"{_marker(round, name)} {_FORM}",
        forms.config(round.form, round.language, round.adjudication),
        forms.guidelines(round.form, round.language),
    )


def _questions(
    round: Round, items: Iterable[Item], name: str, votes: Votes
) -> Iterator[tuple[TaskData, Question]]:
    for item in items:
        if not votes.labelled(round.name, item, name):
            invalid = votes.invalid(round.name, item, name)
            yield TaskData(item.key, round.batch(name), invalid.id if invalid else None), (item, invalid)


def _sendable(ledger: Ledger, round: Round, questions: list[Question]) -> list[Question]:
    """A tie of format 1 has no versions to offer until a merge finds them."""
    ready = [question for question in questions if question[0].versions or not round.adjudication]
    if len(ready) < len(questions):
        _log.warning(f"some ties are not sent before the next: mgcrs annotate merge {ledger.folder}")
    return ready


def _add(
    studio: Studio, project: Project, round: Round, name: str, new: Sequence[Question]
) -> Iterator[None]:
    # The server drops a project's tables with its last task.
    if not project.tasks:
        studio.set_table(project.id, forms.EXCERPT, forms.INTERNAL)
    for page in batched(new, _IMPORT_PAGE, strict=False):
        studio.add_tasks(project.id, [forms.task(round, item, name, invalid) for item, invalid in page])
        yield


def _remove_twins(studio: Studio, project: int) -> None:
    """Of the tasks that ask one question, keep those that have been worked on, or else the first."""
    for ids in studio.task_ids(project).values():
        if len(ids) > 1:
            twins = sorted(studio.export(project, ids), key=lambda t: (not (t.annotations or t.drafts), t.id))
            studio.delete_unanswered(project, [task.id for task in twins[1:] if not task.drafts])
