"""Release 1.0 gives triples for the whole dialogue. This finds the ones that each turn uses."""

import re
from collections.abc import Iterable, Sequence

from mgcrs_data.corpus.identity import bare
from mgcrs_data.corpus.model import Triple
from mgcrs_data.formats.durecdial.labels import LABELS, WEATHER, Goal
from mgcrs_data.formats.durecdial.plan import title
from mgcrs_data.formats.quoting import quoted

_DATE = re.compile(r"\d{4}-\d\d?-\d\d?")
_ASKS = re.compile("[?？吗呢么啥谁哪几多]|告诉|说说|想知道")
_QUESTIONS = {relation: re.compile(words) for relation, words in LABELS["questions"].items()}
_THE_STAR = re.compile("[他她]")
_CREDITS = frozenset({"主演", "演唱"})
_OFFERS = frozenset({"适合吃", "适合听", "特色菜"})
_OWNED = _CREDITS | _OFFERS
_PROSE = frozenset({"评论", "简介", "成就", "获奖", "新闻", "成分"})


def attribute(triple: Triple, language: str) -> str:
    """A triple's relation, except that a weather report has its date there."""
    return WEATHER[language] if _DATE.fullmatch(triple.relation) else triple.relation


class Grounder:
    """Takes a dialogue's turns in order, so that it cannot use a later one."""

    def __init__(self, background: Iterable[Triple]) -> None:
        self._facts: dict[str, list[Triple]] = {}
        self._prose: dict[str, list[Triple]] = {}
        self._by_attribute: dict[str, list[Triple]] = {}
        for triple in background:
            self._by_attribute.setdefault(attribute(triple, "zh"), []).append(triple)
            index = self._prose if triple.relation in _PROSE else self._facts
            owner = triple.object if triple.relation in _OWNED else None
            for entity in {triple.subject, owner or triple.subject}:
                index.setdefault(title(entity), []).append(triple)
        self._last: tuple[Goal, str | None] | None = None
        self._position = 0
        self._asked: list[Triple] = []
        self._used: set[Triple] = set()

    def triples(self, goal: Goal, topic: str | None, text: str, by_bot: bool) -> Sequence[Triple]:
        """The triples that the next turn asks for or states."""
        self._position = self._position + 1 if (goal, topic) == self._last else 0
        self._last = goal, topic
        if topic is None:
            found = self._without_topic(goal, text, by_bot)
        elif goal.type == "task" and goal.key != "新闻点播":
            found = []
        elif by_bot:
            name, letters = title(topic), bare(text)
            prose = quoted(self._prose.get(name, ()), letters, name)
            found = self._asked + self._stated(name, text, letters) + prose
        else:
            found = self._questioned(goal, title(topic), text)
        self._asked = [] if by_bot or topic is None else found
        self._used.update(found)
        return tuple(dict.fromkeys(found))

    def _without_topic(self, goal: Goal, text: str, by_bot: bool) -> list[Triple]:
        if goal.key == "天气信息推送":
            return self._by_attribute.get(WEATHER["zh"], []) if self._position == 0 else []
        if goal.key == "问时间":
            return self._by_attribute.get("时间", []) if self._position < 2 else []
        opening = self._by_attribute.get(LABELS["openings"].get(goal.key), [])
        if goal.key in LABELS["tastes"]["goals"]:
            return [] if by_bot else [triple for triple in opening if title(triple.object) in bare(text)]
        return opening if self._position < 2 else []

    def asks_for(self, goal: Goal) -> Sequence[str]:
        """The attribute of the bot's question about the user. Its triple would give the answer away."""
        asking = goal.key in LABELS["tastes"]["goals"] and self._position == 0
        return (LABELS["openings"][goal.key],) if asking else ()

    def _questioned(self, goal: Goal, topic: str, text: str) -> list[Triple]:
        if goal.type == "knowledge" or not _ASKS.search(text):
            return []
        found = [
            triple
            for triple in self._facts.get(topic, ())
            if (words := _QUESTIONS.get(triple.relation)) and words.search(text)
        ]
        birthplace = any(triple.relation == "出生地" for triple in found)
        return [triple for triple in found if not (birthplace and triple.relation == "生日")]

    def _stated(self, topic: str, text: str, letters: str) -> list[Triple]:
        found = []
        for triple in self._facts.get(topic, ()):
            if triple.relation in _OFFERS:
                offered = triple.subject if triple.relation == "特色菜" else triple.object
                said = self._position == 0 and title(offered) == topic
            elif triple.relation in _CREDITS:
                of_work = title(triple.object) == topic
                named = title(triple.subject if of_work else triple.object) in letters
                said = triple not in self._used and (named or (of_work and bool(_THE_STAR.search(text))))
            elif triple.relation == "生日":
                said = "生日" in text or "出生" in text
            else:
                value = bare(triple.object)
                said = value in letters and (len(value) > 1 or triple.relation in text)
            if said:
                found.append(triple)
        return found
