"""Sending tasks and fetching annotations, on all of a team's servers at once."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock

from mgcrs_data.annotate import forms
from mgcrs_data.annotate.ledger import Ledger
from mgcrs_data.annotate.recording import Recorder
from mgcrs_data.annotate.records import Entry, Round
from mgcrs_data.annotate.server.studio import Project, Studio
from mgcrs_data.annotate.team import ServerError, Team, servers_folder
from mgcrs_data.annotate.votes import Votes

_IMPORT_PAGE = 2000
_EXPORTS_KEPT_SECONDS = 600
_log = logging.getLogger(__name__)

# One person's share of one round on one server, and its project if it has one. It yields between pages.
Job = Callable[[Studio, Round, str, Project | None], Iterator[None]]


def send(ledger: Ledger, rounds: Sequence[Round]) -> list[tuple[str, str, int, int, str]]:
    """Bring each project up to its plan. What has a label in the ledger is not asked again."""
    sent, votes = [], Votes(ledger)

    def job(studio: Studio, round: Round, name: str, project: Project | None) -> Iterator[None]:
        project = project or _create(studio, round, name)
        present = studio.task_ids(project.id) if project.tasks else {}
        own = [item for item in round.items if name in item.assignees]
        new = [item for item in own if item.key not in present and not votes.labelled(round.name, item, name)]
        for start in range(0, len(new), _IMPORT_PAGE):
            studio.add_tasks(
                project.id, [forms.task(round, item, name) for item in new[start : start + _IMPORT_PAGE]]
            )
            yield
        # The last page of a push that was killed may have been stored only after `present` was read.
        if studio.count(project.id) > len(present) + len(new):
            _remove_twins(studio, project.id)
        link = f"{studio.url}/projects/{project.id}/data?labeling=1"
        sent.append((round.name, name, len(own), len(new), link))

    _on_every_server(ledger, rounds, job, Lock())
    return sorted(sent)


def fetch(ledger: Ledger) -> list[Entry]:
    """What the servers that answer have is kept, even if another is down."""
    recorder, writing, complete = Recorder(ledger), Lock(), set()

    def job(studio: Studio, round: Round, name: str, project: Project | None) -> Iterator[None]:
        if project is None:
            _log.warning(
                f"{name} has no project for {round.name}; `mgcrs annotate push {ledger.folder}` makes it"
            )
        for page in studio.pages(project.id) if project else ():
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
    return recorder.added


def _on_every_server(ledger: Ledger, rounds: Sequence[Round], job: Job, writing: Lock) -> None:
    team, cancelled = Team.load(ledger.folder), Event()

    def visit(key: str) -> None:
        names = [annotator.name for annotator in team.annotators if annotator.server == key]
        shares = [(r, name) for r in rounds for name in names if any(name in i.assignees for i in r.items)]
        if not shares:
            return
        with Studio.of(ledger.folder, team, key) as studio:
            accounts = {id_: team.name_of(email) for id_, email in studio.accounts().items()}
            projects = sorted(studio.projects())
            for round, name in shares:
                with writing:
                    ledger.note_accounts(name, accounts)
                own = (project for project in projects if _marker(round, name) in project.description)
                for _ in job(studio, round, name, next(own, None)):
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


def _create(studio: Studio, round: Round, name: str) -> Project:
    said = forms.words(round.language)
    title = " · ".join([said[round.form], *[said["adjudication"]] * round.adjudication, name])
    config, guidelines = (
        forms.config(round.form, round.language),
        forms.guidelines(round.form, round.language),
    )
    return studio.create_project(title, _marker(round, name), config, guidelines)


def _remove_twins(studio: Studio, project: int) -> None:
    """Of the tasks that share a key, keep those that have been worked on, or else the first."""
    for ids in studio.task_ids(project).values():
        if len(ids) > 1:
            twins = sorted(studio.export(project, ids), key=lambda t: (not (t.annotations or t.drafts), t.id))
            for task in twins[1:]:
                if not (task.annotations or task.drafts):
                    studio.delete_task(task.id)
