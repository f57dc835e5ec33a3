"""Working through a suite: what is finished is skipped, and a failure stops only its own run."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from mgcrs_data.bench.conditions import Conditions, opened
from mgcrs_data.bench.folder import RESULT, read_result
from mgcrs_data.bench.running import run
from mgcrs_data.bench.selection import possible_tasks, tasks_to_learn
from mgcrs_data.bench.suites import Setting, Suite
from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import MgcrsError, UsageError
from mgcrs_data.graph import Graph
from mgcrs_data.models import processes, resolve
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import SCORED_TASKS

_log = logging.getLogger(__name__)


class Outcome(Struct, frozen=True):
    run: str
    status: Literal["done", "skipped", "failed"]
    error: str | None = None


class _Job(NamedTuple):
    setting: Setting
    shots: int | None
    seed: int
    model: str

    @property
    def name(self) -> str:
        shots = [] if self.shots is None else [f"shots{self.shots}"]
        return "_".join(
            [self.setting.name, re.sub(r"[^\w.-]", "-", _short(self.model)), *shots, f"seed{self.seed}"]
        )


def run_suite(
    suite: Suite,
    data: StrPath,
    output: StrPath,
    models: Sequence[str] | None = None,
    seeds: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> list[Outcome]:
    """Do a suite's runs, or those of some `models` and the first `seeds`, each in a folder of `output`."""
    jobs = list(dict.fromkeys(_jobs(suite, models, seeds)))
    if not jobs:
        raise UsageError("name at least one model")
    _refuse_unused(settings or {}, {job.model for job in jobs})
    worker, outcomes = _Worker(Path(data), settings or {}), []
    for number, job in enumerate(jobs, 1):
        folder = Path(output) / job.name
        _log.info(f"[{number}/{len(jobs)}] {folder}")
        try:
            outcomes.append(Outcome(str(folder), worker.do(job, folder)))
        except Exception as error:  # A model's own fault, too, must not cost the runs after it.
            if processes.out_of_step(error):
                raise
            cause = str(error) if isinstance(error, MgcrsError) else f"{type(error).__name__}: {error}"
            _log.warning(f"{job.name} failed: {cause}")
            outcomes.append(Outcome(str(folder), "failed", cause))
    return outcomes


def _short(model: str) -> str:
    return Path(model).stem if model.endswith(".toml") else model


def _jobs(suite: Suite, only: Sequence[str] | None, seeds: int | None) -> Iterator[_Job]:
    listed = {_short(model) for setting in suite.settings for model in setting.models}
    guests = {model: resolve(model) for model in only or () if model not in listed}
    for setting in suite.settings:
        models = [model for model in setting.models if only is None or _short(model) in only]
        models += [
            m
            for m, recipe in guests.items()
            if set(possible_tasks(recipe, setting.pipeline)) & set(setting.tasks)
        ]
        for shots, seed, model in product(setting.shots or [None], suite.seeds[:seeds], models):
            yield _Job(setting, shots, seed, model)


def _refuse_unused(settings: Mapping[str, Any], models: set[str]) -> None:
    unused = set(settings)
    for model in models if settings else ():
        try:
            unused -= set(resolve(model).cls.settings_type.__struct_fields__)
        except MgcrsError:
            continue  # Its runs will report this.
    if unused:
        raise UsageError(f"none of the models has the setting {', '.join(sorted(unused))}")


class _Worker:
    def __init__(self, data: Path, settings: Mapping[str, Any]) -> None:
        self._settings = settings
        self._corpus = cache(lambda name: Corpus.load(data / name))
        self._graph = cache(lambda name: Graph.load(data / name))

    def do(self, job: _Job, folder: Path) -> Literal["done", "skipped"]:
        setting, known = job.setting, resolve(job.model).cls.settings_type.__struct_fields__
        values = {key: value for key, value in self._settings.items() if key in known}
        recipe = resolve(job.model, values)
        tasks = [task for task in possible_tasks(recipe, setting.pipeline) if task in setting.tasks]
        options = {
            key: value for key, value in asdict(setting).items() if key not in ("name", "models", "tasks")
        }
        given = opened(options | {"shots": job.shots, "seed": job.seed}, self._corpus, self._graph)
        if setting.tasks == SCORED_TASKS:  # As `--tasks all`: those that the corpus and the graph can pose.
            tasks = list(Conditions(test=given["test"], graph=given["graph"]).posed(tasks, required=False))
        if not processes.on_main((folder / RESULT).exists):
            run(job.model, output=folder, tasks=tasks or setting.tasks, settings=values, **given)
            return "done"
        stored, now = processes.on_main(lambda: read_result(folder)), Conditions(**given)
        planned, inputs = (
            recipe.create(now.context(tasks_to_learn(tasks, recipe, setting.pipeline))).settings,
            now.inputs(stored.data.unused),
        )
        same = (
            stored.signature == inputs.signature
            and stored.data.extra_hashes == inputs.data.extra_hashes
            and stored.data.facts == inputs.data.facts
            and list(stored.tasks) == tasks
            and stored.settings == msgspec.json.decode(msgspec.json.encode(planned))
        )
        if not same:
            raise UsageError(
                "it was finished with other data or settings, and is left as it is; move or delete it"
            )
        return "skipped"
