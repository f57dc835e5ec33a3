"""The scores of a folder of runs as one table: python -m benchmarks.results_table RUNS > results.csv"""

import csv
import sys
from pathlib import Path

from mgcrs_data import bench


def main(runs: str) -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["run", "task", "metric", "value", "low", "high", "n"])
    for path in sorted(Path(runs).glob("*/result.json")):
        for task, scores in bench.read_result(path.parent).tasks.items():
            for metric, score in scores.metrics.items():
                figures = ("" if x is None else f"{x:.5f}" for x in (score.value, score.low, score.high))
                table.writerow([path.parent.name, task, metric, *figures, score.n])


if __name__ == "__main__":
    main(sys.argv[1])
