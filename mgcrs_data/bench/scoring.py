"""From samples and a system's outputs to scores."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mgcrs_data.bench.fact_check import FactChecker, Verdict
from mgcrs_data.bench.facts import Facts, relevant_triples
from mgcrs_data.bench.result import Scores, TaskScores
from mgcrs_data.bench.slices import EXCHANGE_SLICES, SLICES
from mgcrs_data.corpus import Corpus, Triple, Turn
from mgcrs_data.dialogue.simulation import Judge
from mgcrs_data.graph import Graph
from mgcrs_data.metrics import Estimate, Protocol, Score, Tally, estimate, get_protocol
from mgcrs_data.metrics.tally import Integers, perplexity, share
from mgcrs_data.models import Likelihood
from mgcrs_data.tasks import SCORED_TASKS, Example, Output, Sample, TaskName, get_task
from mgcrs_data.tasks.moves import SimulatedExchange
from mgcrs_data.tasks.outputs import REPLY


class Answer(NamedTuple):
    """What a system made of one sample."""

    sample: Sample
    output: Output
    likelihood: Likelihood | None = None

    @classmethod
    def of_exchange(cls, dialogue: str, turn: int, task: str, exchange: SimulatedExchange) -> Answer:
        """A turn of an interactive task has no gold."""
        example = Example(dialogue=dialogue, turn=turn, task=task, language="", utterance=exchange.utterance)
        return cls(Sample(example, Turn("bot", "")), exchange)


class Evidence(NamedTuple):
    """What a run stores to be scored again: the triples behind `fact_precision`, and the judge's graph."""

    triples: list[Triple] | None = None
    graph: Graph | None = None


class Part(NamedTuple):
    """The examples that have one value of a slice."""

    n: int
    estimates: dict[str, Estimate]


class ScoredAnswers:
    """The answers to one task, with the statistics that every score of them is made from."""

    def __init__(
        self,
        task: TaskName,
        answers: Sequence[Answer],
        protocol: Protocol,
        checker: FactChecker | None,
        judge: Judge | None,
    ) -> None:
        self.answers, self.judge = answers, judge
        self.exchanges = [one.output for one in answers if isinstance(one.output, SimulatedExchange)]
        output, turns = get_task(task).output, [answer.sample.answer for answer in answers]
        self.tally = output.metrics([answer.output for answer in answers], turns, protocol)
        self.tally |= _perplexity(answers) if output is REPLY else {}
        self.tally |= judge.tally(self.exchanges) if judge and self.exchanges else {}
        claims: list[list[Verdict]] = [[]] * len(answers)
        if checker is not None and output is REPLY:
            claims = [checker.check(answer.sample, _reply(answer)) for answer in answers]
            supported = [sum(claim.supported for claim in made) for made in claims]
            self.tally["fact_precision"] = share(supported, list(map(len, claims)))
        # For each answer, the spans of its text that nothing supports.
        self.unsupported = [[(c.start, c.end) for c in made if not c.supported] for made in claims]
        # Numbered by id, so that the resamples do not depend on the order of a file.
        self._dialogues = _codes([answer.sample.example.dialogue for answer in answers])[1]
        self.estimates = estimate(self.tally, self._dialogues)

    def scores(self, slices: bool = True) -> TaskScores:
        n, unparsed = len(self.answers), sum(answer.output is None for answer in self.answers)
        parts = {
            name: {value: Scores(part.n, _scores(part.estimates)) for value, part in values.items()}
            for name, values in (self.slices.items() if slices else ())
        }
        return TaskScores(n, _scores(self.estimates), unparsed, parts)

    @cached_property
    def slices(self) -> dict[str, dict[str, Part]]:
        if self.exchanges:
            return {name: dict(self._parts(map(of, self.exchanges))) for name, of in EXCHANGE_SLICES.items()}
        samples = [answer.sample for answer in self.answers]
        return {name: dict(self._parts(map(of, samples))) for name, of in SLICES.items()}

    def _parts(self, labels: Iterable[str]) -> Iterator[tuple[str, Part]]:
        values, codes = _codes(list(labels))
        for code, value in enumerate(values):
            chosen = codes == code
            yield value, Part(int(chosen.sum()), estimate(self.tally, self._dialogues, chosen))


def score(
    samples: Sequence[Sample], outputs: Sequence[Output], protocol: str = "standard", slices: bool = True
) -> dict[TaskName, TaskScores]:
    """Score one output per sample, by task. An output of None is wrong.

    `fact_precision` knows only the facts that the samples hold.
    """
    answers = [Answer(sample, output) for sample, output in zip(samples, outputs, strict=True)]
    scored = by_task(answers, protocol, FactChecker(Facts.of_turns([sample.answer for sample in samples])))
    return {task: answered.scores(slices) for task, answered in scored.items()}


def score_run(
    answers: Sequence[Answer], protocol: str, test: Corpus, graph: Graph | None, judge: Judge | None
) -> tuple[dict[TaskName, TaskScores], Evidence]:
    replies = [_reply(answer) for answer in answers if get_task(answer.sample.example.task).output is REPLY]
    triples = relevant_triples(graph, list(test), replies) if graph is not None and replies else None
    checker = FactChecker(Facts.of_corpus(test, triples or ())) if replies else None
    scores = {task: scored.scores() for task, scored in by_task(answers, protocol, checker, judge).items()}
    return scores, Evidence(triples, graph if judge else None)


def by_task(
    answers: Sequence[Answer], protocol: str, checker: FactChecker | None, judge: Judge | None = None
) -> dict[TaskName, ScoredAnswers]:
    """Without a `checker`, there is no `fact_precision`."""
    rules = get_protocol(protocol)
    ordered = sorted(answers, key=lambda answer: (answer.sample.example.dialogue, answer.sample.example.turn))
    groups = {
        task: [answer for answer in ordered if answer.sample.example.task == task] for task in SCORED_TASKS
    }
    return {
        task: ScoredAnswers(task, group, rules, checker, judge) for task, group in groups.items() if group
    }


def is_exchange(answer: Answer) -> bool:
    return isinstance(answer.output, SimulatedExchange)


def _reply(answer: Answer) -> str:
    return answer.output if isinstance(answer.output, str) else ""


def _codes(values: list[str]) -> tuple[list[str], Integers]:
    numbers = {value: number for number, value in enumerate(sorted(set(values)))}
    return list(numbers), np.array([numbers[value] for value in values], np.int64)


def _scores(estimates: dict[str, Estimate]) -> dict[str, Score]:
    return {name: one.score() for name, one in estimates.items()}


def _perplexity(answers: Sequence[Answer]) -> Tally:
    """Only where every reply has a likelihood: a system cannot pick the replies that count."""
    known = [answer.likelihood for answer in answers if answer.likelihood is not None]
    return {"ppl": perplexity(*zip(*known, strict=True))} if len(known) == len(answers) else {}
