"""The grounding `graph`: it answers questions from the graph, and holds every offer to the user's wishes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from msgspec import Struct

from mgcrs_data.corpus import Act
from mgcrs_data.corpus.model import DialogueType
from mgcrs_data.errors import needs_extra
from mgcrs_data.graph.mentions import has_number
from mgcrs_data.graph.ontology import Language
from mgcrs_data.models.base import Context, Training
from mgcrs_data.models.nlg.mbr import Reply, mbr_select
from mgcrs_data.models.nlu.belief import Belief, BeliefSettings, BeliefTracker
from mgcrs_data.models.nlu.requests import Classifiers, Request, RequestParser, subjects
from mgcrs_data.models.nlu.synthetic import synthetic_dialogues
from mgcrs_data.models.nlu.wordings import Intent, Wordings
from mgcrs_data.models.parts import Grounding, Plan
from mgcrs_data.models.policy.answers import abstention, answer
from mgcrs_data.models.policy.offers import OfferHabits, OfferPolicy
from mgcrs_data.tasks import Example, Material, Sample, get_task

if TYPE_CHECKING:
    from mgcrs_data.models.neural.sentence_encoder import SentenceEncoder

# A reaction, such as thanks, has the type of what it reacts to, so it is not listed.
_TYPES: dict[Intent, DialogueType] = {
    "greet": "chitchat",
    "bye": "chitchat",
    "ask": "qa",
    "order": "task",
    "wish": "recommendation",
    "like": "recommendation",
    "dislike": "recommendation",
    "refuse": "recommendation",
}
_ENCODER, _FEWEST_REPLIES, _MOST_COURTESIES, _CERTAIN = "encoder", 3, 100, 0.95


class GroundingSettings(BeliefSettings, frozen=True, kw_only=True):
    encoder: str = ""  # A sentence encoder, by its Hugging Face name or its folder. Empty: TF-IDF alone.


class _State(Struct):
    classifiers: Classifiers
    habits: OfferHabits
    courtesies: dict[str, str]  # How the training dialogues' bot answers a greeting and a goodbye.
    courtesy_goals: dict[str, set[str]]


class GraphGrounding(Grounding):
    settings_type, state_type = GroundingSettings, _State
    settings: GroundingSettings
    state: _State
    _encoder: SentenceEncoder | None = None

    @classmethod
    def is_used(cls, settings: GroundingSettings, context: Context) -> bool:
        return context.graph is not None and context.language in ("zh", "en")

    def _wordings(self) -> Wordings:
        assert self.context.entities is not None
        return Wordings(self.context.entities, cast(Language, self.context.language))

    def with_pretraining(self, training: Training) -> Training:
        if len(training.train):
            return training
        dialogues = synthetic_dialogues(self._wordings(), self.context.seed)
        material = Material(dialogues, name="the graph's dialogues", history=self.context.history)
        return Training(pretrain=(*training.pretrain, material), checkpoints=training.checkpoints)

    def fit(self, training: Training) -> None:
        self._open(self.settings.encoder)
        own = Training(training.train).drawn_dialogues(self.context.seed, "nlu", "dap")
        self._parser.fit(own, self.context.seed)
        habits = OfferHabits.fit([sample.answer for group in own for sample in group], self._entities)
        self.state = _State(self._parser.classifiers, habits, *self._courtesies(own))
        self._start()

    def _open(self, encoder: str) -> None:
        if self.settings.encoder:
            with needs_extra("models", "a sentence encoder"):
                from mgcrs_data.models.neural.sentence_encoder import SentenceEncoder
            self._encoder = SentenceEncoder(encoder)
        embed = self._encoder.embed if self._encoder else lambda texts: np.zeros((len(texts), 0), np.float32)
        self._parser = RequestParser(wordings := self._wordings(), embed)
        self._entities = wordings.entities

    def _start(self) -> None:
        self._parser.classifiers = self.state.classifiers
        self._tracker = BeliefTracker(self._parser, self.settings)
        self._offers = OfferPolicy(self._parser.wordings, self.state.habits, self.context, self.ranker)

    def _courtesies(self, dialogues: Sequence[list[Sample]]) -> tuple[dict[str, str], dict[str, set[str]]]:
        """Of the replies to a greeting and to a goodbye: the most typical plain one, and the goals."""
        replies, goals = defaultdict[str, list[Reply]](list), defaultdict[str, set[str]](set)
        for group in dialogues[:_MOST_COURTESIES]:
            for number, (heard, said) in enumerate(pairwise(sample.answer for sample in group)):
                intent = self._parser.parse([heard.text])[0].intent if heard.speaker == "user" else None
                if intent not in ("greet", "bye") or said.acts[0].type != "chitchat":
                    continue
                goals[intent].update(act.goal for act in said.acts if act.goal)
                is_plain = not (has_number(said.text) or self._parser.linker.links(said.text))
                if is_plain and number in (0, len(group) - 2):
                    replies[intent].append(Reply(said.text))
        typical = {intent: mbr_select(own) for intent, own in replies.items() if len(own) >= _FEWEST_REPLIES}
        return typical, dict(goals)

    def revise(self, examples: Sequence[Example], plans: Sequence[Plan]) -> list[Plan]:
        return list(map(self._revised, examples, plans, self._tracker.beliefs(examples), strict=True))

    def _revised(self, example: Example, plan: Plan, belief: Belief) -> Plan:
        request = belief.request
        if request and get_task(example.task).speaker == "user":
            return self._understood(example, plan, belief, request)
        if request and (reaction := self._reaction(example, plan, belief, request)):
            return reaction._replace(confidence=plan.confidence)
        if plan.offers:
            plan = self._offers.held_to_wishes(example, plan, belief)
        return plan._replace(fallback=_acknowledgement(belief))

    def _understood(self, example: Example, plan: Plan, belief: Belief, request: Request) -> Plan:
        act = _act(plan, belief, request)
        if request.intent == "ask" and belief.question:
            act = (answer(belief.question, act, example, self._entities) or Plan((act,))).acts[0]
        return plan._replace(acts=(act, *plan.acts[1:]))

    def _reaction(self, example: Example, plan: Plan, belief: Belief, request: Request) -> Plan | None:
        """None leaves the turn to the policy, which knows how the training dialogues go on."""
        intent, act = request.intent, _act(plan, belief, request)
        own = plan._replace(offers=False) if act == plan.acts[0] else Plan((act,))
        if intent == "ask" and (question := belief.question):
            is_named = bool(subjects(request.links) or (request.pronoun and question.subject is not None))
            # The situation or the background may know, as of the time of day or the weather.
            may_know = belief.is_familiar and not is_named and (example.background or example.situation)
            if (known := answer(question, act, example, self._entities)) or may_know:
                return known
            return abstention(
                question, own, is_named or bool(request.pronoun), example.language, self._entities
            )
        if self._is_wish(plan, belief, request):
            return self._offers.offer(example, plan, belief, request)
        # Where the corpus has no goals, its policy cannot tell a greeting from a goodbye.
        is_astray = intent in ("greet", "bye") and plan.acts[0].goal not in self.state.courtesy_goals.get(
            intent, ()
        )
        if belief.is_familiar and not is_astray and not (intent == "dislike" and request.unwanted):
            return None
        return own._replace(template=_acknowledgement(belief), text=self.state.courtesies.get(intent, ""))

    def _is_wish(self, plan: Plan, belief: Belief, request: Request) -> bool:
        """Whether the user waits for an offer."""
        match request.intent:
            case "like":
                if not belief.is_familiar:
                    return bool(request.wanted or request.domains)
                is_interview = plan.acts[0].type == "persona"
                return not is_interview and any(link.kind == "value" for link in request.wanted)
            case "dislike":
                last = belief.offered[-1] if belief.has_offer else ""
                return bool(request.wanted) or any(last in self._entities.holders(v) for v in belief.dislikes)
            case "refuse":
                return bool(belief.offered)
        return request.intent == "wish"

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self._encoder:
            self._encoder.save(folder / _ENCODER)

    def restore(self, folder: Path) -> None:
        super().restore(folder)
        self._open(str(folder / _ENCODER))
        self._start()


def _act(plan: Plan, belief: Belief, request: Request) -> Act:
    """The corpus's own label while the dialogue is like those of the corpus, and otherwise the intent's."""
    act, type_ = plan.acts[0], _TYPES.get(request.intent)
    is_trusted = belief.is_familiar and (type_ != "chitchat" or request.confidence < _CERTAIN)
    # A corpus may count a question about the offer as part of the recommendation or the task.
    is_of_offer = request.intent == "ask" and bool(belief.offered) and not subjects(request.links)
    is_trusted |= is_of_offer and act.type in ("recommendation", "task")
    if type_ in (None, act.type) or is_trusted or request.confidence < plan.confidence:
        return act
    return Act(type_, None if type_ == "chitchat" else act.topic, provenance="model")


def _acknowledgement(belief: Belief) -> str:
    """The template for an utterance that gets neither an answer nor an offer."""
    intent = belief.request.intent if belief.request else "chat"
    if intent in ("wish", "like", "refuse") or (intent == "accept" and not belief.offered):
        return "chat"
    return "unknown" if intent == "ask" else intent
