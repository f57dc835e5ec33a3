"""The four kinds of work, planned into the ledger. Planning the same work again changes nothing."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mgcrs_data.annotate.items.acts import act_items
from mgcrs_data.annotate.items.gold import GoldTable
from mgcrs_data.annotate.items.reviews import quality_items, triple_items
from mgcrs_data.annotate.items.systems import System, rating_items
from mgcrs_data.annotate.ledger import pushed_corpora
from mgcrs_data.annotate.ledger.folder import sole_writer
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import FormName, Item, Language, Origin, Round
from mgcrs_data.annotate.pushing.assignment import assign
from mgcrs_data.annotate.server.sync import Sent, send
from mgcrs_data.annotate.server.team import Team
from mgcrs_data.corpus import Corpus, Dialogue, validate
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.output import StrPath

if TYPE_CHECKING:
    from mgcrs_data.graph import Graph
    from mgcrs_data.models import Model

GOLD_ITEMS, RATED_DIALOGUES, AUDITED_TRIPLES = 30, 20, 300
# As in the papers: three people rate a reply, and two review a dialogue.
_OVERLAP: dict[FormName, int] = {"acts": 1, "ratings": 3, "coherence": 3, "quality": 2, "triples": 1}
_log = logging.getLogger(__name__)


def push_acts(
    folder: StrPath,
    corpus: Corpus | StrPath,
    *,
    graph: Graph | None = None,
    prefill: Model | None = None,
    review: bool = False,
    gold: Corpus | None = None,
    gold_items: int = GOLD_ITEMS,
    overlap: int | None = None,
    language: Language | None = None,
    seed: int = 0,
) -> list[Sent]:
    """Ask for the acts of each utterance. With `review`, a labelled one is pre-filled with its own."""
    plan = _Plan(folder, overlap, language, seed)
    with sole_writer(folder):
        round, dialogues = plan.corpus("acts", corpus)
        known = list(gold) if gold is not None else []
        items = act_items(dialogues, round.language, graph, prefill, review, known, gold_items, seed)
        return send(plan.ledger, [plan.add(round, items)])


def push_quality(
    folder: StrPath,
    corpus: Corpus | StrPath,
    *,
    gold: StrPath | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    overlap: int | None = None,
    language: Language | None = None,
    seed: int = 0,
) -> list[Sent]:
    """Ask whether each dialogue is fit for real use."""
    plan = _Plan(folder, overlap, language, seed)
    with sole_writer(folder):
        round, dialogues = plan.corpus("quality", corpus)
        items = quality_items(dialogues, round.language, GoldTable(gold, encoding, separator))
        return send(plan.ledger, [plan.add(round, items)])


def push_triples(
    folder: StrPath,
    graph: Graph,
    *,
    sample: int = AUDITED_TRIPLES,
    gold: StrPath | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    overlap: int | None = None,
    language: Language | None = None,
    seed: int = 0,
) -> list[Sent]:
    """Ask whether each triple of a seeded sample is true."""
    if not len(graph):
        raise DataError(f"{graph.name} has no triples")
    plan = _Plan(folder, overlap, language, seed)
    with sole_writer(folder):
        subjects = graph.table["subject"][:: max(1, len(graph) // 100)].to_pylist()
        round = plan.round("triples", ["en" if name.isascii() else "zh" for name in subjects])
        if round.origins and round.origins[0].digest != graph.digest:
            raise DataError(
                f"{graph.name} has changed since {round.origins[0].path} was pushed, and one accuracy cannot "
                "be of two graphs; push it from a new folder"
            )
        round.origins = [Origin(str(Path(graph.name).resolve()), graph.digest)]
        items = triple_items(graph, round.language, sample, seed, GoldTable(gold, encoding, separator))
        return send(plan.ledger, [plan.add(round, items)])


def push_ratings(
    folder: StrPath,
    systems: Sequence[System],
    *,
    sample: int = RATED_DIALOGUES,
    gold: StrPath | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    overlap: int | None = None,
    language: Language | None = None,
    seed: int = 0,
) -> list[Sent]:
    """Ask for ratings of each reply in `sample` dialogues of each system, and of their coherence."""
    plan = _Plan(folder, overlap, language, seed)
    with sole_writer(folder):
        first = plan.round("ratings", [dialogue.language for s in systems for dialogue in s.dialogues])
        known = {origin.path: origin for origin in first.origins}
        for system in systems:
            if known.setdefault(system.name, origin := system.origin) != origin:
                raise DataError(
                    f"{system.name} has changed since it was pushed, or was pushed for another task; "
                    "push it from a new folder"
                )
        table, rounds = GoldTable(gold, encoding, separator), []
        for form, items in rating_items(systems, first.language, sample, seed, table).items():
            round = first if form == "ratings" else plan.ledger.round(form, first.language)
            round.origins = list(known.values())
            rounds.append(plan.add(round, items))
        return send(plan.ledger, rounds)


class _Plan:
    def __init__(self, folder: StrPath, overlap: int | None, language: Language | None, seed: int) -> None:
        self.ledger, self._names = Ledger(folder), Team.load(folder).active
        self._overlap, self._language, self._seed = overlap, language, seed
        if overlap is not None and not 1 <= overlap <= len(self._names):
            raise UsageError(f"--overlap is {overlap}, and {folder} has {len(self._names)} annotators")

    def round(self, form: FormName, languages: Sequence[str]) -> Round:
        """A new round's form is in the language of most of its data."""
        usual: Language = "zh" if languages.count("zh") * 2 >= len(languages) else "en"
        round = self.ledger.round(form, self._language or usual)
        if self._language not in (None, round.language):
            raise UsageError(
                f"{form} was first pushed with --language {round.language}, and its form stays so"
            )
        return round

    def corpus(self, form: FormName, source: Corpus | StrPath) -> tuple[Round, list[Dialogue]]:
        corpus = source if isinstance(source, Corpus) else Corpus.load(source)
        path = "" if isinstance(source, Corpus) else pushed_corpora.absolute(source)
        if errors := validate(corpus).errors:
            raise DataError(f"{corpus.name} has errors, which `mgcrs validate` lists. The first: {errors[0]}")
        dialogues = list(corpus)
        round = self.round(form, [dialogue.language for dialogue in dialogues])
        pushed_corpora.register(self.ledger, round, path, corpus, dialogues)
        return round, dialogues

    def add(self, round: Round, items: list[Item]) -> Round:
        """Extend a round. An item that it has keeps its looks, since its labels are read against those."""
        if round.form != "acts":  # Those keep a dialogue's turns together.
            random.Random(self._seed).shuffle(items)
        known, stale = {item.key: item for item in round.items}, 0
        for item in items:
            if (old := known.setdefault(item.key, item)) is not item:
                subjects = tuple(dict.fromkeys(old.subjects + item.subjects))
                known[item.key] = replace(old, subjects=subjects, gold=item.gold or old.gold)
                stale += (old.candidates, old.suggestion) != (item.candidates, item.suggestion)
        if stale:
            _log.warning(
                f"{stale:,} items were pushed before, and keep the candidates and suggestions they had"
            )
        overlap = self._overlap or min(_OVERLAP[round.form], len(self._names))
        # Only what this push names gets more people.
        named = {item.key for item in items}
        again = [item for key, item in known.items() if key in named]
        known |= {item.key: item for item in assign(again, self._names, overlap, self._seed)}
        round.items = list(known.values())
        self.ledger.save(round)
        return round
