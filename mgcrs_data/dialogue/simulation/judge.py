"""Judging a reply by its text, against the graph."""

from collections.abc import Iterable, Sequence
from functools import cache

from mgcrs_data.graph.entities import LONGEST_VALUE, Entities, find_spans, other_end
from mgcrs_data.graph.mentions import NameFinder, capitalised_names, has_number, readings_of, values_in
from mgcrs_data.graph.names import SubstringIndex, fold, title_of
from mgcrs_data.metrics import Tally
from mgcrs_data.metrics.tally import mean, share
from mgcrs_data.tasks.moves import PATIENCE, Move, SimulatedExchange

_ANSWERABLE, _UNANSWERABLE = ("by name", "by pronoun"), ("missing fact", "unknown entity")
_WISHING = ("wish", "refusal", "dislike")
# An answer may give so many of the entity's other attributes too. With more, it is a list.
_MOST_ASIDES = 2
_LONGEST_UNIT = 8


class Judge:
    def __init__(self, entities: Entities) -> None:
        self.entities = entities
        self._finder = NameFinder(entities.domains, (), ())
        self._rivals = cache(self._values_of)

    def tally(self, exchanges: Sequence[SimulatedExchange]) -> Tally:
        moves = [one.move for one in exchanges]
        known = [move.kind in _ANSWERABLE for move in moves]
        unknown = [move.kind in _UNANSWERABLE for move in moves]
        offers = [self.offers(one) for one in exchanges]
        met = [
            bool(m.attempt and own) and self.meets(own[0], m) for m, own in zip(moves, offers, strict=True)
        ]
        proper = [sum(self.is_proper(item, m) for item in own) for m, own in zip(moves, offers, strict=True)]
        return {
            "answer_acc": mean([k and self.answers(e) for k, e in zip(known, exchanges, strict=True)], known),
            "abstain_acc": mean(
                [k and self.abstains(e) for k, e in zip(unknown, exchanges, strict=True)], unknown
            ),
            "success": mean(met, [ok or m.attempt == PATIENCE for ok, m in zip(met, moves, strict=True)]),
            "turns": mean([move.attempt for move in moves], met),
            "offer_precision": share(proper, list(map(len, offers))),
        }

    def expectation(self, move: Move) -> str:
        """What a right reply does, for a reader of the transcript."""
        if move.kind in _ANSWERABLE:
            return ", ".join(self.entities.answers(move.subject, move.relation))
        if move.kind in _UNANSWERABLE:
            return f"no value ({move.kind})"
        if move.kind not in _WISHING:
            return "(not judged)"
        unwanted = (f"not {name}" for name in (*move.dislikes, *move.refused))
        return " · ".join(filter(None, [move.domain, *move.likes, *unwanted]))

    def answers(self, exchange: SimulatedExchange) -> bool:
        """Whether the reply gives a value that was asked for, and no rival one."""
        move, reply = exchange.move, _Reply(exchange.reply)
        values, title = self.entities.answers(move.subject, move.relation), title_of(move.subject)
        # A value may have the subject's name in it, and that name may have a value in it.
        is_stated = reply.take(value for value in values if len(value) > len(title))
        reply.take([title])
        if not (reply.take(values) or is_stated):
            return False
        asides = self._other_facts(reply, move)
        is_figure = all(map(_is_figure, values))
        return asides <= _MOST_ASIDES and not (
            self._has_rival(reply, exchange) or (is_figure and reply.has_number)
        )

    def abstains(self, exchange: SimulatedExchange) -> bool:
        """Whether there is a reply, and it gives no figure, no new name and no value of the graph's."""
        move, reply, asked = exchange.move, _Reply(exchange.reply), fold(exchange.utterance)
        echoed = [
            *capitalised_names(exchange.reply),
            *(name.text for name in self._finder.mentions(exchange.reply)[0]),
        ]
        invented = [name for name in echoed if fold(title_of(name)) not in asked + fold(move.subject)]
        reply.take([*echoed, title_of(move.subject)])
        figures = {value.numbers for value in values_in(reply.text)} - readings_of(exchange.utterance)
        valued = invented or figures or self._other_facts(reply, move) or self._has_rival(reply, exchange)
        return bool(exchange.reply.strip()) and not valued

    def offers(self, exchange: SimulatedExchange) -> list[str]:
        """The titles and items that a reply to a wish names, but for those that only describe the first."""
        move, text = exchange.move, exchange.reply
        if move.kind not in _WISHING:
            return []
        spans = sorted(self._finder.mentions(text)[0])
        named = [self._entity(span.text) for span in spans]
        named = [
            n for n in dict.fromkeys(named) if self.entities.is_item(n) or n not in self.entities.domains
        ]
        # It may repeat the wish, or be sorry about what has just been refused.
        named = [n for n in named if n not in (*move.likes, *move.dislikes)]
        named = [n for n in named if n not in move.refused[-1:]] or named
        described = fold(" | ".join(fact.object for name in named[:1] for fact in self.entities.facts(name)))
        return named[:1] + [name for name in named[1:] if fold(title_of(name)) not in described]

    def _entity(self, name: str) -> str:
        """A title between marks need not be spelled as the graph has it."""
        spans = self._finder.matcher.spans(f"《{name}》")
        return next((span.name for span in spans if span.end - span.start >= len(name)), name)

    def is_proper(self, item: str, move: Move) -> bool:
        """Whether it is of the right domain, has not been refused and breaks no dislike."""
        domains = self.entities.domains_of(item)
        fits = move.domain in domains if move.domain else bool(domains)
        return (
            fits
            and item not in move.refused
            and not any(item in self.entities.holders(v) for v in move.dislikes)
        )

    def meets(self, item: str, move: Move) -> bool:
        return self.is_proper(item, move) and all(
            item in self.entities.holders(value) for value in move.likes
        )

    def _other_facts(self, reply: _Reply, move: Move) -> int:
        """Take the subject's other values out of the reply, and count their relations."""
        facts = self.entities.facts(move.subject) if move.subject else ()
        return len({fact.relation for fact in facts if reply.take([other_end(fact, move.subject)])})

    def _has_rival(self, reply: _Reply, exchange: SimulatedExchange) -> bool:
        index, spellings = self._rivals(exchange.move.relation)
        # The user's own words, and a word for the kind of thing, are no claim.
        domains = filter(
            None, map(self.entities.graph.ontology.domain, self.entities.domains_of(exchange.move.subject))
        )
        neutral = fold(
            " | ".join([exchange.utterance, *(word for domain in domains for word in domain.spellings)])
        )
        return reply.take(
            spellings[value] for value in index.find(reply.text) if not find_spans(value, neutral)
        )

    def _values_of(self, relation: str) -> tuple[SubstringIndex, dict[str, str]]:
        columns = [column for column in self.entities.columns if column.relation == relation]
        values = [value for column in columns for value in self.entities.values(column)]
        spellings = {_folded(value): value for value in values if len(value) <= 2 * LONGEST_VALUE}
        return SubstringIndex(spellings), spellings


class _Reply:
    """A folded reply, out of which values are taken as they are accounted for."""

    def __init__(self, text: str) -> None:
        self._original, self.text = text, _folded(text)
        # Folding would hide a month's name.
        self._figures = [(fold(text[value.start : value.end]), value.numbers) for value in values_in(text)]

    @property
    def has_number(self) -> bool:
        return has_number(self.text)

    def take(self, values: Iterable[str]) -> bool:
        """Whether it states any of them. The longest goes first, and a figure counts in any spelling."""
        before = self.text
        for value in sorted(filter(None, values), key=len, reverse=True):
            # The blood type A is no article, which is in lower case or begins the reply.
            if len(value) > 1 or value in self._original.removeprefix("A "):
                self._blank(_folded(value).rstrip("。."))
                self._blank(fold(title_of(value)))
            if _is_figure(value):
                for spelling, numbers in self._figures:
                    self._blank(spelling if numbers in readings_of(value) else "")
        return self.text != before

    def _blank(self, part: str) -> None:
        for start, end in reversed(find_spans(part, self.text)):
            # 4 is no part of 4.3.
            around = self.text[max(start - 2, 0) : start], self.text[end : end + 2]
            if not (part[0].isdigit() and _continues(around[0][::-1])) and not (
                part[-1].isdigit() and _continues(around[1])
            ):
                self.text = f"{self.text[:start]}|{self.text[end:]}"


def _folded(text: str) -> str:
    return fold(text.replace("_", " "))


def _continues(text: str) -> bool:
    return text[:1] == "." and text[1:].isdigit()


def _is_figure(value: str) -> bool:
    """Whether it is one number or date, with no more than a unit."""
    figures = list(values_in(value))
    return len(figures) == 1 and len(value) - (figures[0].end - figures[0].start) <= _LONGEST_UNIT // (
        1 if value.isascii() else 4
    )
