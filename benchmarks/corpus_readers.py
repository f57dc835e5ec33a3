"""Each reader's CPU time per megabyte, on an input of one size and on one ten times as large.

python -m benchmarks.corpus_readers [NAME...]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus_inputs import SAMPLES, write_input
from benchmarks.measure import compare, mgcrs
from mgcrs_data.formats import convert, export

_MEGABYTE = 10**6
_PROBE_DIALOGUES = 500
# There is no public sample of messages, so they are ReDial's dialogues, exported.
_EXPORTED = {"messages": "redial"}


def _input(name: str, data: Path, dialogues: int, folder: Path) -> Path:
    if name not in _EXPORTED:
        return write_input(name, data, dialogues, folder)
    source = write_input(_EXPORTED[name], data, dialogues, folder)
    export(convert(_EXPORTED[name], source), name, path := folder / f"{name}-{dialogues}.jsonl")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = ["durecdial 1.0", "durecdial 2.0", "redial", "inspired", "duconv", "messages"]
    parser.add_argument("names", nargs="*", default=default, help=", ".join([*SAMPLES, *_EXPORTED]))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the public samples")
    parser.add_argument("--megabytes", type=float, default=10)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder, jobs, sizes = Path(scratch), {}, {}
        for name in options.names:
            each = _input(name, options.data, _PROBE_DIALOGUES, folder).stat().st_size / _PROBE_DIALOGUES
            for megabytes in (options.megabytes, 10 * options.megabytes):
                path = _input(name, options.data, round(megabytes * _MEGABYTE / each), folder)
                job, format_ = f"{name}, {megabytes:g} MB", SAMPLES[name][0] if name in SAMPLES else name
                jobs[job] = mgcrs("convert", format_, path, "-o", folder / "out.parquet")
                sizes[job] = path.stat().st_size / _MEGABYTE
        results = compare(jobs, options.rounds)
    print("| input | CPU seconds | per MB | peak MiB |\n| --- | ---: | ---: | ---: |")
    for job, (_, seconds, peak) in results.items():
        print(f"| {job} | {seconds:.2f} | {seconds / sizes[job]:.3f} | {peak:.0f} |")


if __name__ == "__main__":
    main()
