"""Dialogue state tracking against the graph: what is under discussion, and what the user wishes for."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.models.base import Share
from mgcrs_data.models.memo import PrefixMemo
from mgcrs_data.models.nlu.questions import UNKNOWN_ENTITY, Question, QuestionResolver, QuestionSettings
from mgcrs_data.models.nlu.requests import Request, RequestParser, subjects
from mgcrs_data.models.nlu.wordings import OF_TASTE
from mgcrs_data.models.reply_templates import invitations
from mgcrs_data.tasks import Example

# The intents that the graph can serve.
REQUESTS = ("ask", "wish", "refuse", "dislike")
_MOST_FOCUS, _MOST_OFFERS = 8, 100


class BeliefSettings(QuestionSettings, frozen=True, kw_only=True):
    familiarity: Share = 0.4  # How like the training dialogues an utterance must be to be familiar.
    interruption: Share = 0.6  # How sure a request must be to break into a familiar course of dialogue.


class Belief(Struct, frozen=True):
    request: Request | None = None  # Of the latest turn, if that is the user's.
    question: Question | None = None  # The latest.
    focus: tuple[str, ...] = ()  # The entities under discussion, the latest first.
    domains: tuple[str, ...] = ()
    likes: tuple[str, ...] = ()
    dislikes: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()  # The latest last.
    refused: frozenset[str] = frozenset()
    has_offer: bool = False  # Whether the bot's latest turn offered an item.
    is_invited: bool = False  # Whether it asked if it should recommend something.
    is_familiar: bool = False  # Whether the dialogue goes as those of training do, so the policy can lead.


class BeliefTracker:
    """It reads the turns' text alone, so it works alike with gold history and without."""

    def __init__(self, parser: RequestParser, settings: BeliefSettings) -> None:
        self._parser, self._settings, self._entities = parser, settings, parser.wordings.entities
        self._questions = QuestionResolver(parser, settings)
        self._known = PrefixMemo[tuple[str, str], Belief]()
        nouns = {domain: parser.wordings.nouns(domain)[0] for domain in self._entities.items}
        self._invitations = invitations(parser.wordings.language, nouns)

    def beliefs(self, examples: Sequence[Example]) -> list[Belief]:
        said = [[(turn.speaker, turn.text) for turn in example.history] for example in examples]
        for example, turns in zip(examples, said, strict=True):
            turns += [] if example.utterance is None else [("user", example.utterance)]
        # In one batch, which the encoder is quicker at.
        self._parser.parse([text for turns in said for speaker, text in turns[-2:] if speaker == "user"])
        return [self._belief(one.dialogue, tuple(turns)) for one, turns in zip(examples, said, strict=True)]

    def _belief(self, dialogue: str, turns: tuple[tuple[str, str], ...]) -> Belief:
        # A bot that opens the dialogue sets its course.
        start = Belief(is_familiar=not turns or turns[0][0] == "bot")

        def extend(known: tuple[Belief, ...]) -> list[Belief]:
            beliefs = [known[-1] if known else start]
            for speaker, text in turns[len(known) :]:
                beliefs.append((self._heard if speaker == "user" else self._said)(beliefs[-1], text))
            return beliefs[1:]

        return self._known.results(dialogue, turns, extend)[-1] if turns else start

    def _heard(self, belief: Belief, text: str) -> Belief:
        (request,) = self._parser.parse([text])
        is_familiar = request.familiarity >= self._settings.familiarity
        if belief.is_invited and request.intent == "accept":
            request = request._replace(intent="wish")
        elif (
            belief.is_familiar
            and request.intent in REQUESTS
            and request.confidence < self._settings.interruption
        ):
            request = request._replace(intent="chat")
        is_familiar |= belief.is_familiar and request.intent not in REQUESTS
        belief = replace(belief, request=request, is_familiar=is_familiar)
        if request.intent == "ask":
            question = self._questions.resolve(request, belief.focus, belief.question)
            subject = [] if question.subject is None else [question.subject]
            return replace(belief, question=question, focus=_focused(subject, belief))
        if request.intent in OF_TASTE:
            belief = self._with_wishes(belief, request)
        named = [UNKNOWN_ENTITY if link.kind == "unknown" else link.name for link in subjects(request.wanted)]
        return replace(belief, focus=_focused(named, belief))

    def _with_wishes(self, belief: Belief, request: Request) -> Belief:
        """A new wish replaces the old one. A dislike holds until the user wishes for that very thing."""
        likes, dislikes = (tuple(link.name for link in own) for own in (request.wanted, request.unwanted))
        if request.pronoun == "person" and not (likes or dislikes):
            person = tuple(filter(self._entities.is_person, belief.focus))[:1]
            likes, dislikes = ((), person) if request.intent == "dislike" else (person, ())
        if request.intent == "refuse":
            belief, likes = replace(belief, refused=belief.refused.union(belief.offered[-1:], likes)), ()
        domains = request.domains if likes or request.intent in ("wish", "like") else ()
        is_fresh = request.intent == "wish" and not belief.has_offer
        if likes or is_fresh or (domains and set(domains).isdisjoint(belief.domains)):
            belief = replace(belief, likes=likes)
        return replace(
            belief,
            domains=domains or belief.domains,
            likes=tuple(value for value in belief.likes if value not in dislikes),
            dislikes=(*(value for value in belief.dislikes if value not in likes), *dislikes),
        )

    def _said(self, belief: Belief, text: str) -> Belief:
        links, intent = subjects(self._parser.linker.links(text)), belief.request and belief.request.intent
        known = [link.name for link in links if link.kind != "unknown"]
        belief = replace(belief, request=None, has_offer=False, is_invited=text in self._invitations)
        if belief.is_invited:
            return replace(belief, domains=self._invitations[text] or belief.domains, likes=())
        things = [link.name for link in links if link.kind != "person"]
        if intent == "ask" or not things or (intent != "wish" and things[0] in belief.focus[:1]):
            # The subject of an answer stays in front, and the values that were given follow it.
            front = belief.focus[:1] if intent == "ask" else ()
            return replace(belief, focus=_focused([*front, *known], belief))
        offer = things[0]
        domains = tuple(self._entities.domains_of(offer))
        # What the graph lacks hides the earlier things from a pronoun, but not the latest person.
        person = list(filter(self._entities.is_person, [*known, *belief.focus]))[:1]
        return replace(
            belief,
            focus=_focused([offer, *known] if domains else [*person, UNKNOWN_ENTITY], belief),
            domains=tuple(domain for domain in belief.domains if domain in domains)
            or domains
            or belief.domains,
            offered=(*belief.offered[-_MOST_OFFERS:], offer),
            has_offer=True,
        )


def _focused(names: Iterable[str], belief: Belief) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*names, *belief.focus]))[:_MOST_FOCUS]
