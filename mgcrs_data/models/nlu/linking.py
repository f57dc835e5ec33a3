"""Entity linking: the graph's entities and values in an utterance, the names that it lacks, and pronouns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from mgcrs_data.graph.entities import LONGEST_VALUE, Column
from mgcrs_data.graph.mentions import PROPER_TAGS, QUOTED, capitalised_spans, chinese_tags
from mgcrs_data.graph.names import Matcher, title_of, words
from mgcrs_data.metrics.tokens import chinese_words
from mgcrs_data.models.nlu.wordings import Wordings

Referent = Literal["thing", "person"]
_ARTICLE = re.compile(r"(?i)(?:the|an?) ")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"(?<![\d.$])\d+(?![\d%]|\.\d)")
_SEQUEL = re.compile(r" ?(?:\d\b|\d(?![\d.年分个])|之(?![前后外类中]))")
# Jieba's tags of adverbs, conjunctions, particles, pronouns and the like.
_NO_NAMES = "cdpruy"
# A column with more values than this holds names, and no categories.
_MOST_CATEGORIES = 2000


class Link(NamedTuple):
    """A span of an utterance. A weak one may as well be ordinary words, as the song 今天 is."""

    start: int
    end: int
    name: str
    kind: Literal["thing", "person", "value", "unknown"]
    is_weak: bool = False


class Linker:
    def __init__(self, wordings: Wordings) -> None:
        self._wordings, self._entities = wordings, wordings.entities
        self._meanings = dict(self._aliases()) | {name: name for name in self._entities.domains}
        self._matcher = Matcher(self._meanings)
        spoken = wordings.utterances
        self._referents: dict[str, Referent] = dict.fromkeys(spoken.things, "thing")
        self._referents |= dict.fromkeys(spoken.people, "person")
        pronouns = "|".join(sorted(self._referents, key=len, reverse=True))
        self._pronoun = re.compile(rf"(?<![a-z其吉])(?:{pronouns})(?![a-z])", re.IGNORECASE)

    def _aliases(self) -> Iterator[tuple[str, str]]:
        """Other ways to say a name, and each value that can be wished for. A later one wins."""
        entities = self._entities
        people = [name.split() for name in entities.domains if name.isascii() and entities.is_person(name)]
        surnames = Counter(parts[-1] for parts in people if parts)
        for parts in (parts for parts in people if len(parts) in (2, 3)):
            yield " ".join([parts[-1], *parts[:-1]]), " ".join(parts)
            if surnames[parts[-1]] == 1 and len(parts[-1]) > 3:
                yield parts[-1], " ".join(parts)
        yield from (
            (name[match.end() :], name) for name in entities.domains if (match := _ARTICLE.match(name))
        )
        values = dict.fromkeys(value for column in entities.categories for value in self._values(column))
        for value in (value for value in values if " " in value or not self._wordings.is_everyday(value)):
            if value.isascii():
                yield re.sub("y$", "ie", value) + "s", value
            yield from (
                (other, value) for other in self._wordings.utterances.synonyms.get(value.casefold(), ())
            )
            yield value, value

    def _values(self, column: Column) -> Iterator[str]:
        """A value such as `Romance Comedy` is found by each of its words too."""
        values = [value for value in self._entities.values(column) if len(value) <= LONGEST_VALUE]
        relation = self._entities.graph.ontology.relation(column.relation)
        if len(values) <= _MOST_CATEGORIES and (not relation or relation.kind == "text"):
            for value in values:
                yield from (word for word in _words(value) if len(word) > (3 if word.isascii() else 1))
        yield from values

    def links(self, text: str) -> list[Link]:
        """In order, and without overlaps."""
        quoted = [match.span(1) for match in QUOTED.finditer(text)]
        marked = quoted + [span for span in capitalised_spans(text) if not _overlaps(span, quoted)]
        known = [self._link(text, start, end, name, marked) for name, start, end in self._matcher.spans(text)]
        for match in _NUMBER.finditer(text):
            if match[0] in self._entities.domains and not _overlaps(match.span(), known):
                known.append(Link(*match.span(), match[0], "thing", is_weak=True))
        unknown = [span for span in marked if self._is_new(text, span, known, span in quoted)]
        unknown += [span for span in self._chinese_names(text, known) if not _overlaps(span, marked)]
        for link in known:  # Dune 2 is not Dune.
            if link.kind == "thing" and not link.is_weak and (more := _SEQUEL.match(text, link.end)):
                unknown += [] if _overlaps(link, unknown) else [(link.start, more.end())]
        known = [link for link in known if not _overlaps(link, unknown)]
        return sorted([*known, *(Link(start, end, text[start:end], "unknown") for start, end in unknown)])

    def _link(self, text: str, start: int, end: int, found: str, marked: Sequence[tuple[int, int]]) -> Link:
        name, written = self._meanings.get(found, found), text[start:end]
        if not self._entities.domains_of(name):
            return Link(start, end, name, "value")
        is_person = self._entities.is_person(name)
        is_word = len(written) == 2 and not is_person and chinese_tags().get(written, "nz") not in PROPER_TAGS
        is_everyday = self._wordings.is_everyday(written) and not _is_title_case(written)
        is_weak = (is_word or is_everyday) and not _overlaps((start, end), marked)
        return Link(start, end, name, "person" if is_person else "thing", is_weak)

    def _is_new(self, text: str, span: tuple[int, int], known: Sequence[Link], is_quoted: bool) -> bool:
        """Whether a marked name is more than the known names inside it."""
        inside = [link for link in known if _overlaps(link, [span])]
        if any(link.start <= span[0] and span[1] <= link.end for link in inside):
            return False
        rest = "".join(" " if _overlaps((at, at + 1), inside) else text[at] for at in range(*span))
        if is_quoted:
            return bool(_WORD.search(title_of(rest)) or _NUMBER.search(title_of(rest)))
        if not inside:
            return " " in rest or not self._wordings.is_everyday(rest)
        return not words().function_words.issuperset(
            _WORD.findall(rest.lower())
        ) and not self._wordings.domains_in(rest)

    def _chinese_names(self, text: str, known: Sequence[Link]) -> Iterator[tuple[int, int]]:
        """Proper nouns, and words that no dictionary has, unless a known name covers them."""
        strong = [link for link in known if not link.is_weak]
        for start, end, word in self._strange_words(text) if not text.isascii() else ():
            if word.isascii() or len(word) == 1:
                continue
            covered = [link for link in strong if _overlaps(link, [(start, end)])]
            tag = chinese_tags().get(word)
            if covered:  # 功夫熊猫 is one word, and no mention of 功夫.
                if tag in PROPER_TAGS and all(
                    start <= link.start and link.end <= end and link.end - link.start < len(word)
                    for link in covered
                ):
                    yield start, end
            elif (tag in PROPER_TAGS and tag != "ns") and not any(link[:2] == (start, end) for link in known):
                yield start, end

    def _strange_words(self, text: str) -> Iterator[tuple[int, int, str]]:
        end = 0
        for word in _words(text):
            start = text.index(word, end)
            end = start + len(word)
            if not self._wordings.is_everyday(word):
                yield start, end, word

    def has_strange_noun(self, question: str) -> bool:
        """Whether it may ask for something that no wording has."""
        return any(
            word.isascii() or chinese_tags().get(word, "n")[0] == "n"
            for *_, word in self._strange_words(question)
            if len(word) > 1
        )

    def has_strange_subject(self, text: str, links: Iterable[Link]) -> bool:
        """Whether a question has words that may be an unmarked name, as in `who wrote moby dick`."""
        values = [link for link in links if link.kind == "value"]
        pronoun = self._pronoun.search(text)
        if pronoun and text.isascii():
            return False
        for start, end, word in self._strange_words(text):
            tag = "n" if word.isascii() else chinese_tags().get(word, "n")
            # Chinese puts a name right before "this book".
            is_placed = not pronoun or (end == pronoun.start() and len(pronoun[0]) > 1)
            if is_placed and tag[0] not in _NO_NAMES and not _overlaps((start, end), values):
                return True
        return False

    def pronoun(self, text: str, links: Iterable[Link]) -> Referent | None:
        """What the utterance's pronouns stand for. In `his birthday, when is it`, that is a person."""
        found = {
            self._referents[match[0].casefold()] for match in self._pronoun.finditer(masked(text, links))
        }
        return "person" if "person" in found else "thing" if found else None

    def as_question(self, text: str, subjects: Iterable[Link]) -> str:
        """With X for the subject, whether that is a name or a pronoun."""
        question = masked(text, [link._replace(kind="thing") for link in subjects])
        if "X" in question:
            return question
        pronouns = sorted(self._pronoun.finditer(question), key=lambda m: self._referents[m[0].casefold()])
        for match in pronouns[:1]:
            mark = "X's" if match[0].casefold() in ("his", "its") else "X"
            return question[: match.start()] + mark + question[match.end() :]
        return question


def masked(text: str, links: Iterable[Link]) -> str:
    """With X for a thing or an unknown name, and Y for a person or a value. Weak links stay."""
    for link in sorted((link for link in links if not link.is_weak), reverse=True):
        start, end = link.start, link.end
        if QUOTED.fullmatch(text[max(start - 1, 0) : end + 1]) and start:
            start, end = start - 1, end + 1
        text = text[:start] + ("X" if link.kind in ("thing", "unknown") else "Y") + text[end:]
    return text


def _words(text: str) -> list[str]:
    return (
        _WORD.findall(text)
        if text.isascii()
        else [word for word in chinese_words(text) if _WORD.fullmatch(word)]
    )


def _is_title_case(text: str) -> bool:
    return " " in text and all(word[0].isupper() for word in (text.split()[0], text.split()[-1]))


def _overlaps(span: tuple[int, int] | Link, others: Iterable[tuple[int, int] | Link]) -> bool:
    return any(span[0] < other[1] and other[0] < span[1] for other in others)
