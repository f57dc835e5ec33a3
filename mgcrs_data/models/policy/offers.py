"""Which item to offer: one of the right domain that meets the user's wishes, and has not been refused."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item, Triple, Turn
from mgcrs_data.graph.entities import Entities, other_end
from mgcrs_data.graph.names import fold
from mgcrs_data.models.base import Context
from mgcrs_data.models.history import refused
from mgcrs_data.models.nlu.belief import Belief
from mgcrs_data.models.nlu.requests import Request
from mgcrs_data.models.nlu.wordings import Wordings
from mgcrs_data.models.parts import Plan, Ranker
from mgcrs_data.models.ranking.item_index import item_index
from mgcrs_data.tasks import Example, TopicChoice, goals_of

_MOST_COMPARED = 200


class OfferHabits(Struct):
    """How training offers: the domain of each goal, and each domain's goal and commonest relation."""

    domains: dict[str, str]
    goals: dict[str, str]
    reasons: dict[str, str]

    @classmethod
    def fit(cls, turns: Iterable[Turn], entities: Entities) -> OfferHabits:
        domains, goals, reasons = (defaultdict[str, Counter[str]](Counter) for _ in range(3))
        for turn in (turn for turn in turns if turn.items and turn.speaker == "bot"):
            goal = next((act.goal for act in turn.acts if act.type == "recommendation"), None)
            for domain in entities.domains_of(turn.items[0].name):
                reasons[domain].update(fact.relation for fact in turn.knowledge)
                if goal:
                    domains[goal][domain] += 1
                    goals[domain][goal] += 1
        return cls(
            *(
                {key: own.most_common(1)[0][0] for key, own in counts.items() if own}
                for counts in (domains, goals, reasons)
            )
        )


class OfferPolicy:
    def __init__(
        self, wordings: Wordings, habits: OfferHabits, context: Context, ranker: Ranker | None
    ) -> None:
        self._wordings, self._entities = wordings, wordings.entities
        self._habits, self._context, self._ranker = habits, context, ranker
        self._items = {domain: frozenset(names) for domain, names in self._entities.items.items()}
        self._subjects = {domain: frozenset(names) for domain, names in self._entities.members.items()}
        self._catalogue = {name: item for item in context.catalogue for name in (item.title, item.name)}

    def offer(self, example: Example, plan: Plan, belief: Belief, request: Request) -> Plan:
        """For a user who asks for one, or for another."""
        entities, is_next = self._entities, request.intent in ("refuse", "dislike")
        # Liking an item is a wish for others like it.
        liked = [name for name in belief.likes if request.intent == "like" and entities.is_item(name)]
        wishes = [name for name in belief.likes if name not in liked]
        alike = [other_end(fact, name) for name in liked for fact in entities.facts(name)]
        domains = [*(d for name in liked for d in entities.domains_of(name)), *belief.domains]
        domains = domains or self._domains_of(plan)
        if not request.domains and (request.wanted or not domains):  # Then the wish tells the domain.
            domains += sorted(self._items, key=lambda domain: -len(self._items[domain]))
        for domain in domains:
            own = self._applicable(wishes, domain) if request.domains else wishes
            if names := self._allowed(example, belief, domain, own).difference(liked):
                interests = [*alike, *self._interests(example, belief)]
                # What was offered and not refused comes again only if nothing else is left.
                name = self._best(names.difference(belief.offered) or names, example, plan, interests, domain)
                return self._offering(name, domain, plan, interests, "next_offer" if is_next else "offer")
        act = (
            plan.acts[0]
            if plan.acts[0].type == "recommendation"
            else Act("recommendation", provenance="model")
        )
        return Plan(
            (replace(act, topic=None, attributes=()),), template="no_other_item" if is_next else "no_item"
        )

    def held_to_wishes(self, example: Example, plan: Plan, belief: Belief) -> Plan:
        """An offer that was not asked for needs a link to the user's interests, or the bot asks first."""
        if plan.acts[0].topic in belief.offered and plan.acts[0].topic not in belief.refused:
            return plan._replace(offers=False)
        interests = self._interests(example, belief)
        linked = frozenset[str]().union(*map(self._entities.holders, interests))
        domains = (
            self._domains_of(plan) or [d for d in belief.domains if d in self._items] or list(self._items)
        )
        for domain in domains:
            if names := (self._allowed(example, belief, domain, ()) & linked).difference(belief.offered):
                name = self._best(names, example, plan, interests, domain)
                return self._offering(name, domain, plan, interests, "offer")
        if not domains:
            return plan._replace(offers=False, template="chat")
        return plan._replace(offers=False, template="invitation", subject=self._wordings.nouns(domains[0])[0])

    def _applicable(self, wishes: list[str], domain: str) -> list[str]:
        """Beside other wishes, a word that only another domain's values have is an ordinary word."""
        entities, items = self._entities, self._items.get(domain, frozenset())
        return [one for one in wishes if entities.domains_of(one) or entities.holders(one) & items] or wishes

    def _domains_of(self, plan: Plan) -> list[str]:
        domains = map(self._habits.domains.get, goals_of(plan.acts))
        return [domain for domain in domains if domain and domain in self._items]

    def _interests(self, example: Example, belief: Belief) -> list[str]:
        """The wishes, then what is under discussion, the latest first, then what the profile names."""
        profile = [entry.value for entry in example.profile if self._entities.domains_of(entry.value)]
        return list(dict.fromkeys(filter(None, [*belief.likes, *belief.focus, *profile])))

    def _allowed(
        self, example: Example, belief: Belief, domain: str, wishes: Iterable[str]
    ) -> frozenset[str]:
        holders = self._entities.holders
        names = self._items.get(domain, frozenset()).intersection(*map(holders, wishes))
        # A profile may refuse a whole kind of thing, such as news, which is no value to look for.
        banned = [*belief.dislikes, *filter(self._entities.domains_of, refused(example.profile))]
        return names.difference(belief.refused, *map(holders, banned))

    def _best(
        self, names: frozenset[str], example: Example, plan: Plan, interests: list[str], domain: str
    ) -> str:
        """By the first interest that it meets, then by the policy and the ranker, then by its facts."""
        entities, ranked = self._entities, list(plan.topics.ranked if plan.topics and plan.offers else ())
        names = next(filter(None, (entities.holders(interest) & names for interest in interests)), names)
        if self._ranker and len(names) > 1 and names.isdisjoint(ranked):
            index, posed = item_index(self._context), replace(example, goals=goals_of(plan.acts))
            (ids,) = self._ranker.rank([replace(posed, topics=tuple(interests[:1]))])
            ranked += [index.names[index.numbers[id_]] for id_ in ids if id_ in index.numbers]
        if best := next((name for name in ranked if name in names), None):
            return best
        described = sorted(names & self._subjects.get(domain, frozenset()) or names)[:_MOST_COMPARED]
        return max(described, key=lambda name: len(entities.graph.facts(name)))

    def _offering(self, name: str, domain: str, plan: Plan, interests: list[str], template: str) -> Plan:
        """The policy's acts stay if they are those of such an offer.

        A template words it, since a training reply such as "try his film" would claim who is in it.
        """
        own = Act("recommendation", goal=self._habits.goals.get(domain), provenance="model")
        first, *others = plan.acts if domain in self._domains_of(plan) else (own,)
        facts, spelled = self._reasons(name, domain, interests), self._entities.graph.ontology.spelled
        attributes = tuple(dict.fromkeys(spelled(fact.relation, self._context.language) for fact in facts))
        ranked = tuple(dict.fromkeys([name, *(plan.topics.ranked if plan.topics else ())]))
        return Plan(
            (replace(first, topic=name, attributes=attributes), *others),
            TopicChoice((name,), ranked),
            plan.confidence,
            offers=True,
            items=(self._catalogue.get(name) or Item(name, name),),
            template=template,
            knowledge=facts,
        )

    def _reasons(self, name: str, domain: str, interests: Sequence[str]) -> tuple[Triple, ...]:
        """The fact that links it to an interest, and the kind of fact that training gave with offers."""
        facts, categories = (
            self._entities.facts(name),
            {column.relation for column in self._entities.categories},
        )
        plain = [fact for fact in facts if fact.relation in categories]
        links = [
            fact for interest in interests for fact in plain if fold(interest) in fold(other_end(fact, name))
        ]
        usual = [fact for fact in facts if fact.relation == self._habits.reasons.get(domain)]
        return tuple(dict.fromkeys(links[:1] + usual[:1] or plain[:1]))
