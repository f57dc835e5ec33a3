"""Times the wait for the next form of acts in Chromium, in the first release and today, side by side.

python -m benchmarks.annotation_wait CORPUS GRAPH --prefill RUN --before CHECKOUT --items 100

Each release starts a server and pushes the whole corpus. The two tabs take turns, so that a change in the
machine's load hits both. Each item is labelled by the steps that `annotation_keystrokes` counts, and the
labels are then pulled and checked. A wait runs from the submit until the next form is painted.
"""

import shutil
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.annotation_keystrokes import (
    FirstForm,
    Form,
    Question,
    Step,
    arguments,
    questions,
    run_python,
    transcripts,
)
from mgcrs_data import annotate, load
from mgcrs_data.annotate.fields import fields_of
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.corpus import Corpus

_TIME_THE_WAIT = """() => {
  const task = Htx.task.id;
  const start = performance.now();
  const isReady = () => Htx.task?.id !== task && !Htx.isLoading && !Htx.isSubmitting;
  window.waited = new Promise((done) => {
    const painted = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    const poll = () => (isReady() ? painted() : setTimeout(poll, 10));
    poll();
  });
}"""
_BOX = """([name, value]) =>
  Htx.annotationStore.selected.names.get(name).elementRef.current.querySelector(`[name=${value}]`)"""
_SELECT = """(text) => {
  document.activeElement.blur();
  const line = [...document.querySelectorAll(".shown span")].findLast((s) => s.textContent.includes(text));
  const start = line.textContent.indexOf(text);
  getSelection().setBaseAndExtent(line.firstChild, start, line.firstChild, start + text.length);
}"""


class Annotator:
    """One person at one release's form."""

    def __init__(self, browser: Browser, folder: Path, form: FirstForm | Form, corpus: Corpus) -> None:
        self.folder, self._form = folder, form
        self.questions = list(questions(Ledger(folder).rounds["acts"].items, corpus))
        (server,) = annotate.Team.load(folder).servers.values()
        assert server.owner
        self._server, self._page = psutil.Process(server.pid), browser.new_page()
        self._page.set_default_timeout(120_000)
        self._page.goto(f"{server.url}/user/login/?next=/projects/1/data?labeling=1")
        self._page.fill("#email", server.owner.email)
        self._page.fill("#password", server.owner.password)
        self._page.keyboard.press("Enter")
        self._page.wait_for_selector(".current")
        self._tools = self._page.context.new_cdp_session(self._page)
        self._tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def label(self, question: Question) -> tuple[float, float]:
        """The wait, and the CPU time of the page and the server during it, in seconds."""
        *steps, submit = self._form.steps(question)
        for step in steps:
            _play(self._page, step)
        before = self._cpu_seconds()
        self._page.evaluate(_TIME_THE_WAIT)
        _play(self._page, submit)
        wait, cpu = self._page.evaluate("waited") / 1000, self._cpu_seconds() - before
        self._page.wait_for_timeout(300)
        return wait, cpu

    def _cpu_seconds(self) -> float:
        metrics = {one["name"]: one["value"] for one in self._tools.send("Performance.getMetrics")["metrics"]}
        return float(metrics["TaskDuration"] + sum(self._server.cpu_times()[:2]))


def _play(page: Page, step: Step) -> None:
    match step.action:
        case "press":
            page.keyboard.press(step.text)
        case "type" | "paste":
            page.keyboard.type(step.text)
        case "select" | "copy":
            page.evaluate(_SELECT, step.text)
        case "tick":
            box = page.evaluate_handle(_BOX, [step.control, step.text]).as_element()
            assert box
            box.click()
        case "focus":
            page.click(f"[name={step.control}]")
        case "delete":
            row = page.get_by_test_id("textarea-region").filter(has=page.get_by_text(step.text, exact=True))
            row.hover()
            row.get_by_role("button", name="Delete").click()
        case "submit":
            page.evaluate("document.querySelector('button[name=submit]').click()")


def _check(folder: Path, labelled: Sequence[Question]) -> None:
    annotate.pull(folder)
    votes = Votes(Ledger(folder))
    for item, answer, _ in labelled:
        given = [fields_of(entry.answer) for entry in votes.labels("acts", item).values() if entry.answer]
        if given != [fields_of(answer)]:
            sys.exit(f"the steps for {item.subjects[0]} gave {given}, and not {fields_of(answer)}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--items", type=int, default=100)
    options = parser.parse_args()
    corpus, prefill = load(options.corpus), ["--prefill", options.prefill] if options.prefill else []
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        transcripts(corpus).save(raw := Path(scratch) / "raw.parquet")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        releases: list[tuple[str, Path | None, FirstForm | Form]] = [
            ("first release", options.before, FirstForm()),
            ("today", None, Form()),
        ]
        people = []
        try:
            for name, checkout, form in releases:
                command, folder = ["-m", "mgcrs_data", "annotate"], Path(scratch) / name
                run_python(checkout, *command, "serve", folder, "--annotators", "a")
                run_python(checkout, *command, "push", folder, "acts", raw, "--kg", options.graph, *prefill)
                people.append(Annotator(browser, folder, form, corpus))
            times = [[one.label(one.questions[n]) for one in people] for n in range(options.items)]
            for one in people:
                _check(one.folder, one.questions[: options.items])
        finally:
            for team in Path(scratch).glob("*/servers"):
                annotate.stop(team.parent)
    print("| form | median wait, s | slowest tenth, s | median CPU time, s |\n| --- | ---: | ---: | ---: |")
    for (name, *_), own in zip(releases, zip(*times, strict=True), strict=True):
        waits, cpu = zip(*own, strict=True)
        slow = statistics.quantiles(waits, n=10)[-1]
        print(f"| {name} | {statistics.median(waits):.2f} | {slow:.2f} | {statistics.median(cpu):.2f} |")


if __name__ == "__main__":
    main()
