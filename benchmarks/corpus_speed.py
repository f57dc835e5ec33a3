"""Times the corpus commands as whole processes.

python -m benchmarks.corpus_speed peer|scale|readers|commands
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus_inputs import SAMPLES, write_input
from benchmarks.measure import Command, compare, measure, mgcrs, print_results, python
from mgcrs_data.formats import FORMATS

Jobs = dict[str, list[Command]]


class Bench:
    def __init__(self, data: Path, folder: Path, dialogues: int, release: str) -> None:
        self._data, self._folder, self._dialogues = data, folder, dialogues
        self._release, self._output = f"durecdial {release}", folder / "out.parquet"

    def _convert(self, name: str, dialogues: int) -> list[Command]:
        source = write_input(name, self._data, dialogues, self._folder)
        return mgcrs("convert", SAMPLES[name][0], source, "-o", self._output)

    def _corpus(self) -> Path:
        measure(self._convert(self._release, self._dialogues))
        return self._output.rename(self._folder / "corpus.parquet")

    def peer(self) -> Jobs:
        """Converting and validating, against a plain script."""
        source = write_input(self._release, self._data, self._dialogues, self._folder)
        return {
            "mgcrs": self._convert(self._release, self._dialogues) + mgcrs("validate", self._output),
            "plain script": python(Path(__file__).with_name("corpus_peer.py"), source, self._output),
        }

    def scale(self) -> Jobs:
        """The same at the usual size and at 100,000 dialogues."""
        jobs = {}
        for size in (self._dialogues, 100_000):
            jobs[f"convert, {size:,}"] = self._convert(self._release, size)
            jobs[f"validate, {size:,}"] = mgcrs("validate", self._output)
        return jobs

    def readers(self) -> Jobs:
        """Every reader. Those with no public sample read an export of DuRecDial."""
        jobs = {name: self._convert(name, self._dialogues) for name in SAMPLES}
        corpus = self._corpus()
        for form in ("jsonl", "unimind", "csv", "xlsx", "transcript", "messages"):
            measure(mgcrs("export", corpus, "--format", form, "-o", path := self._folder / f"export.{form}"))
            reader = form if form in FORMATS else "mixedfs"
            jobs[form] = mgcrs("convert", reader, path, "-o", self._output)
        return jobs

    def commands(self) -> Jobs:
        """What is done with a corpus once it is converted."""
        corpus, output = self._corpus(), self._folder / "output"
        jobs = {
            "validate": mgcrs("validate", corpus),
            "stats": mgcrs("stats", corpus),
            "show": mgcrs("show", corpus),
            "show --html": mgcrs("show", corpus, "--html", self._folder / "page.html"),
            "split": mgcrs("split", corpus, "--ratio", "60/10/30", "-o", self._output),
            "overlap": mgcrs("overlap", corpus, corpus),
        }
        for form in ("jsonl", "csv", "xlsx", "transcript", "messages", "convlab", "unimind"):
            export = mgcrs("export", corpus, "--format", form, "-o", output / form)
            jobs[f"export {form}"] = [["rm", "-rf", output], *export]
        return jobs


def main() -> None:
    parts: dict[str, Callable[[Bench], Jobs]] = {
        part.__name__: part for part in (Bench.peer, Bench.scale, Bench.readers, Bench.commands)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the public samples")
    parser.add_argument("--dialogues", type=int, default=10_190)
    parser.add_argument("--release", choices=["1.0", "2.0"], default="1.0", help="of DuRecDial")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        bench = Bench(options.data, Path(folder), options.dialogues, options.release)
        results = compare(parts[options.part](bench), options.rounds)
    print_results(results)
    if options.part == "peer":
        print(f"\n{results['plain script'].seconds / results['mgcrs'].seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
