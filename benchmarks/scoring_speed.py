"""Times `mgcrs bench score-text` against NLTK's BLEU with plain F1 and Dist, as whole processes.

python -m benchmarks.scoring_speed ../shared/data [--replies 40000]
"""

import argparse
import json
import math
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import compare, mgcrs, print_results, python

PEER = Path(__file__).with_name("scoring_peer.py")


def write_replies(data: Path, folder: Path, count: int) -> list[Path]:
    """Real outputs and references. Each further copy is numbered, so that no cache could help."""
    paths = []
    for side in ("hyp", "ref"):
        files = sorted((data / "scoring").glob(f"*.{side}.txt"))
        lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
        replies = (f"{lines[n % len(lines)]} {n // len(lines) or ''}\n" for n in range(count))
        paths.append(folder / f"{side}.txt")
        paths[-1].write_text("".join(replies), encoding="utf-8")
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data")
    parser.add_argument("--replies", type=int, default=40_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        files = write_replies(options.data, Path(folder), options.replies)
        jobs = {"mgcrs": mgcrs("bench", "score-text", *files, "--json"), "NLTK": python(PEER, *files)}
        ours, theirs = (json.loads(subprocess.check_output(list(map(str, job[0])))) for job in jobs.values())
        for name, value in theirs.items():
            if not math.isclose(ours["metrics"][name]["value"], value, abs_tol=1e-4):
                raise SystemExit(f"the two sides do different work: they disagree on {name}")
        results = compare(jobs, options.rounds)
    print_results(results)
    ratio = results["NLTK"].seconds / results["mgcrs"].seconds
    print(f"\n{options.replies:,} replies: {ratio:.1f} times as fast")


if __name__ == "__main__":
    main()
