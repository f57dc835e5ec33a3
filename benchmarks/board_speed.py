"""The board of 20 runs of all tasks, and of ten times as many: time to write, size, and the page's speed.

    python -m benchmarks.board_speed CORPUS [--folder DIR]

The 20 runs are four settings of `retrieval` with five seeds each. The 200 are copies of them, once as ten
groups and once as 200 systems of one group. With --folder, the runs are kept there and used again.
"""

import argparse
import json
import shutil
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import measure, mgcrs
from mgcrs_data import bench
from mgcrs_data.corpus import Corpus


def make_runs(corpus: str, folder: Path) -> None:
    train, test = (Corpus.load(f"{corpus}@{split}") for split in ("train", "test"))
    for neighbours, seed in product((1, 3, 8, 20), range(5)):
        if (run := folder / "20 runs" / f"{neighbours}-{seed}").exists():
            continue
        settings = {"neighbours": neighbours}
        bench.run(
            "retrieval",
            train=train,
            test=test,
            shots=10,
            tasks="all",
            seed=seed,
            settings=settings,
            output=run,
        )
        result = json.loads((run / "result.json").read_bytes())
        for copy in range(10):
            # The names differ, since the page stores equal data once.
            signature = result["signature"].replace("shots:10|", f"shots:1{copy}|")
            changes = {
                "200 runs in ten groups": {"model": f"retrieval-{copy}", "signature": signature},
                "200 systems in one group": {"model": f"retrieval-{run.name}-{copy}"},
            }
            for name, change in changes.items():
                target = folder / name / f"{run.name}-{copy}"
                shutil.copytree(run, target, ignore=shutil.ignore_patterns("model"))
                (target / "result.json").write_text(json.dumps(result | change))


def page_seconds(page: Page, board: Path) -> Iterator[float]:
    """The page's CPU time to open, to open a task's outputs, and to turn a page of them."""
    steps: list[Callable[[], object]] = [
        lambda: page.goto(board.as_uri()),
        lambda: page.evaluate("document.querySelector('[data-tab=nlg]').click()"),
        lambda: page.evaluate("document.querySelector(`[data-step='1']`).click()"),
    ]
    session, before = page.context.new_cdp_session(page), 0.0
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    for step in steps:
        step()
        page.wait_for_function("() => !document.querySelector('[aria-busy=true]')", polling=100)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        spent = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
        yield spent["TaskDuration"] - before
        before = spent["TaskDuration"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--folder", type=Path)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = (given.folder or Path(scratch)).resolve()
        make_runs(given.corpus, folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print("| board | CPU seconds | peak MiB | MB | opening, s | a task's outputs, s | next page, s |")
        print("| --- |" + " ---: |" * 6)
        for runs in sorted(filter(Path.is_dir, folder.iterdir())):
            made = measure(mgcrs("bench", "board", runs, "-o", board := runs.with_suffix(".html")))
            figures = [f"{made.cpu_seconds:.0f}", f"{made.peak_mib:.0f}", f"{board.stat().st_size / 1e6:.1f}"]
            figures += [f"{seconds:.2f}" for seconds in page_seconds(browser.new_page(), board)]
            print(f"| {runs.name} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
