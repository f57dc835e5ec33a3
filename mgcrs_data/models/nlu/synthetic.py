"""Short labelled dialogues generated from a graph: task-grounded pre-training for a model with no shots."""

import random
from collections.abc import Iterator, Sequence

from mgcrs_data.corpus import Act, Dialogue, Item, Triple, Turn
from mgcrs_data.corpus.model import DialogueType
from mgcrs_data.graph.entities import other_end
from mgcrs_data.models.nlu.wordings import Intent, Wordings
from mgcrs_data.models.reply_templates import fill
from mgcrs_data.tasks import Example

_DIALOGUES, _MOST_COLUMNS = 200, 200


def synthetic_dialogues(wordings: Wordings, seed: int) -> list[Dialogue]:
    writer = _Writer(wordings, random.Random(seed))
    return [
        Dialogue(
            id=f"synthetic-{number}", corpus="synthetic", language=wordings.language, turns=writer.turns()
        )
        for number in range(_DIALOGUES)
    ]


class _Writer:
    """A user's reaction has the type of what it reacts to, as the goals of mixed-type corpora do."""

    def __init__(self, wordings: Wordings, rng: random.Random) -> None:
        self._wordings, self._entities, self._rng = wordings, wordings.entities, rng
        self._columns = wordings.columns[:_MOST_COLUMNS]
        self._subjects = {column: self._entities.subjects(column) for column in self._columns}

    def turns(self) -> tuple[Turn, ...]:
        rng, opening = self._rng, []
        if rng.random() < 0.7:
            opening = [self._user("greet", Act("chitchat")), self._bot("greet", Act("chitchat"))]
            opening = opening[:: rng.choice((1, -1))]
            opening += self._script("chitchat")
        episodes = rng.sample(
            [self._questions, self._knowledge, self._recommendation, self._persona, self._task],
            rng.randint(1, 3),
        )
        middle = [turn for episode in episodes for turn in episode()]
        return (*opening, *middle, self._user("bye", Act("chitchat")), self._bot("bye", Act("chitchat")))

    def _fact(self) -> Triple:
        column = self._rng.choice(self._columns)
        facts = self._entities.graph.facts(self._rng.choice(self._subjects[column]))
        return self._rng.choice([fact for fact in facts if fact.relation == column.relation])

    def _asked(self, fact: Triple, type_: DialogueType, subject: str) -> list[Turn]:
        if not (questions := self._wordings.questions.get(fact.relation)):
            return []
        act = Act(type_, fact.subject, (fact.relation,))
        text = self._rng.choice(questions).replace("{subject}", subject)
        return [Turn("user", text, acts=(act,)), self._bot("answer", act, fact)]

    def _questions(self) -> Iterator[Turn]:
        fact = self._fact()
        yield from self._asked(fact, "qa", fact.subject)
        if self._rng.random() < 0.3:
            yield from self._asked(
                self._rng.choice(self._entities.graph.facts(fact.subject)), "qa", self._pronoun(fact.subject)
            )
        yield self._user("thanks", Act("qa", fact.subject))

    def _knowledge(self) -> Iterator[Turn]:
        people = [fact for fact in (self._fact() for _ in range(4)) if self._entities.is_person(fact.subject)]
        subject = (people or [self._fact()])[0].subject
        for fact in self._rng.choices(self._entities.graph.facts(subject), k=2):
            yield self._bot("answer", Act("knowledge", subject, (fact.relation,)), fact)
            yield Turn(
                "user",
                self._line(self._wordings.utterances.remarks, subject),
                acts=(Act("knowledge", subject),),
            )

    def _recommendation(self) -> Iterator[Turn]:
        rng, entities = self._rng, self._entities
        if not entities.items:
            return
        domain = rng.choice(list(entities.items))
        for number in range(rng.randint(1, 2)):
            name = rng.choice(entities.items[domain])
            facts = entities.facts(name)
            if number or rng.random() < 0.6:
                liked = other_end(rng.choice(facts), name)[:20] if facts else name
                yield self._user("refuse" if number else "wish", Act("recommendation"), name, liked, domain)
            yield self._bot(
                "next_offer" if number else "offer",
                Act("recommendation", name),
                *rng.sample(facts, min(len(facts), 1)),
            )
        if (own := entities.graph.facts(name)) and rng.random() < 0.4:
            yield from self._asked(rng.choice(own), "recommendation", self._pronoun(name))
        yield self._user("accept", Act("recommendation", name), name)
        yield self._bot("accept", Act("recommendation", name))

    def _persona(self) -> Iterator[Turn]:
        for _ in range(self._rng.randint(1, 3)):
            yield from self._script("persona")

    def _task(self) -> Iterator[Turn]:
        yield from self._script("task")
        yield self._user("thanks", Act("task"))

    def _script(self, type_: DialogueType) -> Iterator[Turn]:
        """One exchange of `utterances.toml` that needs no fact of the graph."""
        script = self._rng.choice(self._wordings.utterances.scripts[type_])
        for step in script:
            for speaker, lines in step.items():
                yield Turn(speaker, self._line(lines, self._fact().subject), acts=(Act(type_),))

    def _pronoun(self, name: str) -> str:
        spoken = self._wordings.utterances
        return spoken.people[0] if self._entities.is_person(name) else spoken.things[0]

    def _line(self, lines: Sequence[str], item: str = "", liked: str = "", domain: str | None = None) -> str:
        noun = self._rng.choice(self._wordings.nouns(domain))
        return self._rng.choice(lines).format(
            item=item, liked=liked or item, disliked=self._fact().object[:20], domain=noun
        )

    def _user(
        self, intent: Intent, act: Act, item: str = "", liked: str = "", domain: str | None = None
    ) -> Turn:
        return Turn(
            "user", self._line(self._wordings.utterances.intents[intent], item, liked, domain), acts=(act,)
        )

    def _bot(self, template: str, act: Act, *facts: Triple) -> Turn:
        items = (Item(act.topic, act.topic),) if act.topic and template.endswith("offer") else ()
        example = Example(
            dialogue="",
            turn=self._rng.randrange(8),
            task="nlg",
            language=self._wordings.language,
            acts=(act,),
            items=items,
            knowledge=facts,
        )
        return Turn("bot", fill(template, example, self._entities), acts=(act,), items=items, knowledge=facts)
