"""Times whole processes and their peak memory. The speed scripts share this.

results = compare({"ours": mgcrs("stats", path), "peer": python("peer.py", path)})
print_results(results)
"""

import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

Command = Sequence[object]

# A child's peak starts at its parent's size, so a small process of its own starts each command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10


class Measurement(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float


def python(*arguments: object) -> list[Command]:
    """A job that runs this Python. Jobs add up: `mgcrs(...) + mgcrs(...)` runs one after the other."""
    return [[sys.executable, *arguments]]


def mgcrs(*arguments: object) -> list[Command]:
    """A job that runs the `mgcrs` command."""
    return python("-m", "mgcrs_data", *arguments)


def measure(job: Sequence[Command]) -> Measurement:
    """Run a job once: the sum of its commands' times, and the largest of their peaks."""
    runs = []
    for command in job:
        words = [str(word) for word in command]
        done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *words], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(words)} ended with status {done.returncode}:\n{done.stderr}")
        runs.append([float(figure) for figure in done.stdout.split()])
    seconds, cpu_seconds, peaks = zip(*runs, strict=True)
    return Measurement(sum(seconds), sum(cpu_seconds), max(peaks) / _MAXRSS_PER_MIB)


def compare(jobs: Mapping[str, Sequence[Command]], rounds: int = 3) -> dict[str, Measurement]:
    """The medians of each job. The jobs take turns, so that a change in the machine's load hits them all."""
    runs = [{name: measure(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {
        name: Measurement(*map(statistics.median, zip(*(run[name] for run in runs), strict=True)))
        for name in jobs
    }


def print_results(results: Mapping[str, Measurement]) -> None:
    """A Markdown table."""
    print("| job | seconds | CPU seconds | peak MiB |\n| --- | ---: | ---: | ---: |")
    for name, result in results.items():
        print(
            f"| {name} | {result.seconds:.2f} | {result.cpu_seconds:.2f} | {result.peak_mib:.0f} |",
            flush=True,
        )
