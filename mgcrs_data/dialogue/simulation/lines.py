"""The simulated user's wordings: the test dialogues' user turns, and lines that no model is trained on."""

import random
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mgcrs_data.corpus import Dialogue, Turn
from mgcrs_data.graph.entities import PEOPLE, Column, Entities
from mgcrs_data.graph.mentions import QUOTED, capitalised_names, has_number
from mgcrs_data.graph.names import Matcher, fold, words
from mgcrs_data.metrics.tokens import tokenize

WORDINGS = Path(__file__).with_name("wordings.toml")
_LONGEST = 30  # Tokens. A longer turn leans on its own dialogue.


class Line(NamedTuple):
    text: str
    wording: Literal["test dialogues", "held out"]


class Lines:
    def __init__(self, test: Iterable[Dialogue], entities: Entities, language: str) -> None:
        self.language, self._entities = language, entities
        self._table, self._neutral = _read(WORDINGS)[self.language], _read(WORDINGS)["neutral"]
        self._names = Matcher(entities.domains)
        found: defaultdict[object, set[str]] = defaultdict(set)
        for dialogue in test:
            for key, text in self._lines_of(dialogue) if dialogue.language == language else ():
                found[key].add(text)
        self._real = {key: sorted(texts) for key, texts in found.items()}

    def listed(self, key: str) -> list[str]:
        lines: list[str] = self._table[key]
        return lines

    def say(self, key: str, rng: random.Random, **values: str) -> Line:
        return _drawn(self._real.get(key, []), self.listed(key), rng, values)

    def ask(self, column: Column, subject: str | None, rng: random.Random) -> Line:
        """With no `subject`, by a pronoun."""
        ontology, questions = self._entities.graph.ontology, self._table["questions"]
        name, form = ontology.relation_name(column.relation), "pronoun" if subject is None else "named"
        keys = [f"{column.domain}/{name}", column.relation.casefold()]
        if ontology.relation_in(*column) or name in self._neutral:
            keys.append(name)
        general = self.listed("follow_up" if subject is None else "question")
        own = next((questions[key][form] for key in keys if key in questions), general)
        spelled = ontology.spelled(column.relation, self.language)
        values = {"subject": self.mention(subject or "", column.domain, rng), "relation": spelled.lower()}
        return _drawn(self._real.get((form, column.domain, name), []), own, rng, values)

    def has_pronoun(self, column: Column) -> bool:
        """The general follow-ups say "it"."""
        name = self._entities.graph.ontology.relation_name(column.relation)
        return column.domain != PEOPLE or not {name, f"{PEOPLE}/{name}"}.isdisjoint(self._table["questions"])

    def mention(self, name: str, domain: str, rng: random.Random) -> str:
        """A title has its marks half of the time, and always if it would read as a plain word without."""
        known = self._entities.graph.ontology.domain(domain)
        is_plain = not Matcher([name]).find(name)
        if name and (is_plain or ((not known or known.titles) and rng.random() < 0.5)):
            return f"《{name}》" if self.language == "zh" else f'"{name}"'
        return name

    def noun(self, domain: str) -> str:
        known = self._entities.graph.ontology.domain(domain)
        return (known and (known.zh if self.language == "zh" else known.en)) or domain.removesuffix("s")

    def _lines_of(self, dialogue: Dialogue) -> Iterator[tuple[object, str]]:
        turns = dialogue.turns
        for number, (turn, reply) in enumerate(pairwise(turns)):
            if turn.speaker == reply.speaker or turn.speaker != "user" or len(turn.acts) != 1:
                continue
            if len(tokenize(turn.text)) > _LONGEST or has_number(turn.text) or {"{", "}"} & set(turn.text):
                continue
            if turn.acts[0].type == "chitchat" and not turn.acts[0].topic and self._names_nothing(turn.text):
                if number == 0 or number == len(turns) - 2:
                    yield "leave" if number else "greet", turn.text
            else:
                yield from self._question(turn, reply)

    def _question(self, turn: Turn, reply: Turn) -> Iterator[tuple[object, str]]:
        """A turn that asks for one attribute of its topic, and gets it."""
        act, ontology = turn.acts[0], self._entities.graph.ontology
        answered = [(one.topic, one.attributes) for one in reply.acts] == [(act.topic, act.attributes)]
        if not (act.topic and len(act.attributes) == 1 and answered and turn.text.rstrip()[-1:] in "?？"):
            return
        if any(fold(fact.object) in fold(turn.text) for fact in reply.knowledge if fact.object != act.topic):
            return
        text = QUOTED.sub(lambda match: match[1] if match[1] == act.topic else match[0], turn.text)
        text = text.replace(act.topic, "{subject}")
        form = "named" if "{subject}" in text else "pronoun"
        if form == "pronoun" and words().pronouns.isdisjoint(tokenize(text)):
            return
        if self._names_nothing(text) and len(domains := self._entities.domains_of(act.topic)) == 1:
            yield (form, domains[0], ontology.relation_name(act.attributes[0])), text

    def _names_nothing(self, text: str) -> bool:
        return not (self._names.find(text) or QUOTED.search(text) or capitalised_names(text))


def _drawn(real: list[str], own: list[str], rng: random.Random, values: dict[str, str]) -> Line:
    """Half of the time from the test dialogues, where they have such a line."""
    is_real = bool(real) and rng.random() < 0.5
    return Line(
        rng.choice(real if is_real else own).format_map(values), "test dialogues" if is_real else "held out"
    )


@cache
def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
