"""Whether the difference between two runs is real."""

import logging

from msgspec import Struct

from mgcrs_data.bench.folder import read_result
from mgcrs_data.bench.rescoring import Rescorer
from mgcrs_data.bench.signature import Signature
from mgcrs_data.errors import DataError
from mgcrs_data.metrics import Difference, difference
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import TaskName, get_task

_log = logging.getLogger(__name__)


class TaskDifferences(Struct, frozen=True):
    n: int
    metrics: dict[str, Difference]


class Comparison(Struct, frozen=True):
    """`comparable` is false if the runs had different data to learn from or to look at."""

    first: str
    second: str
    comparable: bool
    tasks: dict[TaskName, TaskDifferences]


def compare(first: StrPath, second: StrPath) -> Comparison:
    """Each score of `second` minus that of `first`, from their predictions, by a paired bootstrap."""
    results = read_result(first), read_result(second)
    ours, theirs = (
        Signature.parse(result.signature)._asdict() | {"oracle": str(result.oracle).lower()}
        for result in results
    )
    unlike = {
        part: f"{part} {ours[part]} against {theirs[part]}" for part in ours if ours[part] != theirs[part]
    }
    if fatal := [unlike[part] for part in ("test", "protocol", "v") if part in unlike]:
        raise DataError(f"{first} and {second} cannot be compared: their signatures have {', '.join(fatal)}")
    shared = [task for task in results[0].tasks if task in results[1].tasks]
    other_graph = results[0].data.facts != results[1].data.facts
    for task in [task for task in shared if other_graph and get_task(task).is_interactive]:
        _log.warning(f"{task} is left out, since the simulated users asked about different graphs")
        shared.remove(task)
    if not shared:
        raise DataError(f"{first} and {second} have no task in common")
    if unlike:
        _log.warning(f"more than the system differs between these runs: {', '.join(unlike.values())}")
    rescorer = Rescorer()
    before, after = rescorer.rescore(first, results[0]), rescorer.rescore(second, results[1])
    # Perplexity depends on each model's tokenizer, and `fact_precision` on the graph that judged it.
    apart = {"ppl"} | ({"fact_precision"} if other_graph else set())
    tasks = {}
    for task in shared:
        old, new = before[task].estimates, after[task].estimates
        gaps = {name: difference(old[name], new[name]) for name in old if name in new and name not in apart}
        tasks[task] = TaskDifferences(len(before[task].answers), gaps)
    return Comparison(str(first), str(second), not unlike, tasks)
